/* QEMU's sifive_e has rev A's map. */
INCLUDE hifive1.ld
