// .eh_frame, .eh_frame_hdr and .gcc_except_table
#ifndef DEBUG_EH_FRAME_H
#define DEBUG_EH_FRAME_H

#include "debug/frames/unwind.h"
#include "debug/remap/moves.h"
#include "debug/remap/splice.h"

// All of a function that the program may unwind through, as one piece. False if it is gone, and
// also, giving the job up, if a pass has changed more than the tables can follow.
bool unwound_piece(struct job *job, struct point start, uint32_t size, struct piece *whole);

void eh_frame_update(struct splices *splices, const struct frame_table *table);
void search_table_update(struct splices *splices, const struct search_table *table);
void site_table_update(struct splices *splices, const struct site_table *table);

#endif
