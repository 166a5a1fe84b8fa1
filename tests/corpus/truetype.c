// Measures and draws glyphs of a real font with stb_truetype, packed by stb_rect_pack.
#include "corpus.h"

#define STB_RECT_PACK_IMPLEMENTATION
#include <stb_rect_pack.h>
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

__asm__(".pushsection .rodata.font, \"a\"\n"
        "font_file: .incbin \"/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf\"\n"
        ".popsection");
extern const uint8_t font_file[];

static void draw(const stbtt_fontinfo *font, int character)
{
    int width, height, advance, bearing;
    float scale = stbtt_ScaleForPixelHeight(font, 18);
    stbtt_GetCodepointHMetrics(font, character, &advance, &bearing);
    printf("%x: %d %d %d\n", character, advance, bearing,
           stbtt_GetCodepointKernAdvance(font, character, 'V'));
    uint8_t *bitmap = stbtt_GetCodepointBitmap(font, 0, scale, character, &width, &height, 0, 0);
    print_digest("bitmap", bitmap, (size_t)width * height);
    stbtt_FreeBitmap(bitmap, NULL);
}

int main(void)
{
    stbtt_fontinfo font;
    if (!stbtt_InitFont(&font, font_file, stbtt_GetFontOffsetForIndex(font_file, 0)))
        return 1;
    static const int characters[] = {'A', 'g', '&', 0xe9, 0x3a9};
    for (size_t i = 0; i < COUNT(characters); i++)
        draw(&font, characters[i]);

    int width, height;
    uint8_t *field = stbtt_GetCodepointSDF(&font, 0.004F, 'e', 1, 128, 32, &width, &height, 0, 0);
    print_digest("distances", field, (size_t)width * height);

    static uint8_t atlas[64 * 64];
    stbtt_packedchar places[6];
    stbtt_pack_context packer;
    stbtt_PackBegin(&packer, atlas, 64, 64, 0, 1, NULL);
    stbtt_PackSetOversampling(&packer, 2, 2);
    stbtt_PackFontRange(&packer, font_file, 0, 10, '0', COUNT(places), places);
    stbtt_PackEnd(&packer);
    print_digest("atlas", atlas, sizeof atlas);
    return 0;
}
