// The core's layout against the plainest way of finding the smallest one.
#include "rvc/isa.h"
#include "rvc/rvc.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

constexpr int COUNT = 3000;
constexpr uint32_t MUL = 0x02b50533;
constexpr uint32_t BEQZ = 0x00050063;

static uint32_t code[COUNT], result[COUNT], ref_count;
static struct rvc_ref refs[COUNT];

// Most jumps are within a few instructions of the limit, so that they depend on each other.
static void generate(GRand *random)
{
    ref_count = 0;
    for (int i = 0; i < COUNT; i++) {
        int choice = g_rand_int_range(random, 0, 400);
        bool is_jump = choice < 6;
        int span =
            is_jump ? g_rand_int_range(random, 985, 1026) : g_rand_int_range(random, 119, 130);
        int target = g_rand_boolean(random) ? i + span : i - span;
        code[i] = choice == 399 ? MUL : RV_NOP;
        if (choice >= 20 || target < 0 || target > COUNT)
            continue;
        code[i] = is_jump ? RV_JAL : BEQZ;
        refs[ref_count++] = (struct rvc_ref){
            .at = i, .base = i, .target = target, .kind = is_jump ? RVC_REF_JUMP : RVC_REF_BRANCH};
    }
}

static void lay_out_slowly(int32_t addresses[COUNT + 1])
{
    bool wide[COUNT], grew = true;
    for (int i = 0; i < COUNT; i++)
        wide[i] = code[i] == MUL;
    while (grew) {
        grew = false;
        for (int i = 0; i < COUNT; i++)
            addresses[i + 1] = addresses[i] + (wide[i] ? 4 : 2);
        for (const struct rvc_ref *ref = refs; ref < refs + ref_count; ref++) {
            int32_t distance = addresses[ref->target] - addresses[ref->at];
            int32_t reach = ref->kind == RVC_REF_JUMP ? 2048 : 256;
            if (!wide[ref->at] && (distance < -reach || distance >= reach))
                grew = wide[ref->at] = true;
        }
    }
}

static void the_layout_is_the_smallest_and_every_jump_lands(void **)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned sizes_seen[2] = {};
    for (int round = 0; round < 200; round++) {
        static const uint8_t pins[COUNT];
        struct rvc_map_block blocks[RVC_MAP_BLOCKS(COUNT)];
        int32_t addresses[COUNT + 1] = {};
        generate(random);
        lay_out_slowly(addresses);
        struct rvc_job job = {.count = COUNT,
                              .code = code,
                              .pins = pins,
                              .refs = refs,
                              .ref_count = ref_count,
                              .result = result,
                              .map.blocks = blocks};
        assert_int_equal(rvc_translate(&job), RVC_OK);
        for (uint32_t i = 0; i <= COUNT; i++) {
            assert_int_equal(rvc_map_address(&job.map, i), addresses[i]);
            assert_int_equal(rvc_map_index(&job.map, addresses[i] + 1), i);
        }
        for (const struct rvc_ref *ref = refs; ref < refs + ref_count; ref++) {
            uint32_t word = result[ref->at];
            sizes_seen[rv_is_wide(word)]++;
            word = rv_is_wide(word) ? word : rvc_expand(word, RVC_FULL);
            assert_int_equal(ref->kind == RVC_REF_JUMP ? rv_imm_j(word) : rv_imm_b(word),
                             addresses[ref->target] - addresses[ref->at]);
        }
    }
    assert_true(sizes_seen[0] > 1000 && sizes_seen[1] > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_layout_is_the_smallest_and_every_jump_lands)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
