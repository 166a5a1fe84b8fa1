// What the host and the lab's grader say to each other. Little-endian words, as for the loader.
#ifndef LAB_WIRE_H
#define LAB_WIRE_H

#include "lab/problems.h"
#include "loader/wire.h"

#include <stdbool.h>

// A submission has this much of the arena. Its heap, its stack and the inputs take the free part:
// all that follows its data, or else the gap between its code and its data. QEMU slows down a page
// that holds code, so the host lays the image out to keep the stack off those.
static inline uint32_t lab_memory_size(uint32_t arena_size)
{
    return arena_size > LARGE_ARENA ? 0x10000 : 0x2000;
}

#define LAB_LEAST_FREE 2560U

static inline bool lab_gap_serves(uint32_t code_end, uint32_t data_start)
{
    return data_start - code_end >= LAB_LEAST_FREE + 16; // to align its start
}

// If there is a submission, the loader's part follows this.
struct lab_request {
    uint32_t tests;
    uint32_t has_submission;
    uint32_t entries[PROBLEM_COUNT]; // 0 for one that is missing
    uint32_t comparator;             // asm_cmp, likewise
};

// From then on the target speaks: a struct lab_event, and then `size` bytes.
enum lab_event_kind {
    LAB_FINDING,     // struct finding
    LAB_FAILED_CASE, // struct lab_outcome, and the array or string that the function left
    LAB_MARKS,       // struct marks: the problem is done
    LAB_RESEND       // the submission has damaged itself: send its bytes again
};

struct lab_event {
    uint8_t kind;
    uint8_t problem;
    uint16_t size;
};

struct lab_outcome {
    uint32_t index;
    uint32_t has_returned;
    uint32_t result;
    uint32_t is_readable; // the result, if it is to be a string
};

#endif
