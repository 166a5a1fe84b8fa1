#include "debug/dwarf/expression.h"

#include "debug/remap/moves.h"
#include "rvc/isa.h"

#include <dwarf.h>

// False for an unknown operation.
static bool skip_operands(struct cursor *cursor, unsigned operation)
{
    switch (operation) {
    case DW_OP_deref:
    case DW_OP_dup ... DW_OP_over:
    case DW_OP_swap ... DW_OP_plus:
    case DW_OP_shl ... DW_OP_xor:
    case DW_OP_eq ... DW_OP_ne:
    case DW_OP_lit0 ... DW_OP_lit31:
    case DW_OP_nop:
    case DW_OP_push_object_address:
    case DW_OP_form_tls_address:
    case DW_OP_stack_value:
    case DW_OP_GNU_push_tls_address:
    case DW_OP_GNU_uninit:
        return true;
    case DW_OP_const1u ... DW_OP_const8s:
        return skip(cursor, 1U << (operation - DW_OP_const1u) / 2);
    case DW_OP_pick:
    case DW_OP_deref_size:
        return skip(cursor, 1);
    case DW_OP_bra:
    case DW_OP_skip:
    case DW_OP_call2:
        return skip(cursor, 2);
    case DW_OP_addr:
    case DW_OP_call4:
    case DW_OP_call_ref:
    case DW_OP_GNU_variable_value:
    case DW_OP_GNU_parameter_ref:
        return skip(cursor, 4);
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
        skip(cursor, 4);
        take_uleb(cursor);
        return true;
    case DW_OP_bit_piece:
        take_uleb(cursor);
        [[fallthrough]];
    case DW_OP_constu:
    case DW_OP_consts:
    case DW_OP_plus_uconst:
    case DW_OP_piece:
    case DW_OP_addrx:
    case DW_OP_constx:
    case DW_OP_convert:
    case DW_OP_reinterpret:
    case DW_OP_GNU_convert:
    case DW_OP_GNU_reinterpret:
        take_uleb(cursor);
        return true;
    case DW_OP_implicit_value:
    case DW_OP_entry_value: // no pass changes how arguments are passed
    case DW_OP_GNU_entry_value:
        return skip(cursor, take_uleb(cursor));
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        take_uleb(cursor);
        return skip(cursor, take(cursor, 1));
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        skip(cursor, 1);
        take_uleb(cursor);
        return true;
    default:
        return false;
    }
}

// The register that an operation reads, with the frame counting as sp; or -1, taking no operands.
static int take_register(struct cursor *cursor, unsigned operation)
{
    switch (operation) {
    case DW_OP_reg0 ... DW_OP_reg31:
        return (int)operation - DW_OP_reg0;
    case DW_OP_breg0 ... DW_OP_breg31:
        take_sleb(cursor);
        return (int)operation - DW_OP_breg0;
    case DW_OP_regx:
        return take_uleb(cursor) & INT32_MAX;
    case DW_OP_bregx:
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        int number = take_uleb(cursor) & INT32_MAX;
        take_uleb(cursor);
        return number;
    case DW_OP_fbreg:
        take_sleb(cursor);
        return RV_SP;
    case DW_OP_call_frame_cfa:
        return RV_SP;
    default:
        return -1;
    }
}

bool expression_holds(const struct source *source, struct cursor expression, uint32_t flags)
{
    while (cursor_has_more(&expression)) {
        unsigned operation = take(&expression, 1);
        int number = take_register(&expression, operation);
        // Calls to shared code overwrite ra and t0 where the program no longer needs them.
        bool is_link = number == RV_RA || number == RV_T0;
        if (number < 0 ? !skip_operands(&expression, operation)
                       : flags & SPAN_NEW_REGISTERS || (flags & MOVE_EDITED && is_link)) {
            return false;
        }
        if (operation == DW_OP_addr && !expression.failed) {
            struct point old = source_point(source, expression.at - 4);
            if (old.section && !moves_label(source->job, old).section) {
                return false;
            }
        }
    }
    return !expression.failed;
}

void put_expression(struct writer *out, const struct source *source, struct cursor expression)
{
    uint32_t copied = expression.at;
    while (cursor_has_more(&expression)) {
        unsigned operation = take(&expression, 1);
        if (take_register(&expression, operation) < 0 && skip_operands(&expression, operation) &&
            operation == DW_OP_addr) {
            put_copy(out, source, copied, expression.at - 4);
            put_moved(out, source, expression.at - 4);
            copied = expression.at;
        }
    }
    put_copy(out, source, copied, expression.end);
}
