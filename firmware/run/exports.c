// The part of newlib that programs call in flash, besides loader/library.c's. Whatever else a
// program needs is linked into its own RAM.
#include "loader/guest.h"

#include <newlib.h>

#define EXPORT(name) GUEST_EXPORT(name);

// clang-format off
#define STDIO(X) \
    X(printf) X(fprintf) X(sprintf) X(snprintf) X(vprintf) X(vfprintf) X(vsprintf) X(vsnprintf) \
    X(scanf) X(fscanf) X(sscanf) X(vscanf) X(vfscanf) X(vsscanf) \
    X(puts) X(fputs) X(putchar) X(putc) X(fputc) X(getchar) X(getc) X(fgetc) X(fgets) X(ungetc) \
    X(fopen) X(freopen) X(fclose) X(fflush) X(fread) X(fwrite) X(fseek) X(ftell) X(rewind) \
    X(fgetpos) X(fsetpos) X(feof) X(ferror) X(clearerr) X(setbuf) X(setvbuf) X(perror) \
    X(__getline) X(__getdelim) X(__srget_r) X(__swbuf_r)

#define STDLIB(X) \
    X(exit) X(_Exit) X(atexit) X(abort) X(__assert_func) X(bsearch) X(rand) X(srand) \
    X(atoi) X(atol) X(atof) X(strtol) X(strtoul) X(strtoll) X(strtoull) X(strtod) X(strtof)

#define STRING(X) \
    X(memcmp) X(memchr) X(strcmp) X(strncmp) X(strncat) X(strchr) X(strrchr) X(strstr) X(strspn) \
    X(strcspn) X(strpbrk) X(strtok) X(strdup) X(strerror) X(_ctype_)

#define MATH(X) \
    X(sqrt) X(pow) X(exp) X(log) X(log2) X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) \
    X(atan2) X(tanh) X(hypot) X(floor) X(ceil) X(round) X(fmod) X(sqrtf) X(expf) X(logf) X(powf)

// The compiler calls these for what RV32IM has no instruction for.
#define ARITHMETIC(X) \
    X(__adddf3) X(__subdf3) X(__muldf3) X(__divdf3) X(__addsf3) X(__subsf3) X(__mulsf3) \
    X(__divsf3) X(__divdi3) X(__moddi3) X(__udivdi3) X(__umoddi3)

// Library code in RAM must share the firmware's heap, streams and system calls.
#define SHARED_STATE(X) \
    X(_impure_ptr) X(_global_impure_ptr) X(__errno) X(_malloc_r) X(_realloc_r) X(_calloc_r) \
    X(_free_r) X(__sinit) X(__sfp) X(__sf_fake_stdin) X(__sf_fake_stdout) X(__sf_fake_stderr) \
    X(_open_r) X(_read_r) X(_write_r) X(_lseek_r) X(_close_r) X(_fstat_r) X(_isatty_r) X(_sbrk_r) \
    X(_gettimeofday_r) X(_times_r) X(_exit)
// clang-format on

STDIO(EXPORT)
STDLIB(EXPORT)
STRING(EXPORT)
MATH(EXPORT)
ARITHMETIC(EXPORT)
SHARED_STATE(EXPORT)

// newlib's smallest printf and scanf take floating-point numbers only if these are in the image.
#ifdef _NANO_FORMATTED_IO
GUEST_EXPORT(_printf_float);
GUEST_EXPORT(_scanf_float);
#endif
