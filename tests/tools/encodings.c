// The fast half of tests/e2e/test_encodings.py.
//
//   encodings expand               each halfword and its expansion, or 0
//   encodings sweep TABLE STRIDE   checks every STRIDEth word against a reference's expansions
//   encodings source PART PARTS    assembly for one part of the words that might compress;
//                                  with 0 parts, for every register but only edge immediates
//   encodings compare PART PARTS   checks an assembler's code for that, from standard input
#include "listing/assembly.h"
#include "rvc/steps.h"

#include <glib.h>
#include <stdio.h>

static unsigned long faults;

static void complain(uint32_t word, uint32_t half, const char *what)
{
    if (faults++ < 20)
        printf("%08x -> %04x: %s\n", word, half, what);
}

// ---- What an instruction does, told without the core's tables ----

constexpr int STATES = 40;
static uint32_t states[STATES][32];

static void fill_states(void)
{
    static const uint32_t edges[] = {0, UINT32_MAX, 0x7fffffff, 0x80000000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t state = 0; state < STATES; state++)
        for (int reg = 1; reg < 32; reg++)
            states[state][reg] = state < G_N_ELEMENTS(edges) ? edges[state] : g_rand_int(random);
    // Any two registers are in both orders somewhere, and each is tiny and huge.
    for (uint32_t reg = 1; reg < 32; reg++) {
        states[4][reg] = reg;
        states[5][reg] = 32 - reg;
    }
}

static bool is_arithmetic(uint32_t word)
{
    unsigned funct3 = rv_funct3(word), funct7 = rv_funct7(word);
    bool alternate = funct7 == RV_ALTERNATE;
    if (rv_opcode(word) == RV_OP)
        return funct7 == 0 || (alternate && (funct3 == RV_ADD || funct3 == RV_SRL));
    if (rv_opcode(word) == RV_OP_IMM && (funct3 == RV_SLL || funct3 == RV_SRL))
        return funct7 == 0 || (alternate && funct3 == RV_SRL);
    return rv_opcode(word) == RV_OP_IMM || rv_opcode(word) == RV_LUI;
}

static uint32_t evaluate(uint32_t word, const uint32_t *x)
{
    bool on_registers = rv_opcode(word) == RV_OP, alternate = rv_funct7(word) == RV_ALTERNATE;
    uint32_t a = x[rv_rs1(word)], b = on_registers ? x[rv_rs2(word)] : (uint32_t)rv_imm_i(word);
    if (rv_opcode(word) == RV_LUI)
        return (uint32_t)rv_imm_u(word);
    const uint32_t results[] = {
        on_registers && alternate ? a - b : a + b, a << b % 32,
        (int32_t)a<(int32_t)b, a<b, a ^ b, alternate ? (uint32_t)((int32_t)a >> b % 32) : a>> b %
            32,
        a | b, a & b};
    return results[rv_funct3(word)];
}

// Equal for two instructions with the same effect.
static uint64_t effect(uint32_t word)
{
    if (rv_opcode(word) == RV_BRANCH && rv_funct3(word) <= RV_BNE && rv_rs1(word) == RV_ZERO)
        return rv_with_imm_b(rv_encode(RV_BRANCH, rv_funct3(word), 0, 0, rv_rs2(word), 0),
                             rv_imm_b(word));
    if (!is_arithmetic(word))
        return word;
    uint64_t hash = rv_rd(word) + 1;
    for (int state = 0; state < STATES; state++)
        hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + evaluate(word, states[state]);
    return hash | UINT64_C(1) << 63;
}

// ---- The sweep ----

// From the reference. An expansion is 0 if the halfword is reserved.
static struct {
    uint32_t word, is_hint;
} table[1 << 16];
static uint64_t short_effects[1 << 18]; // a hash set

static uint64_t *slot_of(uint64_t key)
{
    size_t slot = key * 0x9e3779b97f4a7c15U >> 46;
    while (short_effects[slot] != 0 && short_effects[slot] != key)
        slot = (slot + 1) % G_N_ELEMENTS(short_effects);
    return &short_effects[slot];
}

// sltz has the effect of a shift by 31, but it is no move or constant, so the profile leaves it.
static bool is_sltz(uint32_t word)
{
    return is_arithmetic(word) && rv_opcode(word) != RV_LUI && rv_funct3(word) == RV_SLT &&
           rv_imm_i(word) == 0 && rv_rs1(word) != RV_ZERO;
}

static bool must_stay(uint32_t word)
{
    return is_sltz(word) || word == RV_EBREAK || word == RV_UNIMP ||
           (is_arithmetic(word) && !rv_rd(word) && word != RV_NOP);
}

static bool check_word(uint32_t word)
{
    uint64_t wanted = effect(word);
    uint32_t full = rvc_compress(word, RVC_WITH_F | RVC_WITH_D),
             course = rvc_compress(word, RVC_COURSE);
    if (full == word ? *slot_of(wanted) != 0 && !must_stay(word) : must_stay(word))
        complain(word, full, full == word ? "a halfword has its effect" : "must stay");
    if (full != word && (table[full].is_hint || effect(table[full].word) != wanted))
        complain(word, full, "a HINT, reserved, or another effect");
    if (course != word && table[course].word != word)
        complain(word, course, "not the course's one spelling");
    return full != word;
}

