#include "toolchain/toolchain.h"

#include "elf/rewrite.h"
#include "toolchain/steps.h"

static bool compress_object(const struct build *build, size_t source_index,
                            const struct workspace *workspace, struct error *error)
{
    g_autofree char *name = object_name(source_index);
    g_autoptr(GBytes) object = workspace_read(workspace, name, error);
    if (object == nullptr)
        return false;
    struct rewrite_input input = {build->sources[source_index].path,
                                  g_bytes_get_data(object, nullptr), g_bytes_get_size(object)};
    struct rewrite_result result;
    if (!rewrite(&input, &(struct rewrite_options){.mode = RVC_FULL}, build->compress_with, &result,
                 error))
        return false;
    bool written = workspace_write(workspace, name, result.data, result.size, error);
    rewrite_result_free(&result);
    return written;
}

static struct binary *lay_out(const struct build *build, struct workspace *workspace,
                              struct error *error)
{
    size_t warned = workspace->warnings->len;
    struct binary *binary = link_objects(build, workspace, error);
    if (binary == nullptr || build->data_end == 0 || build->accepts_gap(binary))
        return binary;
    binary_free(binary);
    g_string_truncate(workspace->warnings, warned);
    struct build without_gap = *build;
    without_gap.data_end = 0;
    return link_objects(&without_gap, workspace, error);
}

static struct binary *build_in(const struct build *build, struct workspace *workspace,
                               struct error *error)
{
    for (size_t i = 0; i < build->source_count; i++)
        if (!compile_source(build, i, workspace, error))
            return nullptr;
    size_t warned = workspace->warnings->len;
    struct binary *binary = lay_out(build, workspace, error);
    if (binary == nullptr || build->compress_with == nullptr)
        return binary;

    uint32_t original_size = binary->text_size;
    binary_free(binary);
    g_string_truncate(workspace->warnings, warned);
    for (size_t i = 0; i < build->source_count; i++)
        if (!compress_object(build, i, workspace, error))
            return nullptr;
    binary = lay_out(build, workspace, error);
    if (binary != nullptr)
        binary->original_text_size = original_size;
    return binary;
}

struct binary *toolchain_build(const struct build *build, struct error *error)
{
    struct workspace workspace;
    if (!workspace_open(&workspace, build->sandboxed, error))
        return nullptr;
    struct binary *binary = build_in(build, &workspace, error);
    if (binary != nullptr) {
        g_free(binary->warnings);
        binary->warnings = g_strdup(workspace.warnings->str);
    }
    workspace_close(&workspace);
    return binary;
}
