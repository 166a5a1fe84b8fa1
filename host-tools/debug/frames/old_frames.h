// Which parts of a function had a frame, by its old FDE.
#ifndef DEBUG_OLD_FRAMES_H
#define DEBUG_OLD_FRAMES_H

#include "debug/frames/records.h"

typedef struct old_frames {
    const struct section_map *map;
    GArray *changes; // uint32_t: the old addresses where a frame begins or ends, in turn
} old_frames_t;

// False unless the FDE is that of an ordinary function, entered by a call.
bool old_frames_read(struct old_frames *frames, const struct source *source,
                     const struct record *fde);
void old_frames_free(struct old_frames *frames);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(old_frames_t, old_frames_free)

// A frame_hint.
bool old_frames_hint(uint32_t address, void *frames);

#endif
