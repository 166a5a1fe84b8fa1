// Unwinds its own stack with libgcc, and prints what the tables led it to. Needs -fexceptions.
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#define APART __attribute__((noinline))
#define GUARD(name, value) int name __attribute__((cleanup(report))) = (value)

// A run of short instructions, so that an advance over them outgrows its field when they expand.
#define BUSY(n) __asm__ volatile(".rept " #n "\n addi %0, %0, 1\n .endr" : "+r"(count))

struct search_table {
    uint32_t encodings;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t code, fde;
    } entries[];
};

void __register_frame_info(const void *frames, void *object);
const void *_Unwind_Find_FDE(const void *address, void *bases);
extern const char __eh_frame_start[];
extern const struct search_table __search_start[], __search_end[];

static jmp_buf top;
static volatile int trigger;

APART static void report(const int *value)
{
    printf("cleaned up %d\n", *value);
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *argument)
{
    (void)version, (void)class, (void)exception, (void)context, (void)argument;
    if (actions & _UA_END_OF_STACK) {
        longjmp(top, 1);
    }
    return _URC_NO_REASON;
}

APART int maybe_throw(int place)
{
    static struct _Unwind_Exception exception;
    if (place == trigger) {
        _Unwind_ForcedUnwind(&exception, stop, NULL);
    }
    return place * 3;
}

APART int inner(int count)
{
    count += maybe_throw(0);
    GUARD(first, count * 7);
    BUSY(20);
    count += maybe_throw(1);
    {
        GUARD(second, count + 100);
        BUSY(70);
        count += maybe_throw(2);
    }
    return count + maybe_throw(3);
}

#define LAYER(name, below, n)                          \
    APART int name(int count)                          \
    {                                                  \
        BUSY(n);                                       \
        int kept = count * 11, more = maybe_throw(-1); \
        GUARD(guard, kept + more);                     \
        count = below(count + 1);                      \
        BUSY(n);                                       \
        return count + kept + more;                    \
    }

LAYER(lower, inner, 15)
LAYER(middle, lower, 18)
LAYER(upper, middle, 22)
LAYER(outer, upper, 26)

static void check_search_table(void)
{
    const struct search_table *table = __search_start;
    const char *base = (const char *)table;
    if (table == (const struct search_table *)__search_end) {
        return;
    }
    int right = base + 4 + table->frames == __eh_frame_start && table->count > 5;
    for (uint32_t i = 0; i < table->count; i++) {
        void *bases[3];
        right &= _Unwind_Find_FDE(base + table->entries[i].code, (void *)bases) ==
                 base + table->entries[i].fde;
        right &= i == 0 || table->entries[i].code >= table->entries[i - 1].code;
    }
    puts(right ? "the search table is right" : "the search table is wrong");
}

int main(void)
{
    static void *object[8];
    __register_frame_info(__eh_frame_start, (void *)object);
    for (trigger = 0; trigger < 5; trigger++) {
        if (!setjmp(top)) {
            printf("returned %d\n", outer(trigger));
        }
    }
    check_search_table();
    return 0;
}
