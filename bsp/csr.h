// Machine-mode control and status registers, named as in the privileged ISA manual.
#ifndef BSP_CSR_H
#define BSP_CSR_H

#include <stdint.h>

#define csr_read(name)                                         \
    ({                                                         \
        uint32_t csr_value;                                    \
        __asm__ volatile("csrr %0, " #name : "=r"(csr_value)); \
        csr_value;                                             \
    })
#define csr_apply(operation, name, value) \
    __asm__ volatile(operation " " #name ", %0" ::"rK"((uint32_t)(value)) : "memory")
#define csr_write(name, value) csr_apply("csrw", name, value)
#define csr_set(name, bits) csr_apply("csrs", name, bits)
#define csr_clear(name, bits) csr_apply("csrc", name, bits)

#define MSTATUS_MIE (1U << 3)
#define MSTATUS_MPIE (1U << 7)
#define MSTATUS_MPP (3U << 11)

#define MIE_TIMER (1U << 7)
#define MIE_EXTERNAL (1U << 11)

#define CAUSE_FETCH_MISALIGNED 0U
#define CAUSE_FETCH_FAULT 1U
#define CAUSE_ILLEGAL 2U
#define CAUSE_BREAKPOINT 3U
#define CAUSE_LOAD_MISALIGNED 4U
#define CAUSE_LOAD_FAULT 5U
#define CAUSE_STORE_MISALIGNED 6U
#define CAUSE_STORE_FAULT 7U
#define CAUSE_USER_ECALL 8U
#define CAUSE_MACHINE_ECALL 11U
#define CAUSE_INTERRUPT (1U << 31)
#define CAUSE_TIMER_INTERRUPT (CAUSE_INTERRUPT | 7U)

#endif
