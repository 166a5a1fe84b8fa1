// Chooses the passes and runs them in order.
#include "shrink/shrink.h"

#include "shrink/pairs.h"
#include "shrink/passes.h"

enum pass {
    PRUNE,
    FOLD,
    REUSE,
    COMPARE,
    RENAME,
    TAILS,
    HOIST,
    BRANCHES,
    BLOCKS,
    ORDER,
    REBASE,
    FRAMES,
    CONSTANTS,
    OUTLINE,
    STUBS,
    PASS_COUNT,
};

static_assert(PASS_COUNT <= SHRINK_MAX_PASSES);

static const struct {
    const char *name;
    enum shrink_level level;
    bool in_objects;
} PASSES[PASS_COUNT] = {
    [PRUNE] = {"prune", SHRINK_OS, true},          [FOLD] = {"fold", SHRINK_OS, false},
    [REUSE] = {"reuse", SHRINK_OS, true},          [COMPARE] = {"compare", SHRINK_OS, true},
    [RENAME] = {"rename", SHRINK_OS, true},        [TAILS] = {"tails", SHRINK_OS, true},
    [HOIST] = {"hoist", SHRINK_OS, true},          [BRANCHES] = {"branches", SHRINK_OS, true},
    [BLOCKS] = {"blocks", SHRINK_OS, true},        [ORDER] = {"order", SHRINK_OS, false},
    [REBASE] = {"rebase", SHRINK_OZ, true},        [FRAMES] = {"frames", SHRINK_OZ, false},
    [CONSTANTS] = {"constants", SHRINK_OZ, false}, [OUTLINE] = {"outline", SHRINK_OZ, false},
    [STUBS] = {"stubs", SHRINK_OZ, false},
};

bool shrink_select(struct shrink_options *options, const char *names, struct error *error)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    g_autoptr(GString) known = g_string_new(nullptr);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        g_string_append_printf(known, "%s%s", pass ? ", " : "", PASSES[pass].name);
    }
    if (!*list) {
        return fail(error, "no pass is named; the passes are %s", known->str);
    }
    for (char **name = list; *name; name++) {
        enum pass pass = 0;
        while (pass < PASS_COUNT && strcmp(g_strstrip(*name), PASSES[pass].name) != 0) {
            pass++;
        }
        if (pass == PASS_COUNT) {
            return fail(error, "no pass is called '%s'; the passes are %s", *name, known->str);
        }
        options->passes |= 1U << pass;
    }
    options->level = options->level == SHRINK_NONE ? SHRINK_OZ : options->level;
    return true;
}

struct run {
    struct program *program;
    const struct shrink_options *options;
    struct analysis *analysis;
    int64_t size;
    int64_t saved[PASS_COUNT];
};

static bool is_on(const struct run *run, enum pass pass)
{
    return (!run->options->passes || run->options->passes >> pass & 1) &&
           PASSES[pass].level <= run->options->level &&
           (run->program->whole || PASSES[pass].in_objects);
}

static int64_t code_size(struct program *program)
{
    program_lay_out(program, nullptr, nullptr);
    int64_t size = 0;
    for (unsigned a = 0; a < program->areas->len; a++) {
        size += program_area(program, a)->size;
    }
    return size;
}

static void account(struct run *run, enum pass pass)
{
    int64_t size = code_size(run->program);
    run->saved[pass] += run->size - size;
    run->size = size;
}

static void analyse(struct run *run)
{
    if (run->analysis) {
        analysis_free(run->analysis);
    }
    run->analysis = analysis_new(run->program);
    run->analysis->may_add_steps = run->options->level == SHRINK_OZ;
    join_functions(run->analysis);
}

static void run_on_routines(struct run *run, enum pass pass, routine_pass *visit)
{
    if (!is_on(run, pass)) {
        return;
    }
    for (unsigned r = 0; r < run->analysis->routines->len; r++) {
        struct routine *routine = analysis_routine(run->analysis, r);
        bool changed = routine_is_editable(routine) && visit(run->analysis, routine);
        while (changed) {
            routine_refresh(run->analysis, routine);
            changed = routine_is_editable(routine) && remove_dead_steps(run->analysis, routine);
        }
    }
    account(run, pass);
}

static void run_on_zones(struct run *run, enum pass pass, zone_pass *visit)
{
    if (is_on(run, pass)) {
        for_each_zone(run->analysis, visit);
        account(run, pass);
    }
}

static void weigh(struct run *run)
{
    if (run->options->level == SHRINK_OZ) {
        estimate_heat(run->analysis);
    }
}

static void remove_needless_code(struct run *run)
{
    analyse(run);
    run_on_routines(run, PRUNE, remove_dead_steps);
    if (run->program->whole && is_on(run, PRUNE)) {
        prune_functions(run->analysis);
        account(run, PRUNE);
    }
    run_on_zones(run, FOLD, fold_functions);
    analyse(run);
}

// For the outliner it runs twice, so that early routines can follow what later ones chose.
static void run_renaming(struct run *run)
{
    bool outlines = is_on(run, OUTLINE) && is_on(run, RENAME);
    for (unsigned round = 0; round <= outlines; round++) {
        run->analysis->pairs = outlines ? pairs_new(run->analysis) : nullptr;
        run_on_routines(run, RENAME, rename_registers);
        g_clear_pointer(&run->analysis->pairs, pairs_free);
    }
}

static void improve_routines(struct run *run)
{
    run_on_routines(run, BRANCHES, straighten_branches);
    run_on_routines(run, REUSE, reuse_values);
    run_on_routines(run, COMPARE, compare_with_zero);
    run_renaming(run);
    run_on_routines(run, REUSE, reuse_values);
    weigh(run);
    run_on_routines(run, TAILS, merge_tails);
    run_on_routines(run, BRANCHES, straighten_branches);
    weigh(run);
    run_on_routines(run, HOIST, hoist_steps);
    weigh(run);
    run_on_routines(run, REBASE, rebase_accesses);
    run_on_routines(run, BLOCKS, place_blocks);
}

static void share_code(struct run *run)
{
    if (is_on(run, FRAMES) || is_on(run, CONSTANTS)) {
        weigh(run);
        run_on_zones(run, FRAMES, share_frames);
        run_on_zones(run, CONSTANTS, share_constants);
        analyse(run);
    }
    anchor_far_jumps(run->analysis);
    run_on_zones(run, ORDER, order_functions);
    if (run->options->level == SHRINK_OZ) {
        weigh(run);
        seal_routines(run->analysis);
        run_on_zones(run, OUTLINE, outline_sequences);
        anchor_far_jumps(run->analysis);
        run_on_zones(run, ORDER, order_functions);
        run_on_zones(run, STUBS, add_stubs);
        run_on_zones(run, ORDER, order_functions);
    }
}

void shrink_program(struct program *program, const struct shrink_options *options,
                    struct shrink_report *report)
{
    if (options->level == SHRINK_NONE) {
        return;
    }
    struct run run = {.program = program, .options = options, .size = code_size(program)};
    remove_needless_code(&run);
    improve_routines(&run);
    if (program->whole) {
        share_code(&run);
    }
    analysis_free(run.analysis);
    report->count = 0;
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (is_on(&run, pass)) {
            report->passes[report->count].name = PASSES[pass].name;
            report->passes[report->count++].saved += run.saved[pass];
        }
    }
}
