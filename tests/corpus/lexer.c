// Splits C text with stb_c_lexer and counts its tokens in stb_ds tables.
#include "corpus.h"

#define STB_C_LEXER_IMPLEMENTATION
#include <stb_c_lexer.h>
#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>

static const char text[] = "/* sum */ static int sum(const int *v, int n) {\n"
                           "  int s = 0x10; for (int i = 0; i <= n && v[i] != 'q'; i++)\n"
                           "    s += v[i] << 2 | 017; // more\n"
                           "  s ^= p->x >= 1.5e3 ? puts(\"a\\tb\") : --n; return s %= 97; }\n";

struct name_count {
    char *key;
    int value;
};

struct token_count {
    long key;
    int value;
};

int main(void)
{
    struct name_count *names = NULL;
    struct token_count *tokens = NULL;
    sh_new_arena(names);
    for (int round = 0; round < 8; round++) {
        char storage[64];
        stb_lexer lexer;
        stb_c_lexer_init(&lexer, text, text + sizeof text - 1, storage, sizeof storage);
        while (stb_c_lexer_get_token(&lexer)) {
            int seen = hmget(tokens, lexer.token);
            hmput(tokens, lexer.token, seen + 1);
            if (lexer.token == CLEX_id) {
                seen = shget(names, lexer.string);
                shput(names, lexer.string, seen + 1);
            }
        }
        (void)hmdel(tokens, ';' + round);
    }
    for (int i = 0; i < shlen(names); i++)
        printf("%s %d\n", names[i].key, names[i].value);
    for (int i = 0; i < hmlen(tokens); i++)
        printf("%ld %d\n", tokens[i].key, tokens[i].value);
    shfree(names);
    hmfree(tokens);
    return 0;
}
