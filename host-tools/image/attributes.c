#include "image/attributes.h"

#include "image/relocation.h"
#include "rvc/rvc.h"

#include <string.h>

#define VENDOR "riscv"
#define TAG_FILE 1
#define TAG_ARCH 5

// 'A', then the vendor's length and name, then the file's tag and length, then the attributes.
#define VENDOR_LENGTH_AT 1
#define FILE_TAG_AT (VENDOR_LENGTH_AT + 4 + sizeof VENDOR)
#define FILE_LENGTH_AT (FILE_TAG_AT + 1)
#define ATTRIBUTES_AT (FILE_LENGTH_AT + 4)

static const struct field word_field = {FIELD_SET, 32}, number_field = {FIELD_SET, FIELD_ULEB128};

// An odd tag is followed by a string, and an even one by a number.
static const char *find_isa(const struct section *section)
{
    const uint8_t *data = section->data;
    size_t size = section->header.sh_size;
    if (section->header.sh_type != SHT_RISCV_ATTRIBUTES || size < ATTRIBUTES_AT || data[0] != 'A' ||
        memcmp(data + VENDOR_LENGTH_AT + 4, VENDOR, sizeof VENDOR) != 0 ||
        data[FILE_TAG_AT] != TAG_FILE)
        return nullptr;
    for (size_t at = ATTRIBUTES_AT, length; at < size; at += length) {
        length = field_size(number_field, data + at, size - at);
        if (length == 0)
            break;
        uint32_t tag = field_read(number_field, data + at);
        at += length;
        const uint8_t *end = memchr(data + at, '\0', size - at);
        length = tag % 2 ? (end ? (size_t)(end + 1 - data) - at : 0)
                         : field_size(number_field, data + at, size - at);
        if (length == 0)
            break;
        if (tag == TAG_ARCH)
            return (const char *)data + at;
    }
    return nullptr;
}

static bool is_extension(const char *part, const char *name)
{
    size_t length = strlen(name);
    return strncmp(part, name, length) == 0 && !g_ascii_isalpha(part[length]);
}

static bool has_extension(const char *isa, const char *name)
{
    while ((isa = strchr(isa, '_')))
        if (is_extension(++isa, name))
            return true;
    return false;
}

unsigned image_float_modes(const struct image *image)
{
    for (uint32_t i = 1; i < image->section_count; i++) {
        const char *isa = find_isa(&image->sections[i]);
        if (!isa)
            continue;
        // Zca is C without these, and other extensions may use their encodings.
        bool in_parts = has_extension(isa, "zca") && !has_extension(isa, "c");
        return (has_extension(isa, in_parts ? "zcf" : "f") ? RVC_WITH_F : 0) |
               (has_extension(isa, in_parts ? "zcd" : "d") ? RVC_WITH_D : 0);
    }
    unsigned abi = image->header.e_flags & EF_RISCV_FLOAT_ABI;
    return (abi >= EF_RISCV_FLOAT_ABI_SINGLE ? RVC_WITH_F : 0) |
           (abi >= EF_RISCV_FLOAT_ABI_DOUBLE ? RVC_WITH_D : 0);
}

char *isa_with_rvc(const char *isa, bool has_rvc)
{
    if (!*isa || (has_rvc && (has_extension(isa, "c") || has_extension(isa, "zca"))))
        return g_strdup(isa);
    g_auto(GStrv) parts = g_strsplit(isa, "_", -1);
    GString *result = g_string_new(parts[0]);
    for (char **part = parts + 1;; part++) {
        // These come before C in the canonical order.
        if (has_rvc && !(*part && **part && strchr("mafdql", **part))) {
            g_string_append(result, "_c2p0");
            has_rvc = false;
        }
        if (!*part)
            return g_string_free(result, false);
        if (!is_extension(*part, "c") && strncmp(*part, "zc", 2) != 0)
            g_string_append_printf(result, "_%s", *part);
    }
}

static void replace_isa(struct image *image, struct section *section, const char *old, bool has_rvc)
{
    g_autofree char *new = isa_with_rvc(old, has_rvc);
    size_t before = (const uint8_t *)old - section->data, old_length = strlen(old);
    size_t after = section->header.sh_size - before - old_length;
    uint32_t growth = strlen(new) - old_length;
    uint8_t *data = image_alloc(image, before + strlen(new) + after);
    memcpy(mempcpy(mempcpy(data, section->data, before), new, strlen(new)), old + old_length,
           after);
    uint8_t *lengths[] = {data + VENDOR_LENGTH_AT, data + FILE_LENGTH_AT};
    for (unsigned i = 0; i < G_N_ELEMENTS(lengths); i++)
        field_write(word_field, lengths[i], field_read(word_field, lengths[i]) + growth);
    section->data = data;
    section->header.sh_size += growth;
}

void image_set_rvc(struct image *image, bool has_rvc)
{
    image->header.e_flags = (image->header.e_flags & ~EF_RISCV_RVC) | (has_rvc ? EF_RISCV_RVC : 0);
    for (uint32_t i = 1; i < image->section_count; i++) {
        const char *isa = find_isa(&image->sections[i]);
        if (isa)
            replace_isa(image, &image->sections[i], isa, has_rvc);
    }
}
