#include "shrink/webs.h"

struct pair {
    uint32_t web, item;
};

// While webs are being found, each write and each register at a label is a node of a union-find
// forest. A node is pinned by uniting it with the node that has its register's number.
struct builder {
    const struct routine *routine;
    struct webs webs;
    GArray *parents, *regs;
    uint32_t *label_nodes; // by step: the node of the label's lowest live register
    uint32_t current[32];
    uint32_t *numbers; // by root node, in the second walk
    GArray *rivals;
};

static uint32_t find(const struct builder *builder, uint32_t node)
{
    uint32_t *parents = (uint32_t *)builder->parents->data;
    while (parents[node] != node) {
        node = parents[node] = parents[parents[node]];
    }
    return node;
}

static void unite(const struct builder *builder, uint32_t a, uint32_t b)
{
    a = find(builder, a);
    b = find(builder, b);
    g_array_index(builder->parents, uint32_t, MAX(a, b)) = MIN(a, b);
}

static uint32_t new_node(const struct builder *builder, uint8_t reg)
{
    uint32_t node = builder->parents->len;
    g_array_append_val(builder->parents, node);
    g_array_append_val(builder->regs, reg);
    return node;
}

static void pin(const struct builder *builder, regset regs)
{
    FOR_EACH_REG(reg, regs)
    {
        unite(builder, builder->current[reg], reg);
    }
}

static void enter_label(struct builder *builder, uint32_t index)
{
    uint32_t node = builder->label_nodes[index];
    FOR_EACH_REG(reg, builder->routine->steps[index].live_in)
    {
        builder->current[reg] = node++;
    }
}

// Registers that a step reads or writes without naming them.
static regset hidden_registers(const struct step *step)
{
    if (step->flow == FLOW_RETURN || (step->callee && step->flow != FLOW_CALL)) {
        return ALL_REGS;
    }
    if (step->callee) {
        return CALLER_SAVED_REGS | step->callee->reads | step->callee->clobbers | step->defs;
    }
    bool is_named = step->operands.effect <= EFFECT_ORDERED || step->flow == FLOW_BRANCH ||
                    step->flow == FLOW_SWITCH || rv_opcode(step->item->word) == RV_AUIPC;
    // The linker may rewrite a relocated instruction on the assumption that it has not changed.
    bool is_relocated = step->item->ref && step->item->ref->deferred && step->flow == FLOW_NEXT;
    return is_named && !is_relocated ? 0 : step->uses | step->defs;
}

static void link_step(struct builder *builder, uint32_t index)
{
    const struct step *step = &builder->routine->steps[index];
    uint32_t word = step->item->word;
    uint32_t *fields = builder->webs.of_step[index];
    regset hidden = hidden_registers(step) | POINTER_REGS | REG(RV_RA);
    pin(builder, step->live_in & (hidden | step->guarded));
    for (enum field field = FIELD_RS1; field <= FIELD_RS2; field++) {
        fields[field] =
            has_field(step->operands, field) ? builder->current[field_get(word, field)] : 0;
    }
    FOR_EACH_REG(reg, step->defs | (step->callee ? step->callee->clobbers : 0))
    {
        builder->current[reg] = (hidden | step->restores) & REG(reg) ? reg : new_node(builder, reg);
    }
    fields[FIELD_RD] = has_field(step->operands, FIELD_RD) ? builder->current[rv_rd(word)] : 0;
    struct successors next = successors_of(builder->routine, index);
    for (uint32_t n = 0; n < next.count; n++) {
        const struct step *to = &builder->routine->steps[successor(&next, n)];
        uint32_t node = builder->label_nodes[successor(&next, n)];
        FOR_EACH_REG(reg, to->label ? to->live_in : 0)
        {
            unite(builder, builder->current[reg], node++);
        }
    }
}

static void add_rivals(struct builder *builder, uint32_t a, uint32_t b)
{
    struct webs *webs = &builder->webs;
    uint32_t lower = MIN(a, b);
    if (lower < FIRST_FREE_WEB) {
        webs->allowed[MAX(a, b)] &= ~REG(lower);
    } else if (a != b) {
        g_array_append_vals(builder->rivals, (struct pair[]){{a, b}, {b, a}}, 2);
    }
}

