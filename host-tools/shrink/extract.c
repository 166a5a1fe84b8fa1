#include "shrink/outline.h"
#include "shrink/passes.h"

struct function *make_body(struct outliner *outliner, const struct plan *plan, uint32_t site)
{
    struct program *program = outliner->zone->analysis->program;
    struct text *text = &outliner->text;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(int32_t));
    struct function *body = zone_add(outliner->zone, plan->gap->host, "outlined", RV_NOP, nullptr);
    uint8_t distances[LONGEST_RUN];
    pattern_match(&outliner->patterns, plan->pattern, site, distances);
    for (uint32_t i = plan->pattern->length; i-- > 0;) {
        uint32_t index = site - distances[i];
        for (uint32_t n = 0, base = items->len; n < text_length(text, index); n++) {
            const struct item *item = text_item(text, index, n);
            int32_t target =
                text_target(text, index, n) < 0 ? -1 : (int32_t)base + text_target(text, index, n);
            g_array_append_val(targets, target);
            g_ptr_array_add(items, item_insert_after(program, body->last, item->word,
                                                     ref_copy(program, item->ref)));
        }
        text_shift(text, plan->gap->index, (int32_t)text_size(text, index));
    }
    item_remove(body->first, nullptr);
    if (text->steps[site].flow == FLOW_NEXT) {
        g_ptr_array_add(items,
                        item_insert_after(program, body->last, make_jr(plan->link), nullptr));
        text_shift(text, plan->gap->index, 2);
    } else if (text->steps[site].flow == FLOW_CALL) {
        body->last->word = field_set(body->last->word, FIELD_RD, RV_ZERO);
        if (body->last->ref) {
            body->last->ref->scratch = RV_ZERO;
        }
    }
    for (unsigned i = 0; i < targets->len; i++) {
        struct item *item = g_ptr_array_index(items, i);
        if (g_array_index(targets, int32_t, i) >= 0) {
            item->ref = ref_new(program, item->ref->kind,
                                g_ptr_array_index(items, g_array_index(targets, int32_t, i)));
        }
    }
    return body;
}

void replace_run(struct outliner *outliner, const struct site *site, unsigned link,
                 struct function *body, unsigned call_size)
{
    struct text *text = &outliner->text;
    struct step *anchor = &text->steps[site->index];
    struct item *last = anchor->item;
    struct function *function = last->function;
    uint32_t start = site->index - run_reach(site->run);
    // The call takes the line of the run's own call, or else that of its first instruction.
    bool keeps_last = anchor->flow == FLOW_CALL;
    for (uint32_t i = start; i < site->index; i++) {
        keeps_last |= text->steps[i].item && !(site->run >> (site->index - i) & 1);
    }
    struct item *call = keeps_last || !text->steps[start].item ? last : text->steps[start].item;
    regset read = 0;
    int32_t size = 0;
    for (uint32_t i = start; i <= site->index; i++) {
        struct step *step = &text->steps[i];
        outliner->patterns.edited[i] = true;
        if (site->run >> (site->index - i) & 1) {
            function->flags |= step_shapes_frame(step) ? FUNCTION_NEW_FRAME : 0;
            read |= step->uses;
            size += (int32_t)text_size(text, i);
            for (uint32_t n = 0; n < text_length(text, i); n++) {
                if (text_item(text, i, n) != call) {
                    item_remove(text_item(text, i, n), nullptr);
                }
            }
            step->item = nullptr;
            text->regions[i].count = 0;
        } else if (step->item) {
            step->live_out |= read;
            function->flags |= FUNCTION_NEW_REGISTERS; // some value arrives later than it did
        }
    }
    anchor->item = call;
    item_set(call, make_jal(link),
             ref_new(outliner->zone->analysis->program, REF_JUMP, body->first));
    call->size = call_size;
    anchor->flow = link ? FLOW_CALL : FLOW_TAIL;
    anchor->uses = anchor->restores = 0;
    outliner->patterns.shapes[site->index] = UINT32_MAX;
    item_set_heat(body->last, item_heat(body->last) + anchor->heat);
    text_shift(&outliner->text, site->index, (int32_t)call_size - size);
}
