#include "listing/assembly.h"

#include "rvc/steps.h"
#include "rvc/usage.h"

#include <stdio.h>

#define PRINT(...) snprintf(text, ASSEMBLY_MAX, __VA_ARGS__)

// By funct3.
static const char *const operations[8] = {"add", "sll", "slt", "sltu", "xor", "srl", "or", "and"};
static const char *const alternates[8] = {[RV_ADD] = "sub", [RV_SRL] = "sra"};
static const char *const immediates[8] = {"addi", "slli", "slti", "sltiu",
                                          "xori", "srli", "ori",  "andi"};
static const char *const products[8] = {"mul", "mulh", "mulhsu", "mulhu",
                                        "div", "divu", "rem",    "remu"};
static const char *const branches[8] = {"beq", "bne", [RV_BLT] = "blt", "bge", "bltu", "bgeu"};
static const char *const loads[8] = {"lb", "lh", "lw", [RV_BYTE_UNSIGNED] = "lbu", "lhu"};
static const char *const stores[8] = {"sb", "sh", "sw"};
static const char *const float_loads[8] = {[RV_WORD] = "flw", "fld"};
static const char *const float_stores[8] = {[RV_WORD] = "fsw", "fsd"};
static const char *const csr_accesses[8] = {nullptr, "csrrw",  "csrrs",  "csrrc",
                                            nullptr, "csrrwi", "csrrsi", "csrrci"};

static bool is_shift(uint32_t word)
{
    return rv_funct3(word) == RV_SLL || rv_funct3(word) == RV_SRL;
}

static const char *system_name(uint32_t word)
{
    return word == RV_ECALL    ? "ecall"
           : word == RV_EBREAK ? "ebreak"
           : word == RV_MRET   ? "mret"
           : word == RV_WFI    ? "wfi"
                               : csr_accesses[rv_funct3(word)];
}

// Null for an instruction of another extension.
static const char *name_of(uint32_t word)
{
    unsigned funct3 = rv_funct3(word), funct7 = rv_funct7(word);
    switch (rv_opcode(word)) {
    case RV_OP:
        return funct7 == RV_BASE        ? operations[funct3]
               : funct7 == RV_MULDIV    ? products[funct3]
               : funct7 == RV_ALTERNATE ? alternates[funct3]
                                        : nullptr;
    case RV_OP_IMM:
        return !is_shift(word) || funct7 == RV_BASE         ? immediates[funct3]
               : funct7 == RV_ALTERNATE && funct3 == RV_SRL ? "srai"
                                                            : nullptr;
    case RV_BRANCH:
        return branches[funct3];
    case RV_LOAD:
        return loads[funct3];
    case RV_STORE:
        return stores[funct3];
    case RV_LOAD_FP:
        return float_loads[funct3];
    case RV_STORE_FP:
        return float_stores[funct3];
    case RV_LUI:
        return "lui";
    case RV_AUIPC:
        return "auipc";
    case RV_JAL:
        return "jal";
    case RV_JALR:
        return funct3 == 0 ? "jalr" : nullptr;
    case RV_MISC_MEM:
        return funct3 == 0 ? "fence" : funct3 == 1 ? "fence.i" : nullptr;
    case RV_SYSTEM:
        return system_name(word);
    default:
        return nullptr;
    }
}

void assembly_text(char text[ASSEMBLY_MAX], uint32_t instruction)
{
    uint32_t word = rvc_as_word(instruction);
    const char *name = name_of(word), *rd = rv_register_name(rv_rd(word));
    const char *rs1 = rv_register_name(rv_rs1(word)), *rs2 = rv_register_name(rv_rs2(word));
    unsigned opcode = rv_opcode(word), csr = rv_bits(word, 31, 20);
    if (!name)
        PRINT("(not RV32IMC)");
    else if (opcode == RV_OP)
        PRINT("%s %s,%s,%s", name, rd, rs1, rs2);
    else if (opcode == RV_OP_IMM)
        PRINT("%s %s,%s,%d", name, rd, rs1, is_shift(word) ? (int)rv_rs2(word) : rv_imm_i(word));
    else if (opcode == RV_BRANCH)
        PRINT("%s %s,%s,.%+d", name, rs1, rs2, rv_imm_b(word));
    else if (opcode == RV_JAL)
        PRINT("%s %s,.%+d", name, rd, rv_imm_j(word));
    else if (opcode == RV_LOAD || opcode == RV_JALR)
        PRINT("%s %s,%d(%s)", name, rd, rv_imm_i(word), rs1);
    else if (opcode == RV_STORE)
        PRINT("%s %s,%d(%s)", name, rs2, rv_imm_s(word), rs1);
    else if (opcode == RV_LOAD_FP)
        PRINT("%s f%u,%d(%s)", name, rv_rd(word), rv_imm_i(word), rs1);
    else if (opcode == RV_STORE_FP)
        PRINT("%s f%u,%d(%s)", name, rv_rs2(word), rv_imm_s(word), rs1);
    else if (opcode == RV_LUI || opcode == RV_AUIPC)
        PRINT("%s %s,0x%x", name, rd, rv_bits(word, 31, 12));
    else if (opcode == RV_SYSTEM && rv_funct3(word) > 4)
        PRINT("%s %s,0x%x,%u", name, rd, csr, rv_rs1(word));
    else if (opcode == RV_SYSTEM && rv_funct3(word) > 0)
        PRINT("%s %s,0x%x,%s", name, rd, csr, rs1);
    else
        PRINT("%s", name);
}
