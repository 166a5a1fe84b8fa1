// squares.s in C.
#include <stdio.h>
#include <stdlib.h>

static unsigned square(unsigned n)
{
    return n * n;
}

static unsigned sum_squares(int count, char **numbers)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum += square((unsigned)strtol(numbers[i], NULL, 10));
    return sum;
}

int main(int argc, char **argv)
{
    printf("%d\n", (int)sum_squares(argc - 1, argv + 1));
    return 0;
}