static void sweep(const char *path, uint32_t stride)
{
    g_autofree char *bytes = nullptr;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, nullptr) || size != sizeof table)
        g_error("%s is no table", path);
    memcpy(table, bytes, size);
    fill_states();
    for (size_t half = 0; half < G_N_ELEMENTS(table); half++)
        if (table[half].word && !table[half].is_hint)
            *slot_of(effect(table[half].word)) = effect(table[half].word);
    unsigned long words = 0, compressed = 0;
    for (uint32_t upper = 0; upper < 1U << 30; upper += stride, words++)
        compressed += check_word(upper << 2 | 3);
    printf("%lu words, %lu compress\n", words, compressed);
}

// ---- Against an assembler ----

static bool is_edge(int32_t immediate)
{
    static const int32_t edges[] = {-2048, -528, -512, -258, -256, -34, -33, -32,  -16,
                                    -2,    -1,   0,    1,    2,    4,   16,  31,   32,
                                    124,   128,  248,  252,  254,  256, 496, 1020, 1024};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        if (immediate == edges[i])
            return true;
    return false;
}

static void visit_with(int32_t imm, uint32_t first, uint32_t second, void (*visit)(uint32_t))
{
    for (uint32_t funct3 = 0; funct3 < 8; funct3++)
        if (is_arithmetic(rv_with_imm_i(rv_encode(RV_OP_IMM, funct3, 0, 0, 0, 0), imm)))
            visit(rv_with_imm_i(rv_encode(RV_OP_IMM, funct3, 0, first, second, 0), imm));
    visit(rv_with_imm_i(rv_encode(RV_JALR, 0, 0, first, second, 0), imm));
    visit(rv_with_imm_i(rv_encode(RV_LOAD, RV_WORD, 0, first, second, 0), imm));
    visit(rv_with_imm_s(rv_encode(RV_STORE, RV_WORD, 0, 0, first, second), imm));
    for (uint32_t width = RV_WORD; width <= RV_DOUBLE; width++) {
        visit(rv_with_imm_i(rv_encode(RV_LOAD_FP, width, 0, first, second, 0), imm));
        visit(rv_with_imm_s(rv_encode(RV_STORE_FP, width, 0, 0, first, second), imm));
    }
    for (uint32_t condition = RV_BEQ; condition <= RV_BNE && imm % 2 == 0; condition++)
        visit(rv_with_imm_b(rv_encode(RV_BRANCH, condition, 0, 0, first, second), imm));
    if (second == 0) {
        visit(rv_with_imm_u(rv_encode(RV_LUI, 0, 0, first, 0, 0), imm * 4096));
        visit(rv_with_imm_j(rv_encode(RV_JAL, 0, 0, first, 0, 0), imm * 2));
    }
}

// Each instruction that RVC has a form of, with every register and 12-bit immediate.
static void visit_candidates(int part, int parts, void (*visit)(uint32_t))
{
    for (int32_t imm = -2048; imm < 2048; imm++)
        for (uint32_t pair = 0;
             pair < 1024 && (parts ? (imm + 2048) % parts == part : is_edge(imm)); pair++)
            visit_with(imm, pair / 32, pair % 32, visit);
    for (uint32_t fields = 0; part == 0 && fields < 1U << 19; fields++) {
        uint32_t word = RV_OP | rv_bits(fields, 17, 0) << 7 | rv_bits(fields, 18, 18) << 30;
        if (is_arithmetic(word))
            visit(word);
    }
}

static void print_source(uint32_t word)
{
    char text[ASSEMBLY_MAX];
    assembly_text(text, word);
    puts(text);
}

static unsigned long theirs_compressed;

static void compare_next(uint32_t word)
{
    uint32_t theirs = 0;
    if (fread(&theirs, 2, 1, stdin) != 1 ||
        (rv_is_wide(theirs) && fread((char *)&theirs + 2, 2, 1, stdin) != 1))
        g_error("the assembler's code ends early");
    theirs_compressed += !rv_is_wide(theirs);
    if (rv_is_wide(theirs) && theirs != word)
        complain(word, theirs, "its text assembles to another word");
    if (!rv_is_wide(theirs) && rvc_compress(word, RVC_WITH_F | RVC_WITH_D) == word &&
        !must_stay(word))
        complain(word, theirs, "only the assembler compresses it");
}

int main(int argc, char **argv)
{
    int last = argc == 4 ? (int)strtol(argv[3], nullptr, 10) : 0;
    if (argc != 4) {
        for (uint32_t half = 0; half < 1U << 16; half++)
            if (!rv_is_wide(half))
                printf("%x %x\n", half, rvc_expand(half, RVC_WITH_F | RVC_WITH_D));
    } else if (strcmp(argv[1], "sweep") == 0) {
        sweep(argv[2], (uint32_t)last);
    } else if (strcmp(argv[1], "source") == 0) {
        visit_candidates((int)strtol(argv[2], nullptr, 10), last, print_source);
    } else {
        visit_candidates((int)strtol(argv[2], nullptr, 10), last, compare_next);
        printf("%lu compress\n", theirs_compressed);
    }
    return faults > 0;
}
