// What C can do to frames and control flow, beyond calls and loops.
#include "../corpus.h"

#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#define APART __attribute__((noinline))

static jmp_buf escape;
static __thread unsigned per_thread = 5;

APART static unsigned mix(unsigned a, unsigned b)
{
    return (a ^ b >> 3) * 2654435761U + per_thread++;
}

APART static unsigned on_stack(unsigned a, unsigned b, unsigned c, unsigned d, unsigned e,
                               unsigned f, unsigned g, unsigned h, unsigned i, uint64_t j)
{
    return mix(mix(mix(a, b), mix(c, d)), mix(mix(e, f), mix(g, h))) + mix(i, j >> 32) +
           (unsigned)j;
}

APART static unsigned variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    unsigned sum = 0;
    while (count--)
        sum = mix(sum, va_arg(arguments, unsigned));
    va_end(arguments);
    return sum;
}

APART static unsigned sized_at_run_time(unsigned size)
{
    unsigned char *bytes = alloca(size);
    _Alignas(64) volatile unsigned aligned[4] = {size};
    memset(bytes, (int)mix(size, 1), size);
    return mix(bytes[size / 2], aligned[0]) + ((uintptr_t)aligned & 63);
}

APART static unsigned large_frame(unsigned seed)
{
    volatile unsigned words[3000];
    for (size_t i = 0; i < COUNT(words); i++)
        words[i] = seed = mix(seed, i);
    return mix(words[2999], words[600]) + words[601] + words[602] + words[603];
}

APART static unsigned threaded(const char *code)
{
    static const void *const operations[] = {&&add, &&stir, &&stop};
    unsigned value = 1;
    goto *operations[*code++ - '0'];
add:
    value += 77;
    goto *operations[*code++ - '0'];
stir:
    value = mix(value, value);
    goto *operations[*code++ - '0'];
stop:
    return value;
}

APART static unsigned dive(unsigned depth, unsigned kept)
{
    if (depth == 0)
        longjmp(escape, (int)(kept | 1));
    return mix(dive(depth - 1, mix(kept, depth)), kept);
}

APART static unsigned catching(unsigned kept)
{
    volatile unsigned rounds = 0;
    if (setjmp(escape) == 0 || ++rounds < 3)
        dive(5, kept + rounds);
    return mix(kept, rounds);
}

int main(void)
{
    unsigned kept = mix(1, 2);
    printf("%x\n", on_stack(kept, 2, 3, 4, 5, 6, 7, 8, 9, 0x1234567890));
    printf("%x\n", variadic(11, kept, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    printf("%x %x\n", sized_at_run_time(40 + kept % 64), large_frame(kept));
    printf("%x %x %x\n", threaded("0110102"), catching(kept), kept);
    return 0;
}
