// Counts the instructions that the core retires on QEMU virt.
// It is linked with the firmware's own objects, in place of the monitor.
#include "bsp/arena.h"
#include "bsp/csr.h"
#include "bsp/serial.h"
#include "rvc/scan.h"

#include <stdlib.h>

// QEMU loads these past the arena: a count, then the words.
#define INPUT ((const uint32_t *)arena_end)

static void report(uint32_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        while (!serial_try_put((uint8_t)(value >> shift))) {
        }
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
    for (;;)
        serial_idle();
}
