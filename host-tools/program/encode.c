// Writes a program's bytes. Whatever changes between 16 and 32 bits goes through the engine, in
// as few jobs as its limit allows.
#include "program/layout.h"
#include "rvc/usage.h"

#include <string.h>

#define LARGEST_JOB 16384U
#define SHORT_NOP 0x0001

struct encoder {
    const struct program *program;
    struct engine *engine;
    struct error *error;
    struct rvc_job job;
    uint32_t room;
    uint32_t *code;
    uint8_t **outputs; // where each result goes
};

static void put(uint8_t *out, uint32_t instruction, unsigned size)
{
    if (size == 2)
        memcpy(out, &instruction, 2);
    else
        memcpy(out, &instruction, 4);
}

static bool flush(struct encoder *encoder)
{
    struct rvc_job *job = &encoder->job;
    enum rvc_status status = RVC_OK;
    if (job->count > 0 &&
        !encoder->engine->translate(encoder->engine, job, &status, encoder->error))
        return false;
    if (status != RVC_OK)
        return fail(encoder->error, "%s", rvc_status_text(status));
    unsigned size = program_unit(encoder->program);
    for (uint32_t i = 0; i < job->count; i++) {
        if (rv_is_wide(job->result[i]) != (size == 4))
            return fail(encoder->error, "the engine and the host disagree about %08x",
                        encoder->code[i]);
        put(encoder->outputs[i], job->result[i], size);
    }
    job->count = job->ref_count = 0;
    return true;
}

// Every result of a job has the same size, so a jump's target is easily put in the job's terms.
static bool submit(struct encoder *encoder, const struct item *item, uint32_t instruction,
                   uint8_t *out)
{
    struct rvc_job *job = &encoder->job;
    if (item->ref && item->ref->kind <= REF_JUMP) {
        job->refs[job->ref_count++] = (struct rvc_ref){
            .at = job->count,
            .base = job->count,
            .target = 2 * (int32_t)job->count + item_immediate(encoder->program, item),
            .kind = item->ref->kind == REF_JUMP ? RVC_REF_JUMP : RVC_REF_BRANCH,
            .fixed = true,
        };
    }
    encoder->outputs[job->count] = out;
    encoder->code[job->count++] = instruction;
    return job->count < encoder->room || flush(encoder);
}

static uint32_t with_immediate(uint32_t word, int32_t value)
{
    switch (rv_opcode(word)) {
    case RV_BRANCH:
        return rv_with_imm_b(word, value);
    case RV_JAL:
        return rv_with_imm_j(word, value);
    case RV_LUI:
    case RV_AUIPC:
        return rv_with_imm_u(word, value);
    default:
        return rv_is_store(word) ? rv_with_imm_s(word, value) : rv_with_imm_i(word, value);
    }
}

static void put_long_form(const struct program *program, const struct item *item, uint8_t *out)
{
    const struct ref *ref = item->ref;
    uint32_t first, second, rd = rv_rd(item->word);
    int32_t value = ref->deferred ? 0 : item_immediate(program, item);
    if (ref->kind == REF_BRANCH) {
        first = rv_with_imm_b(item->word ^ rv_encode(0, 1, 0, 0, 0, 0), 8);
        second = rv_with_imm_j(RV_JAL, (int32_t)((uint32_t)value - 4));
    } else if (ref->kind == REF_JUMP) {
        unsigned base = ref->scratch != RV_ZERO ? ref->scratch : rd;
        first = rv_with_imm_u(rv_encode(RV_AUIPC, 0, 0, base, 0, 0), rv_high_part(value));
        second = rv_with_imm_i(rv_encode(RV_JALR, 0, 0, rd, base, 0), value);
    } else {
        value = (int32_t)place_address(ref->target);
        first = rv_with_imm_u(rv_encode(RV_LUI, 0, 0, rd, 0, 0), rv_high_part(value));
        second = rv_with_imm_i(
            rv_encode(rv_opcode(item->word), rv_funct3(item->word), 0, rd, rd, 0), value);
    }
    put(out, first, 4);
    put(out + 4, second, 4);
}

