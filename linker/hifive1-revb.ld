/* HiFive1 rev B. The bootloader has the flash below the entry. */
MEMORY
{
    flash (rx) : ORIGIN = 0x20010000, LENGTH = 4M - 64K
    ram (rwx) : ORIGIN = 0x80000000, LENGTH = 16K
}
INCLUDE sections.ld
