#include "debug/remap/packing.h"

#include "base/file.h"

#include <zlib.h>
#include <zstd.h>

// Both headers take 12 bytes. The older one is "ZLIB" and a big-endian 64-bit size.
#define HEADER_SIZE sizeof(Elf32_Chdr)
#define GNU_SIZE_OFFSET 8
#define COMPRESS_ZSTD 2
#define GREATEST_RATIO 4096

bool is_packed(const struct section *section)
{
    return section->header.sh_flags & SHF_COMPRESSED || g_str_has_prefix(section->name, ".zdebug");
}

static Elf32_Chdr read_header(const struct section *section)
{
    Elf32_Chdr header;
    memcpy(&header, section->data, sizeof header);
    if (section->header.sh_flags & SHF_COMPRESSED) {
        return (Elf32_Chdr){GUINT32_FROM_LE(header.ch_type), GUINT32_FROM_LE(header.ch_size), 0};
    }
    uint32_t size;
    memcpy(&size, section->data + GNU_SIZE_OFFSET, sizeof size);
    return (Elf32_Chdr){ELFCOMPRESS_ZLIB, GUINT32_FROM_BE(size), 0};
}

uint8_t *unpack(const struct section *section, uint32_t *size)
{
    if (!section->data || section->header.sh_size < HEADER_SIZE) {
        return nullptr;
    }
    Elf32_Chdr header = read_header(section);
    const uint8_t *packed = section->data + HEADER_SIZE;
    size_t packed_size = section->header.sh_size - HEADER_SIZE;
    if (header.ch_size > MIN(INPUT_SIZE_LIMIT, packed_size * GREATEST_RATIO)) {
        return nullptr;
    }
    uint8_t *contents = g_malloc(header.ch_size + 1);
    uLongf length = header.ch_size;
    bool sound = header.ch_type == COMPRESS_ZSTD
                     ? ZSTD_decompress(contents, length, packed, packed_size) == length
                     : header.ch_type == ELFCOMPRESS_ZLIB &&
                           uncompress(contents, &length, packed, packed_size) == Z_OK;
    if (!sound || length != header.ch_size) {
        g_free(contents);
        return nullptr;
    }
    *size = header.ch_size;
    return contents;
}

void pack(const struct section *section, GByteArray *contents)
{
    uLongf length = MAX(compressBound(contents->len), ZSTD_compressBound(contents->len));
    uint8_t *packed = g_malloc(HEADER_SIZE + length);
    if (read_header(section).ch_type == COMPRESS_ZSTD) {
        length = ZSTD_compress(packed + HEADER_SIZE, length, contents->data, contents->len, 1);
    } else {
        compress2(packed + HEADER_SIZE, &length, contents->data, contents->len, Z_BEST_SPEED);
    }
    bool standard = section->header.sh_flags & SHF_COMPRESSED;
    uint32_t size = standard ? GUINT32_TO_LE(contents->len) : GUINT32_TO_BE(contents->len);
    memcpy(packed, section->data, HEADER_SIZE);
    memcpy(packed + (standard ? offsetof(Elf32_Chdr, ch_size) : GNU_SIZE_OFFSET), &size,
           sizeof size);
    g_byte_array_set_size(contents, 0);
    g_byte_array_append(contents, packed, HEADER_SIZE + length);
    g_free(packed);
}
