// main.s and its imports in C.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_SIZE 100000000

struct matrix {
    uint32_t rows, columns;
    int32_t elements[];
};

static _Noreturn void give_up(const char *reason)
{
    puts(reason);
    exit(1);
}

static size_t count_of(const struct matrix *m)
{
    return (size_t)m->rows * m->columns;
}

static struct matrix *new_matrix(uint32_t rows, uint32_t columns)
{
    size_t size = sizeof(struct matrix) + sizeof(int32_t) * rows * columns;
    if ((uint64_t)rows * columns > LARGEST_SIZE || size > LARGEST_SIZE)
        give_up("out of memory");
    struct matrix *m = calloc(1, size);
    if (!m)
        give_up("out of memory");
    m->rows = rows;
    m->columns = columns;
    return m;
}

static struct matrix *read_matrix(const char *path)
{
    uint32_t shape[2];
    FILE *file = fopen(path, "rb");
    if (!file || fread(shape, sizeof shape, 1, file) != 1)
        give_up("cannot read a matrix");
    struct matrix *m = new_matrix(shape[0], shape[1]);
    if (fread(m->elements, sizeof(int32_t), count_of(m), file) != count_of(m))
        give_up("cannot read a matrix");
    fclose(file);
    return m;
}

static void write_matrix(const char *path, const struct matrix *m)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(m, sizeof(int32_t) * (count_of(m) + 2), 1, file) != 1 || fclose(file) != 0)
        give_up("cannot write the result");
}

// Frees both factors.
static struct matrix *multiply(struct matrix *left, struct matrix *right)
{
    if (left->columns != right->rows)
        give_up("the matrices do not fit each other");
    struct matrix *product = new_matrix(left->rows, right->columns);
    for (size_t i = 0; i < count_of(product); i++) {
        const int32_t *row = &left->elements[i / right->columns * left->columns];
        const int32_t *column = &right->elements[i % right->columns];
        uint32_t sum = 0;
        for (size_t k = 0; k < left->columns; k++)
            sum += (uint32_t)row[k] * (uint32_t)column[k * right->columns];
        product->elements[i] = (int32_t)sum;
    }
    free(left);
    free(right);
    return product;
}

static void relu(struct matrix *m)
{
    for (size_t i = 0; i < count_of(m); i++)
        if (m->elements[i] < 0)
            m->elements[i] = 0;
}

static int argmax(const struct matrix *m)
{
    size_t best = 0;
    for (size_t i = 1; i < count_of(m); i++)
        if (m->elements[i] > m->elements[best])
            best = i;
    return (int)best;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        give_up("usage: classifier M0 M1 INPUT OUTPUT");
    struct matrix *hidden = multiply(read_matrix(argv[1]), read_matrix(argv[3]));
    relu(hidden);
    struct matrix *scores = multiply(read_matrix(argv[2]), hidden);
    write_matrix(argv[4], scores);
    printf("%d\n", argmax(scores));
    free(scores);
    return 0;
}
