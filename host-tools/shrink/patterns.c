// Runs grow backwards from their last instruction. Of the steps that could come next, each site
// takes the one that most of its fellows have too. So a site is in one pattern of each length,
// and the search takes time in proportion to the code.
#include "shrink/patterns.h"

#include "shrink/passes.h"

struct growth {
    uint32_t site;
    uint32_t shape; // of the step that it has just taken
    run_mask run, choices;
};

// A run is called and returns, is called and jumps on to a callee, or is jumped to as an exit.
static bool can_end_run(const struct step *step)
{
    const struct item *item = step->item;
    if (!item || !step->reached) {
        return false;
    }
    if (step->flow == FLOW_NEXT) {
        return is_plain_step(step);
    }
    const struct item *target = item_target(item);
    if (item->ref && (!target || jump_span(item, target) > SAFE_JUMP_SPAN)) {
        return false;
    }
    if (step->flow == FLOW_CALL) {
        return !(step->uses & REG(RV_RA));
    }
    bool exits = step->flow == FLOW_RETURN || step->flow == FLOW_TAIL;
    return exits && !(item->function->flags & FUNCTION_UNWOUND);
}

static run_mask choices_at(const struct patterns *patterns, uint32_t site, run_mask run)
{
    const struct step *anchor = &patterns->text->steps[site];
    return sinkable_steps(anchor, run, anchor->flow != FLOW_NEXT && anchor->flow != FLOW_CALL);
}

static int by_shape(const void *one, const void *other)
{
    const struct growth *a = one;
    const struct growth *b = other;
    return a->shape != b->shape ? (a->shape > b->shape) - (a->shape < b->shape)
                                : (a->site > b->site) - (a->site < b->site);
}

// Lets each site take one more step, and returns how many of them could.
static uint32_t extend(struct patterns *patterns, struct growth *sites, uint32_t count,
                       uint32_t *votes)
{
    for (struct growth *at = sites; at < sites + count; at++) {
        at->choices = choices_at(patterns, at->site, at->run);
        FOR_EACH_DISTANCE(distance, at->choices)
        {
            votes[patterns->shapes[at->site - distance]]++;
        }
    }
    for (struct growth *at = sites; at < sites + count; at++) {
        uint64_t best = 0;
        run_mask taken = 0;
        at->shape = UINT32_MAX;
        FOR_EACH_DISTANCE(distance, at->choices)
        {
            uint32_t shape = patterns->shapes[at->site - distance];
            uint64_t weight =
                (uint64_t)votes[shape] * text_size(patterns->text, at->site - distance);
            if (votes[shape] > 1 && (weight << 32 | shape) > best) {
                best = weight << 32 | shape;
                at->shape = shape;
                taken = 1ULL << distance;
            }
        }
        at->run |= taken;
    }
    uint32_t left = 0;
    for (struct growth *at = sites; at < sites + count; at++) {
        FOR_EACH_DISTANCE(distance, at->choices)
        {
            votes[patterns->shapes[at->site - distance]] = 0;
        }
        if (at->shape != UINT32_MAX) {
            sites[left++] = *at;
        }
    }
    return left;
}

// It recurses no deeper than LONGEST_RUN.
static void grow(struct patterns *patterns, struct pattern *rest, struct growth *sites,
                 uint32_t count, uint32_t *votes)
{
    if (count > 1) {
        qsort(sites, count, sizeof *sites, by_shape);
    }
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sites[end].shape == sites[start].shape) {
            end++;
        }
        if (end - start < 2) {
            continue;
        }
        struct pattern *pattern =
            g_malloc(sizeof *pattern + (end - start) * sizeof *pattern->sites);
        *pattern = (struct pattern){.rest = rest,
                                    .first = sites[start].shape,
                                    .length = rest ? rest->length + 1 : 1,
                                    .site_count = end - start};
        if (rest && rest->site_count == pattern->site_count) {
            rest->is_subsumed = true;
        }
        for (uint32_t i = start; i < end; i++) {
            pattern->sites[i - start] = (struct occurrence){sites[i].site, sites[i].run};
        }
        g_ptr_array_add(patterns->found, pattern);
        grow(patterns, pattern, sites + start, extend(patterns, sites + start, end - start, votes),
             votes);
    }
}