static bool out_of_reach(const struct item *item, struct error *error)
{
    const struct function *function = item->function;
    return fail(error,
                "%s: an instruction in %s (0x%x) cannot reach its target once the code moves",
                function->area->name, function->name ? function->name : "it",
                item->origin == NO_ORIGIN ? item->address : item->origin);
}

static bool encode_instruction(struct encoder *encoder, const struct item *item, uint8_t *out)
{
    const struct program *program = encoder->program;
    const struct ref *ref = item->ref;
    bool aimed = ref && !ref->deferred && ref->kind != REF_OPAQUE;
    if (aimed && (!item_reaches(program, item) ||
                  (ref->kind <= REF_JUMP && item_immediate(program, item) % 2 != 0)))
        return out_of_reach(item, encoder->error);
    if (ref && item->size == 8) {
        put_long_form(program, item, out);
        return true;
    }
    uint32_t word = aimed ? with_immediate(item->word, item_immediate(program, item)) : item->word;
    if (item->old_size == 2 && !(item->flags & ITEM_CHANGED)) {
        uint16_t half;
        memcpy(&half, item->function->area->bytes + (item->origin - item->function->area->origin),
               sizeof half);
        if (!aimed && item->size == 4)
            return ref ? (put(out, word, 4), true) : submit(encoder, item, half, out);
        if (item->size == 2 && word == item->word) {
            put(out, half, 2);
            return true;
        }
    }
    if (item->size == 2)
        return submit(encoder, item, word, out);
    put(out, word, 4);
    return true;
}

static void put_nops(uint8_t *out, uint32_t size, unsigned unit)
{
    uint32_t at = size % unit;
    if ((size - at) % 4 != 0) {
        put(out + at, SHORT_NOP, 2);
        at += 2;
    }
    for (; at < size; at += 4)
        put(out + at, RV_NOP, 4);
}

static bool keeps_bytes(const struct program *program, const struct item *padding)
{
    return padding->align->size == padding->align->old_size && !(program->mode & RVC_EXPAND);
}

static bool encode_area(struct encoder *encoder, const struct area *area, uint8_t *contents)
{
    for (unsigned i = 0; i < area->functions->len; i++) {
        for (const struct item *item = area_function(area, i)->first; item; item = item->next) {
            uint8_t *out = contents + (item->address - area->address);
            if (item->kind == ITEM_INSTRUCTION) {
                if (!encode_instruction(encoder, item, out))
                    return false;
            } else if (item->kind == ITEM_DATA || keeps_bytes(encoder->program, item)) {
                memcpy(out, area->bytes + (item->origin - area->origin), item_size(item));
            } else if (item->word != NEVER_RUNS || area->relaxable) {
                put_nops(out, item->align->size, program_unit(encoder->program));
            }
        }
    }
    return true;
}

bool program_encode(struct program *program, struct engine *engine, uint8_t *const *contents,
                    struct error *error)
{
    uint32_t room = MIN(engine->word_limit, LARGEST_JOB);
    g_autofree uint32_t *code = g_new(uint32_t, room);
    g_autofree uint32_t *result = g_new(uint32_t, room);
    g_autofree uint8_t *pins = g_new0(uint8_t, room);
    g_autofree uint8_t **outputs = g_new(uint8_t *, room);
    g_autofree struct rvc_ref *refs = g_new(struct rvc_ref, room);
    g_autofree struct rvc_map_block *blocks = g_new(struct rvc_map_block, RVC_MAP_BLOCKS(room));
    struct encoder encoder = {
        .program = program,
        .engine = engine,
        .error = error,
        .job = {.mode = program->mode,
                .code = code,
                .pins = pins,
                .refs = refs,
                .result = result,
                .map.blocks = blocks},
        .room = room,
        .code = code,
        .outputs = outputs,
    };
    for (unsigned i = 0; i < program->areas->len; i++)
        if (program_area(program, i)->has_code &&
            !encode_area(&encoder, program_area(program, i), contents[i]))
            return false;
    return flush(&encoder);
}
