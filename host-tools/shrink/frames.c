// Replaces prologues and epilogues with calls to shared ones. Every register keeps its slot and
// every frame its size, so the stack is used exactly as before.
#include "shrink/passes.h"

// Both compilers save these in this order, downwards from the top of the frame.
static const uint8_t SAVE_ORDER[] = {RV_RA, RV_S0, RV_S1, RV_S2, RV_S3,  RV_S4, RV_S5,
                                     RV_S6, RV_S7, RV_S8, RV_S9, RV_S10, RV_S11};
constexpr unsigned MOST_SAVES = G_N_ELEMENTS(SAVE_ORDER);
constexpr unsigned STACK_ALIGNMENT = 16;
constexpr unsigned SAVES_IN_CLASS = STACK_ALIGNMENT / 4;

// A prologue or an epilogue.
struct site {
    struct step *adjust; // of sp
    struct step *exit;   // an epilogue's return
    struct step *moves[MOST_SAVES];
    unsigned count; // of those moves
    float gain;
};

static int32_t save_area(unsigned count)
{
    return (int32_t)((count + SAVES_IN_CLASS - 1) / SAVES_IN_CLASS * STACK_ALIGNMENT);
}

static int32_t frame_size(const struct site *site)
{
    return abs(rv_imm_i(site->adjust->item->word));
}

static bool adjusts_sp(const struct step *step)
{
    uint32_t word = step->item->word;
    return !step->item->ref && word == make_addi(RV_SP, RV_SP, rv_imm_i(word)) &&
           step->sp != UNKNOWN_SP;
}

// Notes a save or restore, if its slot is the usual one and nothing it would pass is in its way.
static void note_move(struct site *site, struct step *step, regset moved, regset passed)
{
    int32_t slot = -(step->sp + rv_offset(step->item->word)) / 4 - 1;
    if (moved & ~passed && rv_rs1(step->item->word) == RV_SP && slot >= 0 &&
        slot < (int32_t)MOST_SAVES && REG(SAVE_ORDER[slot]) == moved) {
        site->moves[slot] = step;
    }
}

static void weigh(const struct program *program, struct site *site, int cost, int added)
{
    while (site->count < MOST_SAVES && site->moves[site->count] &&
           save_area(site->count + 1) <= frame_size(site)) {
        site->gain += (float)item_least_size(program, site->moves[site->count++]->item);
    }
    int32_t rest = frame_size(site) - save_area(site->count);
    cost += rest ? (int)word_size(program, make_addi(RV_SP, RV_SP, site->exit ? rest : -rest)) : 0;
    cost -= (int)item_least_size(program, site->adjust->item);
    site->gain -= (float)cost + instruction_price(site->adjust->heat) * (float)(added + !!rest);
}

static struct site find_prologue(const struct analysis *analysis, struct step *adjust)
{
    struct site site = {.adjust = adjust};
    regset written = 0;
    for (struct step *step = adjust + 1;
         step->flow == FLOW_NEXT && !step->label && !step->helper && !(step->defs & REG(RV_SP));
         step++) {
        note_move(&site, step, step->saves, written);
        written |= step->defs;
    }
    if (REG(RV_T0) & analysis->usable & ~adjust->live_out) {
        weigh(analysis->program, &site, 4, 3);
    }
    return site;
}

static struct site find_epilogue(const struct analysis *analysis, struct step *exit)
{
    struct site site = {.exit = exit};
    regset touched = 0;
    for (struct step *step = exit;
         !step->label && step[-1].flow == FLOW_NEXT && !step[-1].helper;) {
        step--;
        if (site.adjust ? step->defs & REG(RV_SP) : step->uses & REG(RV_SP) && !adjusts_sp(step)) {
            break;
        }
        if (step->defs & REG(RV_SP)) {
            site.adjust = step;
        } else if (site.adjust) {
            note_move(&site, step, step->restores, touched);
        }
        touched |= step->uses | step->defs;
    }
    if (site.adjust && adjusts_sp(site.adjust) && site.adjust->sp == -frame_size(&site)) {
        weigh(analysis->program, &site, 1, 1); // a jump of 2 or 4 bytes, for a return of 2
    }
    return site;
}

static void find_sites(const struct zone *zone, GArray *prologues, GArray *epilogues)
{
    for (unsigned i = 0; i < zone->functions->len; i++) {
        const struct routine *routine = editable_routine(zone_function(zone, i));
        if (!routine || routine_keeps_shape(routine)) {
            continue;
        }
        for (struct step *step = routine->steps; step->item; step++) {
            struct site site = {};
            if (step->sp == 0 && step->reached && adjusts_sp(step) &&
                rv_imm_i(step->item->word) < 0) {
                site = find_prologue(zone->analysis, step);
            } else if (step->item->word == make_jr(RV_RA) && step->reached) {
                site = find_epilogue(zone->analysis, step);
            }
            if (site.count && site.gain > 0) {
                g_array_append_val(site.exit ? epilogues : prologues, site);
            }
        }
    }
}

