// Tabulates the C library's mathematical functions, in software floating point.
#define _GNU_SOURCE
#include "corpus.h"

#include <math.h>

static double (*const unary[])(double) = {sin,  cos,  tan,   asin,  acos,  atan,  sinh,  cosh,
                                          tanh, exp,  expm1, log,   log10, log1p, sqrt,  cbrt,
                                          erf,  erfc, floor, round, asinh, j0,    lgamma};
static double (*const binary[])(double, double) = {pow, atan2, hypot, fmod, remainder};
static float (*const single[])(float) = {sinf, tanf, expf, logf, sqrtf, atanf, tanhf};

int main(void)
{
    static const double points[] = {0.03125, 0.7, -0.45, 2.5, 31.4, 1e9};
    for (size_t p = 0; p < COUNT(points); p++) {
        double results[COUNT(unary) + COUNT(binary) + COUNT(single)], *next = results;
        for (size_t i = 0; i < COUNT(unary); i++)
            *next++ = unary[i](points[p]);
        for (size_t i = 0; i < COUNT(binary); i++)
            *next++ = binary[i](points[p], 1.75);
        for (size_t i = 0; i < COUNT(single); i++)
            *next++ = single[i]((float)points[p]);
        printf("%g: %.15g %.9e\n", points[p], results[0], results[COUNT(unary)]);
        print_digest("results", results, sizeof results);
    }
    return 0;
}
