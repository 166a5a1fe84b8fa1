// Gives each web the register that makes the most instructions short and the most copies vanish.
// The search is simulated annealing from the compiler's choice, with a fixed seed and a budget of
// work in proportion to the routine's length.
#include "shrink/costs.h"
#include "shrink/passes.h"

constexpr unsigned LONGEST_MOVE = 24;    // webs that one move may displace
constexpr int64_t WORK_FOR_WEB = 1600;   // in looks at a rival or an instruction
constexpr int64_t LARGE_PROGRAM = 48000; // steps
constexpr int64_t FIRST_TEMPERATURE = HALFWORD_COST / 4;

struct search {
    struct costs costs;
    struct webs *webs;
    uint64_t random;
    int64_t work;
    int total; // the change in cost so far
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

// The next member from a random place on: not quite fair, but quick.
static unsigned random_member(struct search *search, regset set)
{
    bool is_prime = !(set & ~PRIME_REGS);
    regset above =
        set & ~0U << (is_prime ? RV_S0 + random_below(search, 8) : random_below(search, 32));
    return __builtin_ctz(above ? above : set);
}

static regset free_registers(struct search *search, uint32_t web)
{
    const struct lists *rivals = &search->webs->rivals;
    regset taken = 0;
    for (uint32_t i = rivals->start[web]; i < rivals->start[web + 1]; i++) {
        taken |= 1U << search->webs->reg[rivals->items[i]];
    }
    search->work -= (rivals->start[web + 1] - rivals->start[web]) / 2;
    return search->webs->allowed[web] & ~taken;
}

// The register of a web that one of this web's instructions also names.
static regset partner_register(struct search *search, uint32_t web)
{
    const struct lists *steps = &search->webs->steps;
    uint32_t count = steps->start[web + 1] - steps->start[web];
    const uint32_t *webs =
        search->webs->of_step[steps->items[steps->start[web] + random_below(search, count)]];
    const uint8_t *reg = search->webs->reg;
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

static bool assign(struct search *search, uint32_t web, unsigned reg)
{
    if (search->length == LONGEST_MOVE || was_moved(search, web)) {
        return false;
    }
    search->undo[search->length].web = web;
    search->undo[search->length++].reg = search->webs->reg[web];
    search->delta -= web_cost(&search->costs, web);
    search->webs->reg[web] = reg;
    search->delta += web_cost(&search->costs, web);
    search->work -= 4 * (search->webs->steps.start[web + 1] - search->webs->steps.start[web]);
    return true;
}

// Moves a web. Each rival that it displaces takes a free register, or else swaps with it.
static bool try_move(struct search *search, uint32_t web, unsigned reg)
{
    const struct webs *webs = search->webs;
    search->length = 0;
    search->delta = 0;
    bool valid = assign(search, web, reg);
    for (unsigned done = 0; valid && done < search->length; done++) {
        uint32_t mover = search->undo[done].web;
        search->work -= 8 + (webs->rivals.start[mover + 1] - webs->rivals.start[mover]) / 2;
        for (uint32_t i = webs->rivals.start[mover]; valid && i < webs->rivals.start[mover + 1];
             i++) {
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

static int recount(struct search *search)
{
    int delta = 0;
    for (unsigned i = 0; i < search->length; i++) {
        delta += recount_pairs(&search->costs, search->undo[i].web);
    }
    return delta;
}

// Makes a move if it is possible and costs no more than `tolerance`.
static void attempt(struct search *search, uint32_t web, unsigned reg, int tolerance)
{
    bool is_hopeful = try_move(search, web, reg) && search->delta <= tolerance + HALFWORD_COST / 2;
    search->delta += is_hopeful ? recount(search) : 0;
    if (is_hopeful && search->delta <= tolerance) {
        search->total += search->delta;
        return;
    }
    for (unsigned i = 0; i < search->length; i++) {
        search->webs->reg[search->undo[i].web] = search->undo[i].reg;
    }
    if (is_hopeful) {
        recount(search);
    }
}

// Matching other code is the harder search, and a small program leaves time for it.
static int64_t work_for_web(const struct pairs *pairs)
{
    int64_t work = pairs ? WORK_FOR_WEB * LARGE_PROGRAM / (int64_t)pairs->steps : 0;
    return CLAMP(work, WORK_FOR_WEB, 4 * WORK_FOR_WEB);
}

static void anneal(struct search *search, const GArray *webs)
{
    const int64_t budget = work_for_web(search->costs.pairs) * webs->len;
    for (search->work = budget; search->work > 0; search->work -= 8) {
        uint32_t web = g_array_index(webs, uint32_t, random_below(search, webs->len));
        regset choices = search->webs->allowed[web] & ~REG(search->webs->reg[web]);
        if (choices) {
            // -log2 of a random fraction is close to its number of leading zeros.
            int luck = __builtin_clz(random_below(search, UINT32_MAX) | 1);
            int tolerance = (int)(FIRST_TEMPERATURE * (2 * luck + 1) * search->work / (3 * budget));
            attempt(search, web, likely_register(search, web, choices), tolerance);
        }
    }
}

// Whatever can go back to its first register for nothing does so.
static void settle(struct search *search)
{
    for (uint32_t web = FIRST_FREE_WEB; web < search->webs->count; web++) {
        unsigned original = search->costs.original[web];
        if (search->webs->reg[web] != original && search->webs->allowed[web] & REG(original)) {
            attempt(search, web, original, 0);
        }
    }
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
    struct search search = {.costs = costs_new(analysis, routine)};
    struct webs *webs = search.webs = &search.costs.webs;
    g_autoptr(GArray) movable = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t web = FIRST_FREE_WEB; web < webs->count; web++) {
        g_array_append_vals(movable, &web, web_matters(&search.costs, web));
    }
    anneal(&search, movable);
    settle(&search);
    bool improves = search.total < 0;
    if (improves) {
        apply(webs, routine);
    }
    for (uint32_t web = FIRST_FREE_WEB; !improves && web < webs->count; web++) {
        webs->reg[web] = search.costs.original[web];
        recount_pairs(&search.costs, web);
    }
    costs_free(&search.costs);
    return improves;
}
