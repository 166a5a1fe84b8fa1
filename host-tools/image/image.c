#include "image/image.h"

#include <string.h>

void image_free(struct image *image)
{
    g_free(image->sections);
    g_free(image->segments);
    g_array_unref(image->symbols);
    g_ptr_array_unref(image->owned);
}

void image_copy(struct image *copy, const struct image *image)
{
    *copy = *image;
    copy->sections = g_memdup2(image->sections, image->section_count * sizeof *image->sections);
    copy->segments = g_memdup2(image->segments, image->segment_count * sizeof *image->segments);
    copy->symbols = g_array_copy(image->symbols);
    copy->owned = g_ptr_array_new_with_free_func(g_free);
}

void *image_alloc(struct image *image, size_t size)
{
    void *memory = g_malloc0(MAX(size, 1));
    g_ptr_array_add(image->owned, memory);
    return memory;
}

static const char *copy_name(struct image *image, const char *name)
{
    size_t size = strlen(name) + 1;
    return memcpy(image_alloc(image, size), name, size);
}

uint8_t *image_edit_section(struct image *image, struct section *section)
{
    uint8_t *data = image_alloc(image, section->header.sh_size);
    if (section->data)
        memcpy(data, section->data, section->header.sh_size);
    section->data = data;
    return data;
}

uint32_t image_add_section(struct image *image, const char *name, uint32_t type)
{
    image->sections = g_renew(struct section, image->sections, image->section_count + 1);
    image->sections[image->section_count] = (struct section){
        .name = copy_name(image, name),
        .header = {.sh_type = type, .sh_addralign = 1},
        .data = image_alloc(image, 0),
    };
    return image->section_count++;
}

uint32_t image_add_symbol(struct image *image, const char *name, unsigned type, uint32_t section,
                          uint32_t value)
{
    struct symbol symbol = {
        .name = copy_name(image, name), .value = value, .section = section, .type = type};
    g_array_append_val(image->symbols, symbol);
    return image->symbols->len - 1;
}

bool image_has_stamp(const struct image *image, const char *stamp)
{
    const struct section *names = &image->sections[image->name_section];
    size_t size = strlen(stamp) + 1;
    return names->header.sh_size > size &&
           memcmp(names->data + names->header.sh_size - size, stamp, size) == 0;
}

uint64_t image_flash_size(const struct image *image)
{
    uint64_t start = UINT64_MAX, end = 0;
    for (uint32_t i = 0; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        if (section_is_loaded(section)) {
            start = MIN(start, section->load_address);
            end = MAX(end, (uint64_t)section->load_address + section->header.sh_size);
        }
    }
    return end ? end - start : 0;
}
