// What picolibc and newlib need from a system, on QEMU virt. A trap ends the run with status 99.
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define UART_TRANSMIT (*(volatile uint8_t *)0x10000000)
#define FINISHER (*(volatile uint32_t *)0x100000)
#define FINISHER_PASS 0x5555
#define FINISHER_FAIL 0x3333
#define TRAP_STATUS 99

// Spelt with .insn, since compilers disagree on how to ask for Zicsr.
#define READ_MINSTRET ".insn i 0x73, 2, %0, zero, 0xb02 - 0x1000"
#define WRITE_MTVEC ".insn i 0x73, 1, zero, %0, 0x305"

// The last line of every run, which the tests take off the output.
static void report_instructions(void)
{
    uint32_t count;
    __asm__ volatile(READ_MINSTRET : "=r"(count));
    for (const char *text = "\nminstret "; *text; text++)
        UART_TRANSMIT = *text;
    for (int shift = 28; shift >= 0; shift -= 4)
        UART_TRANSMIT = "0123456789abcdef"[count >> shift & 15];
}

void _exit(int status)
{
    report_instructions();
    for (;;)
        FINISHER = status ? (uint32_t)status << 16 | FINISHER_FAIL : FINISHER_PASS;
}

__attribute__((aligned(4))) static void trapped(void)
{
    _exit(TRAP_STATUS);
}

__attribute__((constructor(101))) static void catch_traps(void)
{
    __asm__ volatile(WRITE_MTVEC : : "r"(trapped));
}

#ifdef __PICOLIBC__

static int put(char character, FILE *file)
{
    (void)file;
    UART_TRANSMIT = character;
    return (unsigned char)character;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console;
FILE *const stdout = &console;
FILE *const stderr = &console;

#define SYSTEM_CALL(name) name

#else

#define SYSTEM_CALL(name) _##name

int _write(int file, const char *data, int size)
{
    (void)file;
    for (int i = 0; i < size; i++)
        UART_TRANSMIT = data[i];
    return size;
}

void *_sbrk(intptr_t increment)
{
    extern char __heap_start[], __heap_end[];
    static char *top = __heap_start;
    if (increment > __heap_end - top)
        return (void *)-1;
    top += increment;
    return top - increment;
}

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

int _read(void) __attribute__((alias("unsupported")));
int _close(void) __attribute__((alias("unsupported")));
int _lseek(void) __attribute__((alias("unsupported")));
int _fstat(void) __attribute__((alias("unsupported")));
int _isatty(void) __attribute__((alias("unsupported")));

#endif

pid_t SYSTEM_CALL(getpid)(void)
{
    return 1;
}

int SYSTEM_CALL(kill)(pid_t process, int signal)
{
    (void)process;
    _exit(128 + signal);
}