// What a step writes is a rival of all that is live after it, but for a copy of the same value.
static void find_rivals(struct builder *builder, uint32_t index)
{
    const struct step *step = &builder->routine->steps[index];
    uint32_t *fields = builder->webs.of_step[index];
    regset written = step->defs | (step->callee ? step->callee->clobbers | CALLER_SAVED_REGS : 0);
    regset named = fields[FIELD_RD] ? REG(rv_rd(step->item->word)) : 0;
    FOR_EACH_REG(reg, written)
    {
        builder->current[reg] = named & REG(reg) ? fields[FIELD_RD] : reg;
    }
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        fields[field] = builder->numbers[fields[field]];
    }
    FOR_EACH_REG(reg, written ? step->live_out & ~written : 0)
    {
        uint32_t web = builder->numbers[builder->current[reg]];
        builder->webs.allowed[web] &= ~(written & ~named);
        if (named && reg != move_source(step->item)) {
            add_rivals(builder, fields[FIELD_RD], web);
        }
    }
}

static void walk(struct builder *builder, void (*visit)(struct builder *, uint32_t))
{
    for (uint32_t i = 0; i < builder->routine->count; i++) {
        if (builder->routine->steps[i].label) {
            enter_label(builder, i);
        }
        if (builder->routine->steps[i].reached) {
            visit(builder, i);
        }
    }
}

static void number_webs(struct builder *builder, regset usable)
{
    struct webs *webs = &builder->webs;
    builder->numbers = g_new(uint32_t, builder->parents->len);
    webs->reg = g_new(uint8_t, builder->parents->len);
    webs->allowed = g_new(regset, builder->parents->len);
    for (uint32_t node = 0; node < builder->parents->len; node++) {
        uint32_t root = find(builder, node);
        builder->numbers[node] = root == node ? webs->count++ : builder->numbers[root];
        if (root == node) {
            webs->reg[webs->count - 1] = g_array_index(builder->regs, uint8_t, node);
            webs->allowed[webs->count - 1] = node < FIRST_FREE_WEB ? 0 : usable;
        }
    }
}

static struct lists lists_new(uint32_t count, const GArray *pairs)
{
    struct lists lists = {g_new0(uint32_t, count + 2), g_new(uint32_t, pairs->len + 1)};
    const struct pair *pair = (const struct pair *)pairs->data;
    for (uint32_t i = 0; i < pairs->len; i++) {
        lists.start[pair[i].web + 2]++;
    }
    for (uint32_t w = 2; w < count + 2; w++) {
        lists.start[w] += lists.start[w - 1];
    }
    for (uint32_t i = 0; i < pairs->len; i++) {
        lists.items[lists.start[pair[i].web + 1]++] = pair[i].item;
    }
    return lists;
}

static struct lists list_steps(const struct webs *webs, uint32_t step_count)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(struct pair));
    for (uint32_t i = 0; i < step_count; i++) {
        const uint32_t *fields = webs->of_step[i];
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            uint32_t web = fields[field];
            if (web >= FIRST_FREE_WEB &&
                (field == 0 || (web != fields[0] && web != fields[field - 1]))) {
                g_array_append_vals(pairs, &(struct pair){web, i}, 1);
            }
        }
    }
    return lists_new(webs->count, pairs);
}

struct webs webs_new(const struct analysis *analysis, const struct routine *routine)
{
    g_autoptr(GArray) parents = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) regs = g_array_new(false, false, sizeof(uint8_t));
    g_autoptr(GArray) rivals = g_array_new(false, false, sizeof(struct pair));
    g_autofree uint32_t *label_nodes = g_new0(uint32_t, routine->count + 1);
    struct builder builder = {.routine = routine,
                              .parents = parents,
                              .regs = regs,
                              .label_nodes = label_nodes,
                              .rivals = rivals};
    builder.webs.of_step = g_malloc0_n(routine->count, sizeof *builder.webs.of_step);
    for (unsigned reg = 0; reg < FIRST_FREE_WEB; reg++) {
        new_node(&builder, reg);
    }
    for (uint32_t i = 0; i < routine->count; i++) {
        label_nodes[i] = parents->len;
        FOR_EACH_REG(reg, routine->steps[i].label ? routine->steps[i].live_in : 0)
        {
            new_node(&builder, reg);
        }
    }
    enter_label(&builder, 0);
    pin(&builder, routine->steps[0].live_in);
    walk(&builder, link_step);
    number_webs(&builder, analysis->usable);
    walk(&builder, find_rivals);
    builder.webs.rivals = lists_new(builder.webs.count, rivals);
    builder.webs.steps = list_steps(&builder.webs, routine->count);
    g_free(builder.numbers);
    return builder.webs;
}

void webs_free(struct webs *webs)
{
    g_free(webs->of_step);
    g_free(webs->reg);
    g_free(webs->allowed);
    g_free(webs->rivals.start);
    g_free(webs->rivals.items);
    g_free(webs->steps.start);
    g_free(webs->steps.items);
}
