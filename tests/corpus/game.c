// Textures with stb_dxt, paths with stb_connected_components and sound with stb_hexwave.
#include "corpus.h"

#include <string.h>

#define STB_DXT_IMPLEMENTATION
#include <stb_dxt.h>
#define STBCC_GRID_COUNT_X_LOG2 5
#define STBCC_GRID_COUNT_Y_LOG2 5
#define STB_CONNECTED_COMPONENTS_IMPLEMENTATION
#include <stb_connected_components.h>
#define STB_HEXWAVE_IMPLEMENTATION
#include <stb_hexwave.h>

enum {
    SIDE = 32
};

static void pack_textures(void)
{
    uint8_t pixels[4 * 4 * 4], block[16];
    for (int i = 0; i < 8; i++) {
        paint(pixels, 4, 4, 4);
        stb_compress_dxt_block(block, pixels, 1, i % 2 ? STB_DXT_HIGHQUAL : STB_DXT_NORMAL);
        print_digest("dxt5", block, sizeof block);
        stb_compress_bc5_block(block, pixels);
        print_digest("bc5", block, sizeof block);
    }
}

static void find_paths(void)
{
    static uint8_t walls[SIDE * SIDE];
    for (size_t i = 0; i < sizeof walls; i++)
        walls[i] = next_random() % 8 < 3;
    stbcc_grid *grid = malloc(stbcc_grid_sizeof());
    stbcc_init_grid(grid, walls, SIDE, SIDE);
    for (int round = 0; round < 12; round++) {
        stbcc_update_grid(grid, (int)(next_random() % SIDE), round, round % 2);
        int reached = 0;
        for (int i = 0; i < SIDE * SIDE; i++)
            reached += stbcc_query_grid_node_connection(grid, round, 16, i % SIDE, i / SIDE);
        printf("reached %d\n", reached);
    }
    free(grid);
}

static void make_sound(void)
{
    float samples[96];
    HexWave wave;
    hexwave_init(8, 4, NULL);
    hexwave_create(&wave, 1, 0.25F, 0.5F, 0.1F);
    hexwave_generate_samples(samples, COUNT(samples), &wave, 0.03F);
    print_digest("samples", samples, sizeof samples);
}

int main(void)
{
    pack_textures();
    find_paths();
    make_sound();
    return 0;
}
