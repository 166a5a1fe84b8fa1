#include "lab/cases.h"

#include <string.h>

#define MOST_SEARCHED 39U

// Marsaglia's xorshift. Returns a number below `bound`.
static uint32_t draw(uint32_t *state, uint32_t bound)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state % bound;
}

// The lengths start 0, 1, 2, 3 and end at the longest, so that the first failure is a small one.
static uint32_t length_for(unsigned index, uint32_t longest)
{
    const unsigned last = CASE_COUNT - 1;
    return index + (longest - last) * index * index / (last * last);
}

static void sort_values(int32_t *values, uint32_t count)
{
    for (uint32_t done = 1; done < count; done++) {
        int32_t value = values[done];
        uint32_t at = done;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

enum spread {
    SPREAD_SMALL,
    SPREAD_WIDE,
    SPREAD_FEW,
    SPREAD_TO_INT_MAX,
    SPREAD_TO_INT_MIN,
    SPREAD_KINDS
};

static int32_t draw_value(uint32_t *state, enum spread spread)
{
    const uint32_t half = 1U << 30;
    switch (spread) {
    case SPREAD_SMALL:
        return (int32_t)draw(state, 199) - 99;
    case SPREAD_WIDE:
        return (int32_t)draw(state, 2 * half) - (int32_t)half;
    case SPREAD_FEW:
        return (int32_t)draw(state, 7) - 3;
    case SPREAD_TO_INT_MAX:
        return draw(state, 3) == 0 ? INT32_MAX : (int32_t)draw(state, 2 * half);
    default:
        return draw(state, 3) == 0 ? INT32_MIN : -1 - (int32_t)draw(state, 2 * half);
    }
}

static void draw_values(struct lab_case *input, uint32_t *state, enum spread spread)
{
    for (uint32_t i = 0; i < input->count; i++)
        input->values[i] = draw_value(state, spread);
}

static void make_sort(struct lab_case *input, uint32_t *state, unsigned index)
{
    enum {
        PAIR = 2,
        ASCENDING = 10,
        DESCENDING = 11,
        ALL_EQUAL = 12
    };
    int32_t *values = input->values;
    input->count = length_for(index, MOST_VALUES);
    draw_values(input, state, index < PAIR + 3 ? SPREAD_SMALL : index % SPREAD_KINDS);
    if (index == PAIR || index == ASCENDING || index == DESCENDING)
        sort_values(values, input->count);
    for (uint32_t i = 0; i < input->count; i++) {
        if (index == PAIR || index == DESCENDING)
            values[i] = -1 - values[i];
        if (index == ALL_EQUAL)
            values[i] = values[0];
    }
}

static void make_strconcat(struct lab_case *input, uint32_t *state, unsigned index)
{
    enum {
        BEYOND_ASCII = 9
    };
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    for (unsigned side = 0; side < 2; side++) {
        // The first four cases have each string empty or not, and the last has both at their
        // longest.
        uint32_t length = index < 4                 ? (index >> side & 1) * index
                          : index == CASE_COUNT - 1 ? LONGEST_STRING
                                                    : 1 + draw(state, index + index / 2);
        for (uint32_t i = 0; i < length; i++)
            input->strings[side][i] = letters[draw(state, sizeof letters - 1)];
        if (index == BEYOND_ASCII)
            memcpy(input->strings[side], "na\xc3\xafve", strlen("na\xc3\xafve"));
    }
}

static uint32_t search(const struct lab_case *input)
{
    for (int32_t start = input->start, end = input->end; start <= end;) {
        int32_t middle = (start + end) / 2;
        if (input->values[middle] == input->key)
            return (uint32_t)middle;
        if (input->values[middle] < input->key)
            start = middle + 1;
        else
            end = middle - 1;
    }
    return UINT32_MAX;
}

// Odd cases look for a value of the array, and even ones for a key that is probably absent.
static void make_bsearch(struct lab_case *input, uint32_t *state, unsigned index)
{
    enum {
        BELOW_ALL = 2,
        FIRST = 5,
        ABOVE_ALL = 6,
        LAST = 11,
        INNER_RANGE = 15,
        OUTSIDE_RANGE = 20
    };
    enum spread spread = index == BELOW_ALL ? SPREAD_SMALL : index % SPREAD_KINDS;
    uint32_t count = input->count = length_for(index, MOST_SEARCHED);
    draw_values(input, state, spread);
    sort_values(input->values, count);
    input->end = (int32_t)count - 1;
    input->key = index % 2 ? input->values[draw(state, count)] : draw_value(state, spread);

    if (index == FIRST || index == BELOW_ALL || index == OUTSIDE_RANGE)
        input->key = input->values[0] - (index == BELOW_ALL);
    if (index == LAST || index == ABOVE_ALL)
        input->key = input->values[input->end] + (index == ABOVE_ALL);
    if (index == INNER_RANGE || index == OUTSIDE_RANGE) {
        input->start += 3;
        input->end -= 2;
    }
}

void case_make(struct lab_case *input, enum problem problem, unsigned index)
{
    uint32_t state = 0x9e3779b9U * (problem * CASE_COUNT + index + 1);
    memset(input, 0, sizeof *input);
    if (problem == PROBLEM_SORT)
        make_sort(input, &state, index);
    else if (problem == PROBLEM_STRCONCAT)
        make_strconcat(input, &state, index);
    else if (problem == PROBLEM_FIB)
        input->count = index == CASE_COUNT - 1 ? CASE_COUNT : index; // 0 to 28, and 30
    else
        make_bsearch(input, &state, index);
}

uint32_t fibonacci(uint32_t n)
{
    uint32_t value = 0;
    for (uint32_t next = 1; n > 0; n--) {
        next += value;
        value = next - value;
    }
    return value;
}

uint32_t case_solve(struct lab_case *input, enum problem problem)
{
    if (problem == PROBLEM_FIB)
        return fibonacci(input->count);
    if (problem == PROBLEM_BSEARCH)
        return search(input);
    if (problem == PROBLEM_SORT)
        sort_values(input->values, input->count);
    else
        memmove(input->joined + strlen(input->strings[0]), input->strings[1],
                strlen(input->strings[1]) + 1);
    return 0;
}
