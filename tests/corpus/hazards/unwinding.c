// Walks its own stack by its unwind tables, and runs clean-ups on the way out.
#include "../corpus.h"

#include <setjmp.h>
#include <unwind.h>

#define APART __attribute__((noinline))

extern char __eh_frame_start[];
void __register_frame(void *tables);

static jmp_buf escape;
static struct _Unwind_Exception exception;

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count)
{
    (void)context;
    return ++*(int *)count < 6 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context,
                                void *limit)
{
    (void)version, (void)kind, (void)object;
    if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(context) > (uintptr_t)limit)
        longjmp(escape, 1);
    return _URC_NO_REASON;
}

static void report(const unsigned *value)
{
    printf("cleaning %x\n", *value);
}

APART static unsigned descend(unsigned depth, unsigned seed, void *limit)
{
    __attribute__((cleanup(report))) unsigned value = seed * 31 + next_random();
    if (depth == 0) {
        int frames = 0;
        _Unwind_Backtrace(count_frame, &frames);
        printf("%d frames\n", frames);
        _Unwind_ForcedUnwind(&exception, stop, limit);
    }
    return depth ? descend(depth - 1, value, limit) + seed : 0;
}

int main(void)
{
    char limit = 0;
    __register_frame(__eh_frame_start);
    if (setjmp(escape) == 0)
        descend(5, 1, &limit);
    return limit;
}
