// Every shape of frame that compilers make, with enough repetition for the passes to share code.
// A debugger stops in probe() and looks at the stack.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#define APART __attribute__((noinline))
#define WITHIN static inline __attribute__((always_inline))

struct account {
    int number, balance, limit, flags;
};

static volatile int sink;
static struct account accounts[4] = {{1, 100, 7, 0}, {2, -40, 9, 3}, {3, 999, 2, 5}, {4, 0, 1, 1}};
static jmp_buf escape;

APART int probe(int value)
{
    sink += value;
    return sink & 15;
}

WITHIN int scramble(struct account *account, int amount)
{
    int mixed = account->balance * 31 + (amount ^ 0x55);
    account->flags = (account->flags << 3) - (mixed >> 2);
    account->limit += mixed & 0x1f0;
    return mixed;
}

WITHIN int audit(struct account *account, int amount)
{
    int before = scramble(account, amount);
    int seen = probe(before);
    return before + seen;
}

#define TELLER(name, fee)                                     \
    APART int name(struct account *account, int amount)       \
    {                                                         \
        int total = audit(account, amount);                   \
        for (int i = 0; i < (fee) % 3 + 1; i++) {             \
            total += probe(scramble(account, total) + (fee)); \
        }                                                     \
        return total + amount + account->number;              \
    }

TELLER(deposit, 3)
TELLER(withdraw, 7)
TELLER(transfer, 11)
TELLER(refund, 13)

APART int leaf_one(struct account *account, int amount)
{
    return scramble(account, amount) + 1;
}

APART int leaf_two(struct account *account, int amount)
{
    return scramble(account, amount) * 5;
}

APART int leaf_three(struct account *account, int amount)
{
    return scramble(account, amount) - amount;
}

APART int choose(int kind, int amount)
{
    int result = probe(kind);
    switch (kind) {
    case 0:
        result += deposit(&accounts[0], amount);
        break;
    case 1:
        result -= withdraw(&accounts[1], amount + 1);
        break;
    case 2:
        result ^= transfer(&accounts[2], amount * 3);
        break;
    case 3:
        result *= refund(&accounts[3], amount);
        break;
    case 4:
        result += leaf_one(&accounts[0], result) + leaf_two(&accounts[1], amount);
        break;
    case 5:
        result |= leaf_three(&accounts[2], amount);
        break;
    default:
        result = 0;
    }
    return result + amount;
}

// At -O2 only one path builds a frame.
APART int descend(int depth, int carried)
{
    if (depth == 0) {
        return carried;
    }
    int below = descend(depth - 1, carried + depth);
    return probe(below) + below * depth;
}

APART int variable_frame(int count)
{
    volatile int cells[count];
    for (int i = 0; i < count; i++) {
        cells[i] = probe(i);
    }
    return cells[count - 1] + count;
}

APART int large_frame(int index)
{
    volatile char cells[6000];
    cells[index] = 3;
    cells[5000] = (char)probe(index);
    return cells[index] + cells[5000];
}

APART int sum(int count, ...)
{
    va_list arguments;
    __builtin_va_start(arguments, count); // clang-tidy 22 does not know the va_start of C23
    int total = 0;
    while (count--) {
        total += probe(va_arg(arguments, int));
    }
    va_end(arguments);
    return total;
}

APART __attribute__((noreturn)) void bail_out(int reason)
{
    longjmp(escape, probe(reason) + 1);
}

APART int check(int value)
{
    if (value > 2) {
        bail_out(value);
    }
    return value * 2;
}

int main(void)
{
    for (int kind = 0; kind < 7; kind++) {
        sink = choose(kind, kind + 20);
    }
    sink = descend(3, sink);
    sink = variable_frame(2 + (sink & 1));
    sink = large_frame(sink & 63);
    sink = sum(2, 10, 20);
    if (!setjmp(escape)) {
        for (int value = 0;; value++) {
            sink = check(value + (sink & 1));
        }
    }
    return probe(0) > 15;
}
