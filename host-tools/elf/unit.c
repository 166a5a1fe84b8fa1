#include "elf/unit.h"

#include "debug/debug.h"
#include "elf/emit.h"
#include "elf/placement.h"
#include "image/attributes.h"

// Holding one address can stretch another instruction, but hardly ever does.
#define MOST_ATTEMPTS 8

static bool check_rewritable(const struct image *image, struct error *error)
{
    bool has_relocations = false, has_code = false, has_bytecode = false;
    for (uint32_t i = 1; i < image->section_count; i++) {
        const struct section *section = &image->sections[i];
        has_relocations |= section->relocation_section && section->header.sh_flags & SHF_ALLOC;
        has_code |= section->header.sh_flags & SHF_EXECINSTR && section->header.sh_size > 0;
        has_bytecode |= g_str_has_prefix(section->name, ".gnu.lto_");
    }
    if (has_bytecode && !has_code)
        return fail(error, "this is GCC's LTO bytecode, not machine code; compile with -fno-lto, "
                           "or link with -Wl,--emit-relocs and give the executable");
    if (image->executable && !has_relocations)
        return fail(error, "this executable has no relocations, so its addresses cannot be "
                           "followed; link it with -Wl,--emit-relocs, and do not strip it");
    return true;
}

static void lifted_free(struct lifted *lifted)
{
    survey_free(&lifted->survey);
    program_free(lifted->program);
}

// Compressing must not lengthen an instruction, nor the passes a section. Where it would, the
// addresses involved are held or the section is spared, and all is done again.
// On failure there is nothing to free.
static bool lift_and_lay_out(const struct unit_job *job, const struct image *image,
                             struct lifted *lifted, struct error *error)
{
    const struct rewrite_options *options = job->options;
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(struct spot));
    g_autoptr(GArray) spared = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned attempt = 1;; attempt++) {
        struct shrink_report passes = job->report->passes;
        lifted->program = program_new(options->mode | image_float_modes(image), image->executable);
        if (!survey_run(&lifted->survey, image, lifted->program, held, options->keep, error) ||
            !lift(lifted, error)) {
            lifted_free(lifted);
            return false;
        }
        bool expanding = lifted->survey.expanding;
        for (unsigned i = 0; i < spared->len; i++)
            lifted->areas[g_array_index(spared, uint32_t, i)]->spared = true;
        if (!expanding)
            shrink_program(lifted->program, &options->shrink, &passes);
        lay_out(lifted);
        unsigned known = held->len + spared->len;
        if (!expanding && image->executable && attempt < MOST_ATTEMPTS)
            find_stretched(lifted, held);
        if (!expanding && image->executable && options->shrink.level != SHRINK_NONE)
            find_grown(lifted, spared);
        if (held->len + spared->len == known) {
            note_widened_gaps(lifted);
            job->report->passes = passes;
            return true;
        }
        lifted_free(lifted);
    }
}

static bool is_unchanged(const struct lifted *lifted, const struct image *after)
{
    const struct image *before = lifted->survey.image;
    if (lifted->survey.has_rvc == lifted->survey.expanding)
        return false;
    for (unsigned i = 0; i < lifted->program->areas->len; i++) {
        const struct area *area = program_area(lifted->program, i);
        if (area->address != area->origin || area->size != area->old_size ||
            (area->has_code && memcmp(before->sections[area->index].data,
                                      after->sections[area->index].data, area->size) != 0))
            return false;
    }
    return true;
}

static bool has_debug_data(const struct survey *survey)
{
    for (uint32_t i = 1; i < survey->image->section_count; i++)
        if (debug_owns(survey->image, &survey->image->sections[i]))
            return true;
    return survey->tables->len > 0;
}

// A linker that found bytecode beside the code would compile that instead.
static void drop_bytecode(struct image *after, GString *notes)
{
    bool any = false;
    for (uint32_t i = 1; i < after->section_count; i++) {
        struct section *section = &after->sections[i];
        if (g_str_has_prefix(section->name, ".gnu.lto_") ||
            g_str_has_prefix(section->name, ".gnu.debuglto_") ||
            strcmp(section->name, ".llvm.lto") == 0)
            any = section->dropped = true;
    }
    if (any)
        g_string_append(notes, "dropped the LTO bytecode, which a linker would use instead\n");
}

static GBytes *finish(const struct lifted *lifted, struct image *after, GString *notes,
                      struct error *error)
{
    emit_symbols(lifted, after);
    if (!emit_relocations(lifted, after, error))
        return nullptr;
    if (has_debug_data(&lifted->survey)) {
        struct address_map map = emit_map(lifted, after);
        if (!debug_update(lifted->survey.image, after, &map, notes, error))
            return nullptr;
    }
    drop_bytecode(after, notes);
    image_set_rvc(after, !lifted->survey.expanding);
    size_t size;
    uint8_t *file = image_write(after, &size, error);
    return file ? g_bytes_new_take(file, size) : nullptr;
}

static char *stamp_for(const struct rewrite_options *options)
{
    g_autofree char *keep = options->keep ? g_strjoinv(" ", (char **)options->keep) : g_strdup("");
    return g_strdup_printf("halfword " HALFWORD_VERSION " %u.%u.%x.%x", options->mode,
                           options->shrink.level, options->shrink.passes, g_str_hash(keep));
}

static GBytes *rewrite_image(const struct unit_job *job, const struct image *image,
                             const uint8_t *data, size_t size, struct error *error)
{
    // A second run could only work from fewer traces than the first, so there is none.
    g_autofree char *stamp = stamp_for(job->options);
    if (image_has_stamp(image, stamp)) {
        report_add_done(job->report, image);
        return g_bytes_new(data, size);
    }
    struct lifted lifted;
    if (!check_rewritable(image, error) || !lift_and_lay_out(job, image, &lifted, error))
        return nullptr;
    g_autoptr(GString) notes = g_string_new("");
    struct image after;
    image_copy(&after, image);
    after.stamp = stamp;
    GBytes *file = nullptr;
    if (check_layout(&lifted, error) && emit_sections(&lifted, &after, job->engine, error)) {
        file = is_unchanged(&lifted, &after) ? g_bytes_new(data, size)
                                             : finish(&lifted, &after, notes, error);
        report_add(job->report, &lifted, &after, notes->str);
    }
    image_free(&after);
    lifted_free(&lifted);
    return file;
}

GBytes *unit_rewrite(const struct unit_job *job, const uint8_t *data, size_t size,
                     struct error *error)
{
    struct image image;
    if (!image_read(&image, data, size, error))
        return nullptr;
    for (unsigned i = 0; job->options->keep && job->options->keep[i]; i++)
        job->kept[i] = job->kept[i] || symbol_or_section_named(&image, job->options->keep[i]);
    GBytes *file = rewrite_image(job, &image, data, size, error);
    image_free(&image);
    return file;
}
