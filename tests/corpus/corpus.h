// Seeded input and digests of output for the corpus programs.
#ifndef CORPUS_H
#define CORPUS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline uint32_t next_random(void)
{
    static uint32_t state = 2463534242U;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

// FNV-1a
static inline void print_digest(const char *label, const void *data, size_t size)
{
    uint32_t digest = 2166136261U;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * 16777619U;
    printf("%s: %u bytes, %08lx\n", label, (unsigned)size, (unsigned long)digest);
}

// Gradients with a little noise, so that codecs meet both runs and detail.
static inline void paint(uint8_t *pixels, int width, int height, int channels)
{
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                *pixels++ = (uint8_t)(x * (3 + c) + y * 5 + (x > y ? next_random() % 16 : 0));
}

#endif
