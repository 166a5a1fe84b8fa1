// Gives each web the register that makes the most instructions short and the most copies vanish.
// The search is simulated annealing from the compiler's choice, with a fixed seed and a budget of
// work in proportion to the routine's length.
#include "shrink/pairs.h"
#include "shrink/passes.h"
#include "shrink/webs.h"

#include <math.h>

constexpr regset PRIME_REGS = REG_RANGE(RV_S0, RV_A5);
constexpr unsigned LONGEST_MOVE = 24; // webs that one move may displace

// Costs are in sixteenths of a byte.
constexpr int HALFWORD_COST = 32;
static int CHANGE_COST = 1; // the compiler's choices repeat, which helps outlining

// What an instruction needs in order to be short.
enum need : uint8_t {
    NEED_NOTHING = 0, // or nothing helps
    NEED_PRIME = 1 << 0,
    NEED_RD_IS_RS1 = 1 << 1,
    NEED_RD_IS_EITHER = 1 << 2,
    NEED_SAME = 1 << 3, // a copy, which then vanishes
};

struct search {
    struct webs webs;
    uint8_t *needs;    // by step
    uint8_t *original; // by web
    struct pairs *pairs;
    struct echo { uint32_t form, key; bool ends_pair; } *echoes;
    uint64_t random;
    int64_t work;
    // The move that is being tried:
    struct {
        uint32_t web;
        uint8_t reg;
    } undo[LONGEST_MOVE];
    unsigned length;
    int delta;
};

static uint32_t random_below(struct search *search, uint32_t limit)
{
    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    return (search->random >> 32) * limit >> 32;
}

static unsigned random_member(struct search *search, regset set)
{
    for (uint32_t n = random_below(search, __builtin_popcount(set)); n; n--) {
        set &= set - 1;
    }
    return __builtin_ctz(set);
}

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

static int step_cost(const struct search *search, uint32_t index)
{
    const uint32_t *webs = search->webs.of_step[index];
    enum need need = search->needs[index];
    unsigned rd = search->webs.reg[webs[FIELD_RD]];
    unsigned rs1 = search->webs.reg[webs[FIELD_RS1]];
    unsigned rs2 = search->webs.reg[webs[FIELD_RS2]];
    regset others = (1U << rd | 1U << rs1 | 1U << rs2) & ~(PRIME_REGS | 1 | REG(RV_SP));
    bool fails = (need & NEED_PRIME && others) || (need & NEED_RD_IS_RS1 && rd != rs1) ||
                 (need & (NEED_RD_IS_EITHER | NEED_SAME) && rd != rs1 && rd != rs2);
    return fails ? HALFWORD_COST : 0;
}

static int web_cost(struct search *search, uint32_t web)
{
    const struct lists *steps = &search->webs.steps;
    int cost = search->webs.reg[web] == search->original[web] ? 0 : CHANGE_COST;
    for (uint32_t i = steps->start[web]; i < steps->start[web + 1]; i++) {
        cost += step_cost(search, steps->items[i]);
    }
    search->work -= 2 * (steps->start[web + 1] - steps->start[web]);
    return cost;
}

static regset free_registers(struct search *search, uint32_t web)
{
    const struct lists *rivals = &search->webs.rivals;
    regset taken = 0;
    for (uint32_t i = rivals->start[web]; i < rivals->start[web + 1]; i++) {
        taken |= 1U << search->webs.reg[rivals->items[i]];
    }
    search->work -= (rivals->start[web + 1] - rivals->start[web]) / 2;
    return search->webs.allowed[web] & ~taken;
}

// The register of a web that one of this web's instructions also names.
static regset partner_register(struct search *search, uint32_t web)
{
    const struct lists *steps = &search->webs.steps;
    uint32_t count = steps->start[web + 1] - steps->start[web];
    const uint32_t *webs =
        search->webs.of_step[steps->items[steps->start[web] + random_below(search, count)]];
    const uint8_t *reg = search->webs.reg;
    return REG(reg[webs[0]]) | REG(reg[webs[1]]) | REG(reg[webs[2]]);
}

static unsigned likely_register(struct search *search, uint32_t web, regset set)
{
    regset partners = set & partner_register(search, web);
    uint32_t draw = random_below(search, 8);
    if (partners && draw < 5) {
        return random_member(search, partners);
    }
    return random_member(search, set & PRIME_REGS && draw < 7 ? set & PRIME_REGS : set);
}

static bool was_moved(const struct search *search, uint32_t web)
{
    for (unsigned i = 0; i < search->length; i++) {
        if (search->undo[i].web == web) {
            return true;
        }
    }
    return false;
}

static uint32_t present_key(const struct search *search, uint32_t index)
{
    const uint32_t *webs = search->webs.of_step[index];
    const uint8_t *reg = search->webs.reg;
    return search->echoes[index].form + register_key(reg[webs[0]], reg[webs[1]], reg[webs[2]]);
}

static int count_pairs(struct search *search, const struct echo *echo, bool adds)
{
    return (echo[0].ends_pair ? pairs_count(search->pairs, echo[-1].key, echo[0].key, adds) : 0) +
           (echo[1].ends_pair ? pairs_count(search->pairs, echo[0].key, echo[1].key, adds) : 0);
}

static int recount(struct search *search, uint32_t web)
{
    const struct lists *steps = &search->webs.steps;
    int delta = 0;
    for (uint32_t i = steps->start[web]; search->pairs && i < steps->start[web + 1]; i++) {
        struct echo *echo = &search->echoes[steps->items[i]];
        delta += count_pairs(search, echo, false);
        echo->key = present_key(search, steps->items[i]);
        delta -= count_pairs(search, echo, true);
    }
    return delta;
}

