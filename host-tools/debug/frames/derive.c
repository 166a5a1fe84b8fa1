#include "debug/frames/derive.h"

#include "debug/frames/old_frames.h"
#include "debug/frames/replay.h"
#include "rvc/isa.h"

#include <dwarf.h>

#define DATA_FACTOR (-4)

// Where the caller's value of a register is.
struct rule {
    enum : uint8_t {
        RULE_SAME,
        RULE_STACK,
        RULE_REGISTER,
        RULE_LOST,
    } kind;
    int32_t number;
};

// An FDE being written.
struct description {
    struct deriver *deriver;
    struct point start, location;
    uint32_t end;
    bool begun;
    uint32_t record; // its offset
    unsigned link;
    unsigned cfa_register;
    int32_t cfa_offset;
    struct rule rules[MACHINE_REGISTERS];
};

struct deriver deriver_open(struct writer *out)
{
    return (struct deriver){out, g_new0(struct flow *, out->job->before->section_count), {}};
}

void deriver_close(struct deriver *deriver)
{
    for (uint32_t i = 0; i < deriver->out->job->before->section_count; i++) {
        g_clear_pointer(&deriver->flows[i], flow_free);
    }
    g_free((void *)deriver->flows);
}

static struct flow *flow_of(struct deriver *deriver, uint32_t section)
{
    if (!deriver->flows[section]) {
        deriver->flows[section] = flow_new(deriver->out->job, section);
    }
    return deriver->flows[section];
}

static uint32_t cie_for(struct deriver *deriver, unsigned link)
{
    struct writer *out = deriver->out;
    if (!deriver->cies[link]) {
        uint32_t start = begin_unit(out);
        deriver->cies[link] = start + 1;
        put(out, DW_CIE_ID_32, 4);
        put(out, 1, 1); // version
        put(out, 0, 1); // no augmentation
        put_uleb(out, 1);
        put_sleb(out, DATA_FACTOR);
        put(out, link, 1);
        put(out, DW_CFA_def_cfa, 1);
        put_uleb(out, RV_SP);
        put_uleb(out, 0);
        end_record(out, start);
    }
    return deriver->cies[link] - 1;
}

static void begin(struct description *fde, unsigned link)
{
    struct writer *out = fde->deriver->out;
    uint32_t cie = cie_for(fde->deriver, link);
    fde->begun = true;
    fde->link = link;
    fde->record = begin_unit(out);
    put_point(out, (struct point){out->section, cie});
    put_point(out, fde->start);
    put_distance(out, fde->start, fde->end);
}

static struct writer *operation(struct description *fde, uint32_t address, unsigned code)
{
    put_advance(fde->deriver->out, &fde->location, address, 1);
    put(fde->deriver->out, code, 1);
    return fde->deriver->out;
}

static bool describe_cfa(struct description *fde, uint32_t address, const struct machine *machine)
{
    unsigned base = machine->registers[RV_SP].kind == VALUE_STACK ? RV_SP : RV_S0;
    int32_t offset = (int32_t)-(uint32_t)machine->registers[base].number;
    if (machine->registers[base].kind != VALUE_STACK || (offset < 0 && offset % DATA_FACTOR)) {
        return false;
    }
    if (base == fde->cfa_register && offset == fde->cfa_offset) {
        return true;
    }
    if (offset < 0) {
        put_uleb(operation(fde, address, DW_CFA_def_cfa_sf), base);
        put_sleb(fde->deriver->out, offset / DATA_FACTOR);
    } else if (base == fde->cfa_register) {
        put_uleb(operation(fde, address, DW_CFA_def_cfa_offset), offset);
    } else {
        put_uleb(operation(fde, address, DW_CFA_def_cfa), base);
        put_uleb(fde->deriver->out, offset);
    }
    fde->cfa_register = base;
    fde->cfa_offset = offset;
    return true;
}

// Shared code overwrites registers on its caller's behalf, so only a return address is ever lost.
static struct rule rule_for(const struct machine *machine, int number)
{
    struct value wanted = {VALUE_ENTRY, number};
    if ((machine->saved & ~machine->reloaded) >> number & 1) {
        return (struct rule){RULE_STACK, machine->slots[number]};
    }
    if (number != (int)machine->link || value_equal(machine->registers[number], wanted)) {
        return (struct rule){RULE_SAME, 0};
    }
    for (int other = 0; other < MACHINE_REGISTERS; other++) {
        if (value_equal(machine->registers[other], wanted)) {
            return (struct rule){RULE_REGISTER, other};
        }
    }
    return (struct rule){RULE_LOST, 0};
}

