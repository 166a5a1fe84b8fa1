// The address map as debug data needs it: where a range of old code went, in as few pieces as can
// be.
#ifndef DEBUG_MOVES_H
#define DEBUG_MOVES_H

#include "debug/remap/job.h"

// Beside enum span_flag: a pass changed or inserted an instruction somewhere in the function.
#define MOVE_EDITED (1U << 31)
#define MOVE_FUNCTION_FLAGS (MOVE_EDITED | SPAN_NEW_REGISTERS | SPAN_NEW_FRAME)

// One old instruction, or one stretch of data, that is still there.
struct move {
    uint32_t old_start, old_end;
    uint32_t gap_start, gap_end; // the same, with the deleted code that a changed one stands for
    uint32_t new_start, new_size;
    uint32_t new_end; // past any instructions that were inserted after it
    uint32_t run;     // how many of the next moves still follow it
    uint32_t flags;
};

// Old code that stayed together and in order, though some of it may be gone.
// MOVE_FUNCTION_FLAGS are the same for all its moves.
struct piece {
    uint32_t old_start, old_end;
    uint32_t new_start, new_end;
    const struct move *first, *last;
};

void moves_open(struct job *job);
void moves_close(struct job *job);

// False if every byte of code and data is where it was, and does what it did.
bool moves_any(const struct job *job);

// Replaces the contents of `pieces` with what is left of a range, in order of new address.
void moves_find(struct job *job, struct point start, uint32_t end, GArray *pieces);

// Joins pieces that touch. Only their new addresses mean anything afterwards.
void pieces_join(GArray *pieces);

static inline GArray *pieces_new(void)
{
    return g_array_new(false, false, sizeof(struct piece));
}

static inline struct piece *piece_at(const GArray *pieces, unsigned index)
{
    return &g_array_index(pieces, struct piece, index);
}

// The first move that ends after an address, or `end`.
const struct move *moves_search(const struct move *first, const struct move *end, uint32_t address);

// Where an address went that lies in a move; one before it gives the move's start.
uint32_t move_address(const struct move *move, uint32_t old_address);

// The same for a piece; an address after it gives its end.
uint32_t piece_address(const struct piece *piece, uint32_t old_address);

// The move that holds an address, or else the next one in the same function, or NULL.
const struct move *moves_at(struct job *job, struct point old);

// Where a label went. It is discarded with its function.
struct point moves_label(struct job *job, struct point old);

// Where the call that returned to an address returns now. It is discarded with the call.
struct point moves_return(struct job *job, struct point old);

#endif
