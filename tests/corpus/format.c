// Formats integers, strings and doubles with stb_sprintf.
#include "corpus.h"

#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb_sprintf.h>

int main(void)
{
    static const char *const integers[] = {"%d", "%+12d", "%-9x|", "%#o", "%'d", "%b", "%$d"};
    static const char *const reals[] = {"%f", "%.12e", "%g", "%a", "%'14.3f", "%#G", "%$$.2f"};
    char line[400];
    double real = 1.0 / 7e9;
    for (int round = 0; round < 12; round++) {
        for (size_t i = 0; i < COUNT(integers); i++) {
            stbsp_snprintf(line, sizeof line, integers[i], (int)next_random() >> 2 * round);
            puts(line);
        }
        for (size_t i = 0; i < COUNT(reals); i++) {
            stbsp_snprintf(line, sizeof line, reals[i], real);
            puts(line);
        }
        stbsp_sprintf(line, "%*.*s %c %lld", round, 9 - round, "halfword", 'a' + round,
                      (long long)next_random() * -77777);
        puts(line);
        real *= -93.7;
    }
    return 0;
}
