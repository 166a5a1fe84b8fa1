// Moves repeated runs of instructions into functions of their own, the most rewarding first.
// A run is called through ra where that is dead, else through t0, and never touches the stack.
#include "shrink/outline.h"

#include "shrink/passes.h"

#include <math.h>

// Lists the sites where the pattern still stands and the link register is free. Returns its size.
static float find_sites(struct outliner *outliner, const struct pattern *pattern, unsigned link)
{
    g_array_set_size(outliner->sites, 0);
    float size = 0;
    int64_t previous = -1;
    for (uint32_t i = 0; i < pattern->site_count; i++) {
        uint32_t index = pattern->sites[i].anchor;
        const struct step *anchor = &outliner->text.steps[index];
        bool is_plain = anchor->flow == FLOW_NEXT;
        if (is_plain && (anchor->live_out | anchor->uses | anchor->defs) & REG(link)) {
            continue;
        }
        run_mask run = pattern_run(&outliner->patterns, pattern, i);
        if (!run || (int64_t)index - run_reach(run) <= previous) {
            continue;
        }
        float bytes = 0;
        regset touched = 0;
        FOR_EACH_DISTANCE(distance, run)
        {
            bytes += (float)text_size(&outliner->text, index - distance);
            touched |= distance ? (anchor - distance)->uses | (anchor - distance)->defs : 0;
        }
        float gain = bytes - 4 - instruction_price(anchor->heat) * (is_plain ? 2 : 1);
        if (!(touched & REG(link)) && gain + (link == RV_T0 ? 0 : 2) > 0) {
            struct site site = {index, text_address(&outliner->text, index), run, gain};
            g_array_append_val(outliner->sites, site);
            size = MAX(size, bytes + (is_plain ? 2 : 0));
            previous = index;
        }
    }
    return size;
}

static float site_gain(const struct site *site, unsigned link, uint32_t body)
{
    bool is_near = link != RV_T0 && abs((int32_t)(body - site->address)) <= SHORT_JUMP_REACH;
    return is_near ? site->gain + 2 : MAX(site->gain, 0);
}

// Tries the farthest gap that each site reaches, with a window that slides over the sites.
static struct plan plan_with_link(struct outliner *outliner, const struct pattern *pattern,
                                  unsigned link)
{
    float base = -find_sites(outliner, pattern, link);
    const struct site *sites = (const struct site *)outliner->sites->data;
    uint32_t count = outliner->sites->len;
    struct plan best = {.pattern = pattern};
    float most = base;
    for (uint32_t i = 0; i < count; i++) {
        base += MAX(sites[i].gain, 0);
        most += sites[i].gain + 2;
    }
    float window = 0; // what the sites from low up to high gain by being near
    for (uint32_t i = 0, low = 0, high = 0; count > 1 && most > 0 && i < count; i++) {
        const struct gap *gap = text_gap_ahead(&outliner->text, sites[i].address);
        int64_t body = gap_address(&outliner->text, gap);
        for (; high < count && sites[high].address <= body + SHORT_JUMP_REACH; high++) {
            window += MIN(sites[high].gain, 0) + 2;
        }
        for (; low < high && sites[low].address < body - SHORT_JUMP_REACH; low++) {
            window -= MIN(sites[low].gain, 0) + 2;
        }
        float gain = base + (link == RV_T0 ? 0 : window);
        if (gain > best.gain) {
            best = (struct plan){pattern, gain, gain / sqrtf((float)count), link, gap};
        }
    }
    return best;
}

static struct plan make_plan(struct outliner *outliner, const struct pattern *pattern)
{
    const struct step *anchor = nullptr;
    for (uint32_t i = 0; !anchor && i < pattern->site_count; i++) {
        anchor = pattern_run(&outliner->patterns, pattern, i)
                     ? &outliner->text.steps[pattern->sites[i].anchor]
                     : nullptr;
    }
    if (!anchor || anchor->flow != FLOW_NEXT) {
        return anchor && pattern->rest
                   ? plan_with_link(outliner, pattern, rv_rd(anchor->item->word))
                   : (struct plan){.pattern = pattern};
    }
    struct plan plan = plan_with_link(outliner, pattern, RV_RA);
    if (outliner->zone->analysis->usable & REG(RV_T0)) {
        struct plan other = plan_with_link(outliner, pattern, RV_T0);
        plan = other.gain > plan.gain ? other : plan;
    }
    return plan;
}

static void carry_out(struct outliner *outliner, const struct plan *plan)
{
    find_sites(outliner, plan->pattern, plan->link);
    const struct site *sites = (const struct site *)outliner->sites->data;
    uint32_t address = gap_address(&outliner->text, plan->gap);
    struct function *body = make_body(outliner, plan, sites[0].index);
    for (const struct site *site = sites; site < sites + outliner->sites->len; site++) {
        float gain = site_gain(site, plan->link, address);
        if (gain > 0) {
            replace_run(outliner, site, plan->link, body, gain >= site->gain + 2 ? 2 : 4);
        }
    }
}

static int by_rank(const void *one, const void *other, void *)
{
    float a = ((const struct plan *)one)->rank;
    float b = ((const struct plan *)other)->rank;
    return (a < b) - (a > b);
}

// Ranks mostly fall as runs are taken, so a plan is made afresh only when it comes to the top.
static void outline_round(struct outliner *outliner)
{
    outliner->patterns = patterns_new(&outliner->text);
    GPtrArray *found = outliner->patterns.found;
    g_autofree struct plan *plans = g_new(struct plan, found->len);
    g_autoptr(GSequence) queue = g_sequence_new(nullptr);
    for (unsigned i = 0; i < found->len; i++) {
        const struct pattern *pattern = g_ptr_array_index(found, i);
        plans[i] = pattern->is_subsumed ? (struct plan){} : make_plan(outliner, pattern);
        if (plans[i].gain > 0) {
            g_sequence_insert_sorted(queue, &plans[i], by_rank, nullptr);
        }
    }
    while (!g_sequence_is_empty(queue)) {
        GSequenceIter *top = g_sequence_get_begin_iter(queue);
        struct plan *plan = g_sequence_get(top);
        float promised = plan->rank;
        *plan = make_plan(outliner, g_ptr_array_index(found, plan - plans));
        if (plan->gain <= 0) {
            g_sequence_remove(top);
        } else if (plan->rank < promised) {
            g_sequence_sort_changed(top, by_rank, nullptr);
        } else {
            carry_out(outliner, plan);
        }
    }
    patterns_free(&outliner->patterns);
}

void outline_sequences(struct zone *zone)
{
    constexpr unsigned MOST_ROUNDS = 3;
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct site));
    struct outliner outliner = {.zone = zone, .text = text_new(zone), .sites = sites};
    for (unsigned round = 0; outliner.text.gaps->len && round < MOST_ROUNDS; round++) {
        outline_round(&outliner);
        text_open_regions(&outliner.text);
    }
    text_free(&outliner.text);
}
