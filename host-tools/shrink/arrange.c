// Each piece in turn slides past its neighbours, and stays where the total was best. Swapping two
// neighbours changes only their own links, so every place is judged exactly and cheaply.
#include "shrink/arrange.h"

#include <stdlib.h>

constexpr uint32_t RANGE = 128; // pieces that one may pass at a time
constexpr unsigned MOST_SWEEPS = 2;

// A link as one of its two pieces sees it.
struct end {
    uint32_t other;
    int32_t bias; // its span is the other piece's address, less this one's, plus the bias
    int32_t reach, gain;
};

struct row {
    const uint32_t *sizes;
    uint32_t count;
    uint32_t *order, *positions;
    int32_t *addresses;
    uint32_t *start; // piece p has ends[start[p]] up to ends[start[p + 1]]
    struct end *ends;
};

static void list_ends(struct row *row, const GArray *links)
{
    const struct link *link = (const struct link *)links->data;
    for (uint32_t i = 0; i < links->len; i++) {
        row->start[link[i].from + 2]++;
        row->start[link[i].to + 2]++;
    }
    for (uint32_t p = 2; p < row->count + 2; p++) {
        row->start[p] += row->start[p - 1];
    }
    for (uint32_t i = 0; i < links->len; i++, link++) {
        int32_t bias = link->to_offset - link->from_offset;
        row->ends[row->start[link->from + 1]++] =
            (struct end){link->to, bias, link->reach, link->gain};
        row->ends[row->start[link->to + 1]++] =
            (struct end){link->from, -bias, link->reach, link->gain};
    }
}

// What the links of a piece gain if it moves by `shift`, and by `passing` relative to `partner`.
static int64_t shift_gain(const struct row *row, uint32_t piece, int32_t shift, uint32_t partner,
                          int32_t passing)
{
    int64_t gain = 0;
    int32_t address = row->addresses[piece];
    for (uint32_t i = row->start[piece]; i < row->start[piece + 1]; i++) {
        const struct end *end = &row->ends[i];
        int32_t span = row->addresses[end->other] - address + end->bias;
        int32_t change = end->other == partner ? passing : shift;
        gain += ((abs(span - change) <= end->reach) - (abs(span) <= end->reach)) * end->gain;
    }
    return gain;
}

static void swap(struct row *row, uint32_t position)
{
    uint32_t a = row->order[position];
    uint32_t b = row->order[position + 1];
    row->order[position] = b;
    row->order[position + 1] = a;
    row->positions[b] = position;
    row->positions[a] = position + 1;
    row->addresses[b] = row->addresses[a];
    row->addresses[a] += (int32_t)row->sizes[b];
}

static int64_t swap_gain(struct row *row, uint32_t position)
{
    uint32_t a = row->order[position];
    uint32_t b = row->order[position + 1];
    int32_t up = (int32_t)row->sizes[b];
    int32_t down = (int32_t)row->sizes[a];
    // The links between the two count once.
    int64_t gain = shift_gain(row, a, up, b, up + down) + shift_gain(row, b, -down, a, 0);
    swap(row, position);
    return gain;
}

static void slide(struct row *row, uint32_t from, uint32_t to)
{
    for (; from < to; from++) {
        swap(row, from);
    }
    for (; from > to; from--) {
        swap(row, from - 1);
    }
}

static int64_t sift(struct row *row, uint32_t home)
{
    uint32_t best = home;
    int64_t best_gain = 0;
    int64_t gain = 0;
    uint32_t at = home;
    for (; at > 1 && home - at < RANGE; at--) {
        gain += swap_gain(row, at - 1);
        if (gain > best_gain) {
            best = at - 1;
            best_gain = gain;
        }
    }
    slide(row, at, home);
    gain = 0;
    for (at = home; at + 2 < row->count && at - home < RANGE; at++) {
        gain += swap_gain(row, at);
        if (gain > best_gain) {
            best = at + 1;
            best_gain = gain;
        }
    }
    slide(row, at, best);
    return best_gain;
}

int64_t arrange(const uint32_t *sizes, uint32_t count, const GArray *links, uint32_t *order)
{
    g_autofree int32_t *addresses = g_new0(int32_t, count + 1);
    g_autofree uint32_t *start = g_new0(uint32_t, count + 2);
    g_autofree struct end *ends = g_new(struct end, 2 * links->len + 1);
    g_autofree uint32_t *positions = g_new(uint32_t, count);
    struct row row = {sizes, count, order, positions, addresses, start, ends};
    list_ends(&row, links);
    for (uint32_t p = 0; p < count; p++) {
        order[p] = positions[p] = p;
        addresses[p + 1] = addresses[p] + (int32_t)sizes[p];
    }
    int64_t total = 0;
    for (unsigned sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        int64_t before = total;
        for (uint32_t p = 1; p + 1 < count; p++) {
            total += sift(&row, positions[p]);
        }
        if (total == before) {
            break;
        }
    }
    return total;
}
