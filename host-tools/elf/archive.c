#include "elf/archive.h"

#include <ar.h>
#include <libelf.h>
#include <stdio.h>
#include <string.h>

#define damaged(error, ...) fail(error, "truncated or inconsistent archive: " __VA_ARGS__)

struct copier {
    const uint8_t *data;
    size_t size;
    size_t next; // where the next header should be
    GByteArray *out;
    GHashTable *offsets; // of each member's header, old to new
    size_t index_at, index_size, index_width;
    member_rewriter *rewriter;
    void *context;
};

static void append_member(struct copier *copier, size_t old_at, const void *data, size_t size)
{
    struct ar_hdr header;
    char digits[sizeof header.ar_size + 16];
    memcpy(&header, copier->data + old_at, sizeof header);
    snprintf(digits, sizeof digits, "%-10zu", size);
    memcpy(header.ar_size, digits, sizeof header.ar_size);
    g_hash_table_insert(copier->offsets, GSIZE_TO_POINTER(old_at),
                        GUINT_TO_POINTER(copier->out->len));
    g_byte_array_append(copier->out, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(copier->out, data, size);
    g_byte_array_append(copier->out, (const uint8_t *)"\n", size % 2);
}

static bool copy_member(struct copier *copier, Elf *member, struct error *error)
{
    const Elf_Arhdr *header = elf_getarhdr(member);
    size_t at = copier->next, start = at + sizeof(struct ar_hdr);
    char digits[sizeof((struct ar_hdr){}).ar_size + 1] = "";
    if (start <= copier->size)
        memcpy(digits, copier->data + at + offsetof(struct ar_hdr, ar_size), sizeof digits - 1);
    // libelf cuts a member's size down to what the file holds.
    size_t size = g_ascii_strtoull(digits, nullptr, 10);
    if (!header || start > copier->size || size > copier->size - start ||
        (size_t)header->ar_size != size)
        return damaged(error, "the member at offset %zu is cut short", at);
    copier->next = start + size + size % 2;
    if (strncmp(header->ar_rawname, "#1/", 3) == 0 ||
        g_str_has_prefix(header->ar_name, "__.SYMDEF"))
        return fail(error, "this archive is in the BSD format; make it with ar --format=gnu");
    bool is_index = strcmp(header->ar_name, "/") == 0 || strcmp(header->ar_name, "/SYM64/") == 0;
    if (is_index || strcmp(header->ar_name, "//") == 0) {
        if (is_index) {
            copier->index_at = copier->out->len + sizeof(struct ar_hdr);
            copier->index_size = size;
            copier->index_width = header->ar_name[1] ? 8 : 4;
        }
        append_member(copier, at, copier->data + start, size);
        return true;
    }
    g_autoptr(GBytes) bytes =
        copier->rewriter(copier->context, header->ar_name, copier->data + start, size, error);
    if (bytes)
        append_member(copier, at, g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes));
    return bytes != nullptr;
}

// A count and then that many offsets, all big-endian; no offset needs more than 32 bits.
static bool update_index(struct copier *copier, struct error *error)
{
    size_t width = copier->index_width;
    if (copier->index_size < width || width == 0)
        return true;
    uint8_t *low = copier->out->data + copier->index_at + width - 4;
    uint32_t number;
    memcpy(&number, low, sizeof number);
    size_t count = GUINT32_FROM_BE(number);
    if (count >= copier->index_size / width)
        return damaged(error, "its index is cut short; run ranlib on it");
    for (size_t i = 1; i <= count; i++) {
        memcpy(&number, low + i * width, sizeof number);
        void *moved =
            g_hash_table_lookup(copier->offsets, GUINT_TO_POINTER(GUINT32_FROM_BE(number)));
        if (!moved)
            return damaged(error, "its index names a member that is not there");
        number = GUINT32_TO_BE(GPOINTER_TO_UINT(moved));
        memcpy(low + i * width, &number, sizeof number);
    }
    return true;
}

GBytes *archive_rewrite(const uint8_t *data, size_t size, member_rewriter *rewriter, void *context,
                        struct error *error)
{
    g_autoptr(GHashTable) offsets = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GByteArray) out = g_byte_array_sized_new(size);
    struct copier copier = {
        data, size, SARMAG, out, offsets, .rewriter = rewriter, .context = context};
    g_byte_array_append(out, data, SARMAG);
    elf_version(EV_CURRENT);
    Elf *archive = elf_memory((char *)data, size);
    bool good = true;
    for (Elf_Cmd command = ELF_C_READ_MMAP; good && copier.next < size;) {
        Elf *member = elf_begin(-1, command, archive);
        good = member ? copy_member(&copier, member, error)
                      : damaged(error, "the member at offset %zu cannot be read", copier.next);
        command = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    return good && update_index(&copier, error) ? g_bytes_new(out->data, out->len) : nullptr;
}