struct key {
    const struct text *text;
    uint32_t index;
};

static unsigned step_hash(const void *pointer)
{
    const struct key *key = pointer;
    unsigned hash = 0;
    for (uint32_t n = 0; n < text_length(key->text, key->index); n++) {
        const struct item *item = text_item(key->text, key->index, n);
        hash = hash * 31 + (text_target(key->text, key->index, n) < 0 ? instruction_hash(item)
                                                                      : significant_bits(item));
    }
    return hash;
}

static gboolean same_step(const void *one, const void *other)
{
    const struct text *text = ((const struct key *)one)->text;
    uint32_t a = ((const struct key *)one)->index;
    uint32_t b = ((const struct key *)other)->index;
    bool same = text_length(text, a) == text_length(text, b) &&
                text->steps[a].flow == text->steps[b].flow &&
                text->steps[a].restores == text->steps[b].restores;
    for (uint32_t n = 0; same && n < text_length(text, a); n++) {
        const struct item *first = text_item(text, a, n);
        const struct item *second = text_item(text, b, n);
        same = text_target(text, a, n) == text_target(text, b, n) &&
               (text_target(text, a, n) < 0 ? same_instruction(first, second)
                                            : significant_bits(first) == significant_bits(second));
    }
    return same;
}

struct patterns patterns_new(const struct text *text)
{
    struct patterns patterns = {text, g_new0(uint32_t, text->count), g_new0(bool, text->count),
                                g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) firsts = g_hash_table_new(step_hash, same_step);
    g_autofree struct growth *sites = g_new(struct growth, text->count);
    g_autofree struct key *keys = g_new(struct key, text->count);
    g_autofree uint32_t *votes = g_new0(uint32_t, text->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < text->count; i++) {
        struct step *step = &text->steps[i];
        if (!step->item || step->flow == FLOW_BRANCH || step->flow == FLOW_JUMP) {
            continue;
        }
        keys[i] = (struct key){text, i};
        const struct key *first = g_hash_table_lookup(firsts, &keys[i]);
        if (!first) {
            g_hash_table_add(firsts, &keys[i]);
        }
        patterns.shapes[i] = first ? first->index : i;
        if (can_end_run(step)) {
            sites[count++] = (struct growth){i, patterns.shapes[i], 1, 0};
        }
    }
    grow(&patterns, nullptr, sites, count, votes);
    return patterns;
}

void patterns_free(struct patterns *patterns)
{
    g_free(patterns->shapes);
    g_free(patterns->edited);
    g_ptr_array_unref(patterns->found);
}

run_mask pattern_match(const struct patterns *patterns, const struct pattern *pattern,
                       uint32_t site, uint8_t *distances)
{
    if (!pattern->rest) {
        distances[0] = 0;
        return patterns->text->steps[site].item && patterns->shapes[site] == pattern->first;
    }
    run_mask run = pattern_match(patterns, pattern->rest, site, distances);
    FOR_EACH_DISTANCE(distance, run ? choices_at(patterns, site, run) : 0)
    {
        if (patterns->shapes[site - distance] == pattern->first) {
            distances[pattern->length - 1] = distance;
            return run | 1ULL << distance;
        }
    }
    return 0;
}

run_mask pattern_run(const struct patterns *patterns, const struct pattern *pattern, uint32_t n)
{
    struct occurrence site = pattern->sites[n];
    unsigned reach = run_reach(site.run);
    if (!memchr(&patterns->edited[site.anchor - reach], true, reach + 1)) {
        return site.run;
    }
    uint8_t distances[LONGEST_RUN];
    return patterns->text->steps[site.anchor].item
               ? pattern_match(patterns, pattern, site.anchor, distances)
               : 0;
}
