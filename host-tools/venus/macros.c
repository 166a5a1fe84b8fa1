#include "venus/macros.h"

#include <string.h>

// A longer body is prose; the bound also keeps definitions from doubling each other.
constexpr unsigned LONGEST_BODY = 32;

static GArray *new_tokens(void)
{
    return g_array_new(false, false, sizeof(struct venus_token));
}

static bool lex_and_replace(struct venus_macros *macros, const char *text, GArray *tokens,
                            struct error *error)
{
    g_autoptr(GArray) plain = new_tokens();
    if (!venus_lex(text, macros->strings, plain, error))
        return false;
    for (unsigned i = 0; i < plain->len; i++) {
        struct venus_token token = g_array_index(plain, struct venus_token, i);
        bool replaceable = token.kind == VENUS_WORD || token.kind == VENUS_BASE;
        GArray *body = replaceable ? g_hash_table_lookup(macros->bodies, token.text) : nullptr;
        if (body)
            g_array_append_vals(tokens, body->data, body->len);
        else
            g_array_append_val(tokens, token);
        if (body && body->len == 1 && token.kind == VENUS_BASE)
            g_array_index(tokens, struct venus_token, tokens->len - 1).kind = VENUS_BASE;
    }
    return true;
}

// "#define the loop's bounds" and "#define t0 as the index" are comments that went wrong, so they
// define nothing.
static void define(struct venus_macros *macros, const char *name, size_t size, const char *text)
{
    g_autoptr(GArray) body = new_tokens();
    struct error ignored;
    g_autofree char *key = g_strndup(name, size);
    unsigned longest = venus_register(key) >= 0 ? 1 : LONGEST_BODY;
    if (lex_and_replace(macros, text, body, &ignored) && body->len <= longest)
        g_hash_table_insert(macros->bodies, g_strdup(key), g_array_ref(body));
}

void venus_macros_init(struct venus_macros *macros, GStringChunk *strings, char *const *definitions,
                       const char *source)
{
    macros->has_conditionals = strstr(source, "#endif");
    macros->blocks = g_byte_array_new();
    macros->strings = strings;
    macros->bodies =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (; definitions && *definitions; definitions++) {
        const char *end = *definitions + strcspn(*definitions, "=");
        define(macros, *definitions, (size_t)(end - *definitions), end + (*end == '='));
    }
}

void venus_macros_clear(struct venus_macros *macros)
{
    g_hash_table_unref(macros->bodies);
    g_byte_array_unref(macros->blocks);
}

enum block_state : uint8_t {
    BLOCK_WAITING, // for its #else
    BLOCK_LIVE,
    BLOCK_OVER
};

static bool is_live(const struct venus_macros *macros)
{
    const GByteArray *blocks = macros->blocks;
    return blocks->len == 0 || blocks->data[blocks->len - 1] == BLOCK_LIVE;
}

// Venus takes the condition of every #if and #elif for false.
static void follow_conditional(struct venus_macros *macros, const char *keyword, const char *name)
{
    GByteArray *blocks = macros->blocks;
    uint8_t *inner = blocks->len ? &blocks->data[blocks->len - 1] : nullptr;
    const char *holds = g_hash_table_contains(macros->bodies, name) ? "#ifdef" : "#ifndef";
    if (g_strv_contains((const char *[]){"#if", "#ifdef", "#ifndef", nullptr}, keyword)) {
        uint8_t state = g_str_equal(keyword, holds) ? BLOCK_LIVE : BLOCK_WAITING;
        g_byte_array_append(blocks, is_live(macros) ? &state : &(uint8_t){BLOCK_OVER}, 1);
    } else if (inner && g_str_equal(keyword, "#else")) {
        *inner = *inner == BLOCK_WAITING ? BLOCK_LIVE : BLOCK_OVER;
    } else if (inner && g_str_equal(keyword, "#elif") && *inner == BLOCK_LIVE) {
        *inner = BLOCK_OVER;
    } else if (inner && g_str_equal(keyword, "#endif")) {
        g_byte_array_set_size(blocks, blocks->len - 1);
    }
}

bool venus_macros_lex(struct venus_macros *macros, const char *line, GArray *tokens,
                      struct error *error)
{
    line = venus_skip_space(line);
    if (*line != '#')
        return !is_live(macros) || lex_and_replace(macros, line, tokens, error);

    g_autofree char *keyword = g_strndup(line, venus_size_to_space(line));
    const char *rest = venus_skip_space(line + venus_size_to_space(line));
    g_autofree char *name = g_strndup(rest, venus_size_to_space(rest));
    if (macros->has_conditionals)
        follow_conditional(macros, keyword, name);
    if (!is_live(macros))
        return true;

    // The course's tests make a call fail by defining a comment such as #MALLOC_RETURN_HOOK.
    GArray *hook = g_hash_table_lookup(macros->bodies, keyword);
    if (strcmp(keyword, "#define") == 0 && *name != '#')
        define(macros, name, strlen(name), rest + strlen(name));
    else if (strcmp(keyword, "#undef") == 0)
        g_hash_table_remove(macros->bodies, name);
    else if (hook)
        g_array_append_vals(tokens, hook->data, hook->len);
    return true;
}