static uint32_t slot_access(bool restores, unsigned slot)
{
    return restores ? rv_encode(RV_LOAD, RV_WORD, 0, SAVE_ORDER[slot], RV_SP, 0)
                    : rv_encode(RV_STORE, RV_WORD, 0, 0, RV_SP, SAVE_ORDER[slot]);
}

struct shared {
    struct zone *zone;
    struct function *host, *function;
    const char *kind;
};

static struct item *emit(struct shared *shared, uint32_t word, struct item *target)
{
    struct program *program = shared->zone->analysis->program;
    struct ref *ref = target ? ref_new(program, REF_JUMP, target) : nullptr;
    if (!shared->function) {
        shared->function = zone_add(shared->zone, shared->host, shared->kind, word, ref);
        return shared->function->first;
    }
    return item_insert_after(program, shared->function->last, word, ref);
}

// One function serves the counts that need the same room, with an entry for each that is wanted.
static void emit_class(struct shared *shared, bool restores, unsigned most, const float *gains,
                       struct item **entries)
{
    int32_t area = save_area(most);
    struct item *moves[MOST_SAVES + 1] = {}; // by the number of moves from there on
    if (!restores) {
        entries[most] = emit(shared, make_addi(RV_SP, RV_SP, -area), nullptr);
    }
    for (unsigned slot = most; slot-- > 0;) {
        uint32_t word =
            with_memory_offset(slot_access(restores, slot), area - 4 * (int32_t)(slot + 1));
        moves[slot + 1] = emit(shared, word, nullptr);
    }
    if (restores) {
        emit(shared, make_addi(RV_SP, RV_SP, area), nullptr);
    }
    emit(shared, make_jr(restores ? RV_RA : RV_T0), nullptr);
    for (unsigned count = most; count > 0 && save_area(count) == area; count--) {
        if (restores) {
            entries[count] = moves[count];
        } else if (count < most && gains[count] > 0) {
            entries[count] = emit(shared, make_addi(RV_SP, RV_SP, -area), nullptr);
            emit(shared, make_jal(RV_ZERO), moves[count]);
        }
    }
}

static void redirect(struct program *program, const struct site *site, struct item *entry)
{
    struct item *adjust = site->adjust->item;
    int32_t rest = frame_size(site) - save_area(site->count);
    struct ref *ref = ref_new(program, REF_JUMP, entry);
    adjust->function->flags |= FUNCTION_NEW_FRAME;
    for (unsigned slot = 0; slot < site->count; slot++) {
        item_remove(site->moves[slot]->item, nullptr);
    }
    if (!site->exit) {
        item_set(adjust, make_jal(RV_T0), ref);
        if (rest) {
            item_insert_after(program, adjust, make_addi(RV_SP, RV_SP, -rest), nullptr);
        }
        return;
    }
    item_set(site->exit->item, make_jal(RV_ZERO), ref);
    if (rest) {
        item_set(adjust, make_addi(RV_SP, RV_SP, rest), nullptr);
    } else {
        item_remove(adjust, nullptr);
    }
}

static void share(struct zone *zone, const GArray *sites, bool restores)
{
    const struct site *site = (const struct site *)sites->data;
    float gains[MOST_SAVES + 1] = {};
    struct function *hosts[MOST_SAVES + 1] = {};
    for (unsigned i = 0; i < sites->len; i++) {
        struct function *function = site[i].adjust->item->function;
        gains[site[i].count] += site[i].gain;
        hosts[site[i].count] = can_host(function) ? function : hosts[site[i].count];
    }
    struct item *entries[MOST_SAVES + 1] = {};
    for (unsigned low = 1; low <= MOST_SAVES; low += SAVES_IN_CLASS) {
        unsigned most = 0;
        float total = 0;
        for (unsigned count = low; count < low + SAVES_IN_CLASS && count <= MOST_SAVES; count++) {
            gains[count] -= restores ? 0 : 4;
            most = gains[count] > 0 && hosts[count] ? count : most;
            total += MAX(gains[count], 0);
        }
        if (most && total > (float)(2 * most + (restores ? 4 : 0))) {
            struct shared shared = {zone, hosts[most], nullptr, restores ? "epilogue" : "prologue"};
            emit_class(&shared, restores, most, gains, entries);
        }
    }
    for (unsigned i = 0; i < sites->len; i++) {
        if (entries[site[i].count]) {
            redirect(zone->analysis->program, &site[i], entries[site[i].count]);
        }
    }
}

void share_frames(struct zone *zone)
{
    g_autoptr(GArray) prologues = g_array_new(false, false, sizeof(struct site));
    g_autoptr(GArray) epilogues = g_array_new(false, false, sizeof(struct site));
    find_sites(zone, prologues, epilogues);
    share(zone, prologues, false);
    share(zone, epilogues, true);
}
