// The C library at large: scanning, printing, sorting, time, the heap and longjmp.
#include "corpus.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static jmp_buf escape;

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort_words(void)
{
    char text[] = "pack my box with five dozen liquor jugs, then weigh the box and mend the jugs";
    char **words = NULL;
    size_t count = 0;
    for (char *word = strtok(text, " ,"); word; word = strtok(NULL, " ,")) {
        char **longer = realloc(words, (count + 1) * sizeof *words);
        if (!longer)
            abort();
        words = longer;
        words[count++] = word;
        word[0] = (char)toupper((unsigned char)word[0]);
    }
    qsort(words, count, sizeof *words, by_text);
    for (size_t i = 0; i < count; i++)
        printf("%-7s %d %u\n", words[i], strstr(words[i], "ox") != NULL,
               (unsigned)strcspn(words[i], "aeiou"));
    const char *key = "Five";
    printf("found %d\n", bsearch(&key, words, count, sizeof *words, by_text) != NULL);
    free(words);
}

static void convert_numbers(void)
{
    for (int i = 0; i < 12; i++) {
        char line[96], word[16];
        int whole;
        unsigned mask;
        double real = (double)next_random() / (1 + i * i * i * 977);
        snprintf(line, sizeof line, "%d %#x item%03d %.*e", i * -4099, 77U << i, i, i, real);
        int fields = sscanf(line, "%d %x %15[a-z0-9] %lf", &whole, &mask, word, &real);
        printf("%d: %+8d %o %s %g %f %ld\n", fields, whole, mask, word, real,
               strtod(strrchr(line, ' '), NULL), (long)(strtoll(line, NULL, 0) / 3));
    }
}

static void tell_time(void)
{
    for (time_t moment = 86399; moment < 2000000000; moment = moment * 7 + 12345) {
        char line[96];
        struct tm parts = *gmtime(&moment);
        strftime(line, sizeof line, "%A %d %B %Y, %T, day %j, week %V", &parts);
        parts.tm_mday += 400;
        printf("%s; %ld\n", line, (long)mktime(&parts));
    }
}

__attribute__((noinline)) static int descend(int depth)
{
    if (depth == 9)
        longjmp(escape, depth);
    return depth > 20 ? 0 : printf("%d ", descend(depth + 1));
}

int main(void)
{
    sort_words();
    convert_numbers();
    tell_time();
    volatile int jumps = 0;
    if (setjmp(escape) == 0 || ++jumps < 3)
        descend(jumps);
    printf("%d jumps\n", jumps);
    return 0;
}