static bool assign(struct search *search, uint32_t web, unsigned reg)
{
    if (search->length == LONGEST_MOVE || was_moved(search, web)) {
        return false;
    }
    search->undo[search->length].web = web;
    search->undo[search->length++].reg = search->webs.reg[web];
    search->delta -= web_cost(search, web);
    search->webs.reg[web] = reg;
    search->delta += web_cost(search, web) + recount(search, web);
    return true;
}

// Moves a web. Each rival that it displaces takes a free register, or else swaps with it.
static bool try_move(struct search *search, uint32_t web, unsigned reg)
{
    const struct webs *webs = &search->webs;
    search->length = 0;
    search->delta = 0;
    bool valid = assign(search, web, reg);
    for (unsigned done = 0; valid && done < search->length; done++) {
        uint32_t mover = search->undo[done].web;
        search->work -= 8 + (webs->rivals.start[mover + 1] - webs->rivals.start[mover]) / 2;
        for (uint32_t i = webs->rivals.start[mover]; valid && i < webs->rivals.start[mover + 1]; i++) {
            uint32_t rival = webs->rivals.items[i];
            if (webs->reg[rival] == webs->reg[mover]) {
                regset choices = free_registers(search, rival);
                choices = choices ? choices : webs->allowed[rival] & REG(search->undo[done].reg);
                valid = choices && assign(search, rival, likely_register(search, rival, choices));
            }
        }
    }
    return valid;
}

static void undo_move(struct search *search)
{
    while (search->length-- > 0) {
        search->webs.reg[search->undo[search->length].web] = search->undo[search->length].reg;
        recount(search, search->undo[search->length].web);
    }
}

// Returns the change in cost.
static int anneal(struct search *search, const GArray *hopeful)
{
    static float WORK, HOT; if (!WORK) { WORK = knob("EFFORT", 2000); HOT = knob("HOT", 8); CHANGE_COST = knob("CHANGE", 2); }
    const int64_t budget = (int64_t)(WORK * (float)hopeful->len);
    int total = 0;
    for (search->work = budget; search->work > 0; search->work -= 8) {
        uint32_t web = g_array_index(hopeful, uint32_t, random_below(search, hopeful->len));
        regset choices = search->webs.allowed[web] & ~REG(search->webs.reg[web]);
        if (!choices) {
            continue;
        }
        float temperature = HOT * (float)search->work / (float)budget;
        if (try_move(search, web, likely_register(search, web, choices)) &&
            (search->delta <= 0 ||
             (float)random_below(search, 1 << 24) < 0x1p24F * expf((float)-search->delta / temperature))) {
            total += search->delta;
        } else {
            undo_move(search);
        }
    }
    // Whatever can go back for nothing does so.
    for (unsigned sweep = 0; sweep < 2; sweep++) {
        for (uint32_t web = FIRST_FREE_WEB; web < search->webs.count; web++) {
            if (search->webs.reg[web] == search->original[web] ||
                !(search->webs.allowed[web] & REG(search->original[web]))) {
                continue;
            }
            if (try_move(search, web, search->original[web]) && search->delta <= 0) {
                total += search->delta;
            } else {
                undo_move(search);
            }
        }
    }
    return total;
}

static void apply(const struct webs *webs, const struct routine *routine)
{
    for (uint32_t i = 0; i < routine->count; i++) {
        struct item *item = routine->steps[i].item;
        uint32_t word = item->word;
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            uint32_t web = webs->of_step[i][field];
            word = web >= FIRST_FREE_WEB ? field_set(word, field, webs->reg[web]) : word;
        }
        if (word != item->word) {
            item_set(item, word, item->ref);
        }
    }
    routine->function->flags |= FUNCTION_NEW_REGISTERS;
}

bool rename_registers(struct analysis *analysis, struct routine *routine)
{
    struct search search = {.webs = webs_new(analysis, routine)};
    g_autofree uint8_t *needs = search.needs = g_new(uint8_t, routine->count);
    g_autofree uint8_t *original = search.original = g_memdup2(search.webs.reg, search.webs.count);
    int cost = 0;
    search.pairs = analysis->pairs;
    g_autofree struct echo *echoes = search.echoes = g_new0(struct echo, routine->count + 1);
    for (uint32_t i = 0; i < routine->count; i++) {
        echoes[i] = (struct echo){form_key(&routine->steps[i]), 0, ends_pair(&routine->steps[i])};
        echoes[i].key = present_key(&search, i);
        needs[i] = find_need(analysis->program, routine, &routine->steps[i], search.webs.of_step[i]);
        cost += step_cost(&search, i);
    }
    g_autoptr(GArray) hopeful = g_array_new(false, false, sizeof(uint32_t));
    const struct lists *steps = &search.webs.steps;
    for (uint32_t web = FIRST_FREE_WEB; (cost || search.pairs) && web < search.webs.count; web++) {
        for (uint32_t i = steps->start[web]; i < steps->start[web + 1]; i++) {
            if (needs[steps->items[i]] || search.pairs) {
                g_array_append_val(hopeful, web);
                break;
            }
        }
    }
    bool improves = anneal(&search, hopeful) < 0;
    if (improves) {
        apply(&search.webs, routine);
    }
    for (uint32_t web = FIRST_FREE_WEB; !improves && web < search.webs.count; web++) {
        search.webs.reg[web] = original[web];
        recount(&search, web);
    }
    webs_free(&search.webs);
    return improves;
}