static void put_rule(struct description *fde, uint32_t address, unsigned number, struct rule rule)
{
    struct writer *out = fde->deriver->out;
    if (rule.kind == RULE_SAME) {
        operation(fde, address, DW_CFA_restore | number);
    } else if (rule.kind == RULE_LOST) {
        put_uleb(operation(fde, address, DW_CFA_undefined), number);
    } else if (rule.kind == RULE_REGISTER) {
        put_uleb(operation(fde, address, DW_CFA_register), number);
        put_uleb(out, rule.number);
    } else if (rule.number <= 0) {
        put_uleb(operation(fde, address, DW_CFA_offset | number), rule.number / DATA_FACTOR);
    } else {
        put_uleb(operation(fde, address, DW_CFA_offset_extended_sf), number);
        put_sleb(out, rule.number / DATA_FACTOR);
    }
}

static bool describe(uint32_t address, const struct machine *machine, void *context)
{
    struct description *fde = context;
    if (!fde->begun) {
        begin(fde, machine->link);
    }
    if (machine->link != fde->link || !describe_cfa(fde, address, machine)) {
        return false;
    }
    for (int i = 0; i < MACHINE_REGISTERS; i++) {
        struct rule rule = rule_for(machine, i);
        if (rule.kind != fde->rules[i].kind || rule.number != fde->rules[i].number) {
            put_rule(fde, address, i, rule);
            fde->rules[i] = rule;
        }
    }
    return true;
}

// Code that was never reached gets no FDE, and needs none.
static bool write_fde(struct deriver *deriver, struct point start, uint32_t end)
{
    struct description fde = {
        .deriver = deriver, .start = start, .location = start, .end = end, .cfa_register = RV_SP};
    if (!flow_visit(flow_of(deriver, start.section), start.address, end, describe, &fde)) {
        writer_truncate(deriver->out, fde.record);
        return false;
    }
    if (fde.begun) {
        end_record(deriver->out, fde.record);
    }
    return true;
}

bool derive_function(struct deriver *deriver, const struct source *source, const struct record *old,
                     uint32_t start, uint32_t end)
{
    g_auto(old_frames_t) frames = {};
    if (!old_frames_read(&frames, source, old) || !spend(source->job, end - start)) {
        return false;
    }
    flow_solve(flow_of(deriver, old->start.section), start, end, old_frames_hint, &frames);
    return write_fde(deriver, (struct point){old->start.section, start}, end);
}

static bool always(uint32_t, void *)
{
    return true;
}

static bool write_undescribed(struct deriver *deriver, uint32_t section, const struct span *first,
                              uint32_t end)
{
    struct job *job = deriver->out->job;
    const struct move *move = moves_at(job, (struct point){section, first->old_address});
    if (first->flags & SPAN_NEW_FUNCTION || !move || !(move->flags & MOVE_EDITED) ||
        g_hash_table_contains(job->described, move)) {
        return true;
    }
    flow_solve(flow_of(deriver, section), first->new_address, end, always, nullptr);
    return write_fde(deriver, (struct point){section, first->new_address}, end);
}

static bool write_added(struct deriver *deriver, uint32_t section, const struct span *first,
                        uint32_t end)
{
    if (!(first->flags & SPAN_NEW_FUNCTION)) {
        return true;
    }
    flow_solve_added(flow_of(deriver, section));
    return write_fde(deriver, (struct point){section, first->new_address}, end);
}

// Returns how many functions `write` failed for.
static unsigned write_each(struct deriver *deriver, typeof(write_added) *write)
{
    const struct address_map *maps = deriver->out->job->map;
    unsigned failures = 0;
    for (uint32_t section = 0; section < maps->section_count; section++) {
        const struct section_map *map = &maps->sections[section];
        for (uint32_t i = 0, first = 0, end = 0; map->spans && i < map->span_count; i++) {
            const struct span *span = &map->spans[i];
            first = span->flags & SPAN_STARTS_FUNCTION ? i : first;
            if (!(span->flags & SPAN_PADDING) || first == i) {
                end = span->new_address + span->new_size;
            }
            if (i + 1 == map->span_count || span[1].flags & SPAN_STARTS_FUNCTION) {
                failures += !write(deriver, section, &map->spans[first], end);
            }
        }
    }
    return failures;
}

unsigned derive_rest(struct deriver *deriver)
{
    write_each(deriver, write_undescribed); // a failure loses nothing that was there
    return write_each(deriver, write_added);
}
