#include "shrink/costs.h"

#include "shrink/passes.h"

constexpr int CHANGE_COST = 2; // the compiler's choices repeat, which helps outlining

// What an instruction needs in order to be short.
enum need : uint8_t {
    NEED_NOTHING = 0, // or nothing helps
    NEED_PRIME = 1 << 0,
    NEED_RD_IS_RS1 = 1 << 1,
    NEED_RD_IS_EITHER = 1 << 2,
    NEED_SAME = 1 << 3, // a copy, which then vanishes
};

struct demand {
    uint32_t form, key; // for counting pairs
    bool ends_pair;
    uint8_t need;
};

// x0 and sp are part of an instruction's form. Any other register could be another.
static bool is_variable(uint32_t web)
{
    return web != RV_ZERO && web != RV_SP;
}

static bool is_short_with(const struct program *program, const struct step *step,
                          const uint32_t *webs, const uint8_t regs[FIELD_COUNT])
{
    uint32_t word = step->item->word;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        word = is_variable(webs[field]) ? field_set(word, field, regs[field]) : word;
    }
    return size_with_word(program, step->item, word) == 2;
}

// The core knows the forms, so it is asked about a few choices of registers.
static enum need find_need(const struct program *program, const struct routine *routine,
                           const struct step *step, const uint32_t *webs)
{
    if (MAX(webs[0], MAX(webs[1], webs[2])) < FIRST_FREE_WEB) {
        return NEED_NOTHING;
    }
    if (move_source(step->item)) {
        return NEED_SAME;
    }
    if (!is_short_with(program, step, webs, (uint8_t[]){RV_A0, RV_A0, RV_A1}) ||
        (step->flow == FLOW_BRANCH &&
         !branch_is_near(step->item, routine->steps[step->target].item))) {
        return NEED_NOTHING;
    }
    enum need need =
        is_short_with(program, step, webs, (uint8_t[]){RV_S2, RV_S2, RV_S3}) ? 0 : NEED_PRIME;
    if (!is_short_with(program, step, webs, (uint8_t[]){RV_A0, RV_A2, RV_A1})) {
        bool commutes = is_short_with(program, step, webs, (uint8_t[]){RV_A0, RV_A1, RV_A0});
        need |= commutes ? NEED_RD_IS_EITHER : NEED_RD_IS_RS1;
    }
    return need;
}

static int step_cost(const struct costs *costs, uint32_t index)
{
    const uint32_t *webs = costs->webs.of_step[index];
    enum need need = costs->demands[index].need;
    unsigned rd = costs->webs.reg[webs[FIELD_RD]];
    unsigned rs1 = costs->webs.reg[webs[FIELD_RS1]];
    unsigned rs2 = costs->webs.reg[webs[FIELD_RS2]];
    regset others = (1U << rd | 1U << rs1 | 1U << rs2) & ~(PRIME_REGS | 1 | REG(RV_SP));
    bool fails = (need & NEED_PRIME && others) || (need & NEED_RD_IS_RS1 && rd != rs1) ||
                 (need & (NEED_RD_IS_EITHER | NEED_SAME) && rd != rs1 && rd != rs2);
    return fails ? HALFWORD_COST : 0;
}

int web_cost(const struct costs *costs, uint32_t web)
{
    const struct lists *steps = &costs->webs.steps;
    int cost = costs->webs.reg[web] == costs->original[web] ? 0 : CHANGE_COST;
    for (uint32_t i = steps->start[web]; i < steps->start[web + 1]; i++) {
        cost += step_cost(costs, steps->items[i]);
    }
    return cost;
}

bool web_matters(const struct costs *costs, uint32_t web)
{
    const struct lists *steps = &costs->webs.steps;
    for (uint32_t i = steps->start[web]; i < steps->start[web + 1]; i++) {
        if (costs->pairs || costs->demands[steps->items[i]].need) {
            return true;
        }
    }
    return false;
}

static uint32_t present_key(const struct costs *costs, uint32_t index)
{
    const uint32_t *webs = costs->webs.of_step[index];
    const uint8_t *reg = costs->webs.reg;
    return costs->demands[index].form + register_key(reg[webs[0]], reg[webs[1]], reg[webs[2]]);
}

static int count_pairs(const struct costs *costs, const struct demand *at, bool adds)
{
    return (at[0].ends_pair ? pairs_count(costs->pairs, at[-1].key, at[0].key, adds) : 0) +
           (at[1].ends_pair ? pairs_count(costs->pairs, at[0].key, at[1].key, adds) : 0);
}

int recount_pairs(const struct costs *costs, uint32_t web)
{
    const struct lists *steps = &costs->webs.steps;
    int delta = 0;
    for (uint32_t i = steps->start[web]; costs->pairs && i < steps->start[web + 1]; i++) {
        struct demand *at = &costs->demands[steps->items[i]];
        delta += count_pairs(costs, at, false);
        at->key = present_key(costs, steps->items[i]);
        delta -= count_pairs(costs, at, true);
    }
    return delta;
}

struct costs costs_new(const struct analysis *analysis, const struct routine *routine)
{
    struct costs costs = {.webs = webs_new(analysis, routine),
                          .pairs = analysis->pairs,
                          .demands = g_new0(struct demand, routine->count + 1)};
    costs.original = g_memdup2(costs.webs.reg, costs.webs.count);
    for (uint32_t i = 0; i < routine->count; i++) {
        const struct step *step = &routine->steps[i];
        costs.demands[i] =
            (struct demand){form_key(step), 0, ends_pair(step),
                            find_need(analysis->program, routine, step, costs.webs.of_step[i])};
        costs.demands[i].key = present_key(&costs, i);
    }
    return costs;
}

void costs_free(struct costs *costs)
{
    webs_free(&costs->webs);
    g_free(costs->original);
    g_free(costs->demands);
}
