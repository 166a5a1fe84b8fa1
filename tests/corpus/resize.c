// Scales Perlin noise with each filter of stb_image_resize.
#include "corpus.h"

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb_image_resize.h>
#define STB_PERLIN_IMPLEMENTATION
#include <stb_perlin.h>

enum {
    SIDE = 8,
    CHANNELS = 4
};

int main(void)
{
    static uint8_t source[SIDE * SIDE * CHANNELS], scaled[4 * sizeof source];
    for (size_t i = 0; i < sizeof source; i++) {
        float x = (float)(i % 32) / 9, y = (float)i / 230;
        float noise = i % 2 ? stb_perlin_fbm_noise3(x, y, 0.5F, 2, 0.5F, 2)
                            : stb_perlin_ridge_noise3(x, y, 0.5F, 2, 0.5F, 1, 2);
        source[i] = (uint8_t)(int)(128 + 90 * noise);
    }
    print_digest("noise", source, sizeof source);
    for (int filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_MITCHELL; filter++) {
        int side = filter % 2 ? 5 : 11;
        if (!stbir_resize_uint8_generic(
                source, SIDE, SIDE, 0, scaled, side, side, 0, CHANNELS, 3, 0,
                STBIR_EDGE_CLAMP + filter % 4, filter,
                filter > 3 ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, NULL))
            return 1;
        print_digest("scaled", scaled, (size_t)side * side * CHANNELS);
    }
    return 0;
}
