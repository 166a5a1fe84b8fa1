// Counts the instructions that the core retires on QEMU virt.
// It is linked with the firmware's own objects, in place of the monitor.
#include "bsp/arena.h"
#include "bsp/csr.h"
#include "bsp/serial.h"
#include "rvc/scan.h"
#include "rvc/steps.h"

#include <stdlib.h>

// QEMU loads these past the arena: a count, then the words.
#define INPUT ((const uint32_t *)arena_end)

static void report(uint32_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        while (!serial_try_put((uint8_t)(value >> shift))) {
        }
}

// Adds what one call retires to `total`. The second read of minstret counts the first.
#define COUNTED(call)                             \
    do {                                          \
        uint32_t before = csr_read(minstret);     \
        (call);                                   \
        total += csr_read(minstret) - before - 1; \
    } while (0)

// The calls that the monitor makes for a job from the host, which sends back only open jumps.
static uint32_t count_steps(struct rvc_job *job, struct rvc_ref *open)
{
    uint32_t total = 0, open_count = 0;
    struct rvc_map *map = &job->map;
    struct rvc_ref *ref = job->refs, *end = ref + job->ref_count;
    COUNTED(rvc_map_init(map, map->blocks, job->count));
    for (uint32_t i = 0; i < job->count; i++) {
        uint32_t word = job->code[i];
        if (ref == end || ref->at != i) {
            COUNTED(rvc_place(map, i, word, RVC_FULL));
            continue;
        }
        COUNTED(rvc_place_ref(map, ref, word, RVC_UNPINNED, RVC_FULL));
        open[open_count] = *ref;
        open_count += ref++->open;
    }
    COUNTED(rvc_relax(map, open, open_count, RVC_ROUND_STRETCHED));
    COUNTED(rvc_relax(map, open, open_count, RVC_ROUND_FIXED_AHEAD));
    COUNTED(rvc_settle(map));
    for (ref = job->refs; ref != end; ref++) {
        uint32_t word = job->code[ref->at];
        COUNTED(rvc_aim(map, ref, word));
    }
    return total;
}

int main(void)
{
    static struct rvc_scan scan;
    uint32_t count = INPUT[0];
    arena_set_heap(arena_start, arena_end);
    scan.job =
        (struct rvc_job){.count = count,
                         .code = INPUT + 1,
                         .refs = calloc(count, sizeof(struct rvc_ref)),
                         .result = calloc(count, sizeof(uint32_t)),
                         .map.blocks = calloc(RVC_MAP_BLOCKS(count), sizeof(struct rvc_map_block))};
    scan.ref_room = count;
    scan.pins = calloc(count, 1);
    scan.alignments = calloc(count, 1);
    scan.trails = calloc(count, sizeof(struct rvc_trail));

    uint32_t start = csr_read(minstret);
    enum rvc_status status = rvc_scan(&scan);
    uint32_t scanned = csr_read(minstret);
    status |= rvc_translate(&scan.job);
    uint32_t translated = csr_read(minstret);
    report(status);
    report(scanned - start);
    report(translated - scanned);
    report(rvc_map_address(&scan.job.map, count));
    report(count_steps(&scan.job, calloc(scan.job.ref_count, sizeof(struct rvc_ref))));
    for (;;)
        serial_idle();
}
