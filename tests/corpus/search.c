// The C library's regular expressions, file name patterns and search trees.
#define _GNU_SOURCE
#include "corpus.h"

#include <fnmatch.h>
#include <search.h>
#include <string.h>
#include <sys/types.h>

#include <regex.h>

static const char *const lines[] = {"main.c", "addi sp, sp, -16", "2024-02-29", "abababc", "x.tar"};

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void visit(const void *node, VISIT order, int depth)
{
    if (order == postorder || order == leaf)
        printf("%d %s\n", depth, *(const char *const *)node);
}

static void match(const char *pattern, int flags)
{
    regex_t expression;
    int status = regcomp(&expression, pattern, flags);
    if (status) {
        char message[64];
        regerror(status, &expression, message, sizeof message);
        puts(message);
        return;
    }
    for (size_t i = 0; i < COUNT(lines); i++) {
        regmatch_t parts[2];
        if (regexec(&expression, lines[i], COUNT(parts), parts, 0) == 0)
            printf("%s in %s: %d-%d, %d\n", pattern, lines[i], (int)parts[0].rm_so,
                   (int)parts[0].rm_eo, (int)parts[1].rm_so);
    }
    regfree(&expression);
}

int main(void)
{
    match("^([a-z]+)\\.(c|tar)$", REG_EXTENDED);
    match("([[:digit:]]{2,4}-?)+", REG_EXTENDED);
    match("\\(ab\\)\\1*c", 0);
    match("(SP, )+-?[0-9]*", REG_EXTENDED | REG_ICASE);
    match("(unclosed[", REG_EXTENDED);
    void *tree = NULL;
    for (size_t i = 0; i < COUNT(lines); i++) {
        printf("%d\n", fnmatch("*[!0-9].?*", lines[i], 0));
        tsearch(lines[i], &tree, by_text);
    }
    tdelete(lines[2], &tree, by_text);
    twalk(tree, visit);
    return 0;
}
