// The monitor's own traps. An exception prints its cause on the UART and boots the image again.
#ifndef BSP_TRAP_H
#define BSP_TRAP_H

// Installs the handler, and enables the UART's interrupt alone.
void traps_init(void);

#endif
