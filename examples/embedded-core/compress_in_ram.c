// The core inside another program: compresses a routine, with no heap.
#include <halfword/scan.h>
#include <stdio.h>

#define COUNT 4

// 1: addi a0, a0, 1;  addi a1, a1, -1;  bnez a1, 1b;  ret
static const uint32_t code[COUNT] = {0x00150513, 0xfff58593, 0xfe059ce3, 0x00008067};

static uint32_t result[COUNT];
static uint8_t pins[COUNT], alignments[COUNT];
static struct rvc_ref refs[COUNT];
static struct rvc_trail trails[COUNT];
static struct rvc_map_block blocks[RVC_MAP_BLOCKS(COUNT)];

int main(void)
{
    struct rvc_scan scan = {.job = {.mode = RVC_FULL,
                                    .count = COUNT,
                                    .code = code,
                                    .refs = refs,
                                    .result = result,
                                    .map.blocks = blocks},
                            .ref_room = COUNT,
                            .pins = pins,
                            .alignments = alignments,
                            .trails = trails};
    enum rvc_status status = rvc_scan(&scan);
    while (status == RVC_OK) {
        status = rvc_translate(&scan.job);
        if (status == RVC_OK && !rvc_review(&scan, &status))
            break;
    }
    if (status != RVC_OK) {
        printf("instruction %u: %s\n", (unsigned)scan.job.fault_at, rvc_status_text(status));
        return 1;
    }
    for (unsigned i = 0; i < COUNT; i++)
        printf("%0*x\n", rvc_map_is_wide(&scan.job.map, i) ? 8 : 4, (unsigned)result[i]);
    return 0;
}
