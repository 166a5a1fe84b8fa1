// Writes a picture in five formats with stb_image_write and reads each back with stb_image.
#include "corpus.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#include <stb_image.h>
#include <stb_image_write.h>

enum {
    WIDTH = 24,
    HEIGHT = 20,
    CHANNELS = 3
};

static uint8_t file[16384];
static int file_size;

static void append(void *context, void *data, int size)
{
    (void)context;
    memcpy(file + file_size, data, size);
    file_size += size;
}

static void read_back(const char *format)
{
    print_digest(format, file, file_size);
    for (int wanted = 1; wanted <= 4; wanted++) {
        int width, height, channels;
        uint8_t *pixels =
            stbi_load_from_memory(file, file_size, &width, &height, &channels, wanted);
        if (!pixels) {
            printf("%s\n", stbi_failure_reason());
            break;
        }
        print_digest("pixels", pixels, (size_t)width * height * wanted);
        stbi_image_free(pixels);
    }
    file_size = 0;
}

int main(void)
{
    static uint8_t pixels[WIDTH * HEIGHT * CHANNELS];
    paint(pixels, WIDTH, HEIGHT, CHANNELS);
    stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, pixels, 0);
    read_back("png");
    stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, pixels, 80);
    read_back("jpeg");
    stbi_write_bmp_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, pixels);
    read_back("bmp");
    stbi_write_tga_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, pixels);
    read_back("tga");
    append(NULL, "P6 24 20 255\n", 13);
    append(NULL, pixels, sizeof pixels);
    read_back("ppm");
    append(NULL, "GIF89a, and no more", 19);
    read_back("broken");
    return 0;
}
