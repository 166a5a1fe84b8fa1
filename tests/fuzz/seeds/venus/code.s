#define COUNT t0
#define STEP addi COUNT, COUNT -1
main: odd-name!:
1:  li COUNT 0x12345678
    STEP
    #HOOK
    lw a0 LIMIT(sp)
    sw a0 (sp)
    sb a0 main t1
    la a1 odd-name!+4
    sge a0 a1 x31
    lui a0 -1
    srai a0 a0 31
    bnez COUNT 1b
    beq a0 a1 8
    jalr ra a0 0
    call elsewhere
    0x00000013
#undef COUNT
#ifdef LIMIT
#if 0
#elif 1
#else
    nop
#endif
#endif
    ebreak
    ecall
