// The FE310's clock, UART, GPIO, PLIC and timer registers as its manual describes them. Unlike
// QEMU, it forgives nothing: a broken rule fails the test, and a ninth byte is lost.
#ifndef MODELS_FE310_H
#define MODELS_FE310_H

#include <stdint.h>

struct fe310 {
    double now; // seconds
    unsigned overruns;

    // The far end of the wire. A byte crosses unharmed only if the two rates are within 3%.
    uint32_t peer_baud;
    int (*peer_transmit)(void); // the next byte, or -1
    void (*peer_receive)(uint8_t byte);
};

extern struct fe310 fe310;

// Registers that have no reset value hold noise. A bootloader may have left the PLL running.
void fe310_reset(bool after_bootloader);

// Lets time pass, as code that touches no register does. Interrupts are taken meanwhile.
void fe310_spend(double seconds);

double fe310_core_hz(void);
double fe310_baud(void);

#endif
