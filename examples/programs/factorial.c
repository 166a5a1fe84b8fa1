// factorial.s in C.
#include <stdio.h>
#include <stdlib.h>

static unsigned factorial(long n)
{
    return n > 0 ? (unsigned)n * factorial(n - 1) : 1;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        puts("usage: factorial N");
        return 2;
    }
    printf("%d\n", (int)factorial(strtol(argv[1], NULL, 10)));
    return 0;
}
