// What firmware does beyond portable C, all under a stream of timer interrupts.
#include "../corpus.h"

#include <stdlib.h>

#define APART __attribute__((noinline))
#define MTIME (*(volatile uint32_t *)0x200bff8)
#define MTIMECMP ((volatile uint32_t *)0x2004000)
#define MIE_TIMER 0x80
#define MSTATUS_MIE 8
#define STIR(x) (x ^= x << 7, x ^= x >> 9, x += 0x12345678, x *= 77, x ^= x >> 13, x -= 0x7654321)

static volatile unsigned ticks, noise;

APART static unsigned twin_a(unsigned x)
{
    return STIR(x);
}

APART static unsigned twin_b(unsigned x)
{
    return STIR(x);
}

static unsigned (*volatile twins[])(unsigned) = {twin_a, twin_b};

__attribute__((interrupt("machine"), aligned(4))) static void tick(void)
{
    noise = twin_a(noise);
    MTIMECMP[0] = MTIME + 3 + ++ticks % 2;
}

// Too short to share anything, and with no room to grow.
__attribute__((section(".data.code"))) APART unsigned in_ram(unsigned x)
{
    STIR(x);
    STIR(x);
    noise = x;
    return STIR(x);
}

APART static unsigned choose(unsigned which, unsigned x)
{
    switch (which) {
    case 0:
        return STIR(x);
    case 1:
        return twin_a(x);
    case 2:
        return twins[x & 1](x);
    case 3:
        return twin_b(x) + 1;
    case 4:
        return in_ram(x);
    case 5:
        return ~x;
    default:
        abort();
    }
}

APART static unsigned jumps_from_assembly(unsigned x)
{
    STIR(x);
    __asm__ goto("bltz %0, %l[negative]" : : "r"(x) : : negative);
    return STIR(x);
negative:
    x++;
    return STIR(x);
}

APART static unsigned links_in_t1(unsigned x)
{
    register unsigned kept __asm__("t3") = x;
    STIR(x);
    __asm__ volatile("jal t1, 1f; j 2f; 1: addi %0, %0, 5; jr t1; 2:" : "+r"(kept) : : "t1");
    return kept + STIR(x);
}

__attribute__((naked)) APART static unsigned naked(unsigned x)
{
    __asm__("slli t6, a0, 3; add a0, a0, t6; ret");
}

#ifdef __clang__ // it has neither extension
#define comes_back(x) (x)
#define nests(x) (x)
#else

static void *escape[5];

APART static void leave(void)
{
    __builtin_longjmp(escape, 1);
}

APART static unsigned comes_back(unsigned x)
{
    volatile unsigned kept = x;
    if (__builtin_setjmp(escape)) {
        x = kept;
        return STIR(x);
    }
    kept = STIR(x);
    leave();
    return 0;
}

APART static unsigned nests(unsigned x)
{
    __label__ out;
    APART unsigned inner(unsigned y)
    {
        STIR(x);
        if (y == 0)
            goto out;
        return x + y;
    }
    inner(inner(1) | 1);
    inner(0);
out:
    return STIR(x);
}

#endif

int main(void)
{
    MTIMECMP[0] = MTIME + 3;
    MTIMECMP[1] = 0;
    __asm__ volatile("csrw mtvec, %0" : : "r"(tick));
    __asm__ volatile("csrs mie, %0; csrs mstatus, %1" : : "r"(MIE_TIMER), "r"(MSTATUS_MIE));
    unsigned x = 1;
    for (unsigned i = 0; i < 60; i++) {
        x = nests(comes_back(naked(links_in_t1(jumps_from_assembly(choose(i % 6, x))))));
        printf("%x %d\n", x, twins[0] == twins[1]);
    }
    __asm__ volatile("csrc mstatus, %0" : : "r"(MSTATUS_MIE));
    printf("%s\n", ticks > 50 ? "interrupted" : "undisturbed");
    return 0;
}
