// Loads 64-bit constants, of which software floating point has many, through a shared function:
// `lui t, hi(X); lw a, lo(X)(t); lw b, lo(X+4)(t)` becomes `li b, X - pool; jal load_from_pool`.
#include "shrink/passes.h"
#include "shrink/sinking.h"

constexpr int LOADER_SIZE = 16;
constexpr int ADDED_INSTRUCTIONS = 5;
constexpr uint32_t POOL_SIZE = 4096;

struct site {
    struct item *upper, *earlier, *later;
    struct place source;
    unsigned low, high; // registers
    float gain;
};

static bool loads_by_reference(const struct step *step)
{
    const struct item *item = step->item;
    return item->kind == ITEM_INSTRUCTION && item->ref && item->ref->kind == REF_LOW &&
           rv_opcode(item->word) == RV_LOAD && rv_funct3(item->word) == RV_WORD &&
           step->defs & REG_RANGE(RV_A0, RV_A5);
}

// The lui whose result only the two loads read, or nullptr.
static struct item *sole_upper(const struct step *earlier, const struct step *later)
{
    unsigned base = rv_rs1(later->item->word);
    for (const struct step *step = earlier + 1; step < later; step++) {
        if ((step->uses | step->defs) & REG(base)) {
            return nullptr;
        }
    }
    const struct step *source =
        later->live_out & ~later->defs & REG(base) ? nullptr : unread_source(earlier, base);
    return source && source->item->ref && source->item->ref->kind == REF_HIGH ? source->item
                                                                              : nullptr;
}

static struct site find_site(const struct step *later)
{
    bool is_possible = loads_by_reference(later) && !(later->live_out & REG(RV_RA));
    FOR_EACH_DISTANCE(distance, is_possible ? sinkable_steps(later, 1, false) : 0)
    {
        const struct step *earlier = later - distance;
        if (!loads_by_reference(earlier) || earlier->defs & (later->defs | later->uses) ||
            earlier->uses != later->uses) {
            continue;
        }
        const struct item *low = earlier->item;
        const struct item *high = later->item;
        struct item *upper = sole_upper(earlier, later);
        const struct item *data = place_item(low->ref->target);
        if (upper && data && data->kind == ITEM_DATA && data == place_item(high->ref->target) &&
            low->ref->target.offset + 4 == high->ref->target.offset &&
            upper->ref->target.item == low->ref->target.item &&
            upper->ref->target.offset == low->ref->target.offset) {
            float gain =
                (float)(upper->size + 1) - ADDED_INSTRUCTIONS * instruction_price(later->heat);
            return (struct site){upper,
                                 earlier->item,
                                 later->item,
                                 low->ref->target,
                                 rv_rd(low->word),
                                 rv_rd(high->word),
                                 gain};
        }
    }
    return (struct site){};
}

static uint64_t sort_key(const struct site *site)
{
    return (uint64_t)(site->low << 5 | site->high) << 32 | place_address(site->source);
}

static int by_source(const void *one, const void *other)
{
    return (sort_key(one) > sort_key(other)) - (sort_key(one) < sort_key(other));
}

static struct item *make_loader(struct zone *zone, struct function *host, const struct site *site,
                                struct place pool)
{
    struct program *program = zone->analysis->program;
    struct ref *upper = ref_copy(program, &(struct ref){.kind = REF_HIGH, .target = pool});
    struct ref *lower = ref_copy(program, &(struct ref){.kind = REF_LOW, .target = pool});
    struct function *loader =
        zone_add(zone, host, "constant", rv_encode(RV_LUI, 0, 0, site->low, 0, 0), upper);
    item_insert_after(program, loader->last, make_addi(site->low, site->low, 0), lower);
    const uint32_t rest[] = {
        rv_encode(RV_OP, RV_ADD, RV_BASE, site->high, site->high, site->low),
        rv_encode(RV_LOAD, RV_WORD, 0, site->low, site->high, 0),
        rv_with_imm_i(rv_encode(RV_LOAD, RV_WORD, 0, site->high, site->high, 0), 4),
        make_jr(RV_RA),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++) {
        item_insert_after(program, loader->last, rest[i], nullptr);
    }
    return loader->first;
}

static void share_pool(struct zone *zone, const struct site *sites, unsigned count)
{
    struct program *program = zone->analysis->program;
    struct function *host = nullptr;
    float gain = -LOADER_SIZE;
    for (const struct site *site = sites; site < sites + count; site++) {
        gain += site->gain;
        host = can_host(site->later->function) ? site->later->function : host;
    }
    if (gain <= 0 || !host) {
        return;
    }
    struct place pool = sites[0].source;
    pool.offset += (sites[count - 1].source.offset - pool.offset) / 2;
    struct item *loader = make_loader(zone, host, sites, pool);
    for (const struct site *site = sites; site < sites + count; site++) {
        site->later->function->flags |= FUNCTION_NEW_REGISTERS;
        item_remove(site->upper, nullptr);
        item_remove(site->earlier, nullptr);
        item_set(site->later,
                 make_addi(site->high, RV_ZERO, (int32_t)(site->source.offset - pool.offset)),
                 nullptr);
        item_insert_after(program, site->later, make_jal(RV_RA),
                          ref_new(program, REF_JUMP, loader));
    }
}

void share_constants(struct zone *zone)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct site));
    for (unsigned i = 0; i < zone->functions->len; i++) {
        const struct routine *routine = editable_routine(zone_function(zone, i));
        for (uint32_t k = 0; routine && k < routine->count; k++) {
            struct site site = find_site(&routine->steps[k]);
            g_array_append_vals(found, &site, site.gain > 0);
        }
    }
    g_array_sort(found, by_source);
    const struct site *sites = (const struct site *)found->data;
    for (unsigned start = 0, end = 0; start < found->len; start = end) {
        while (end < found->len &&
               place_item(sites[end].source) == place_item(sites[start].source) &&
               sort_key(&sites[end]) - sort_key(&sites[start]) < POOL_SIZE - 4) {
            end++;
        }
        share_pool(zone, sites + start, end - start);
    }
}
