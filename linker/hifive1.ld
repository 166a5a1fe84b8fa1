/* HiFive1 rev A. The bootloader has the flash below the entry. */
MEMORY
{
    flash (rx) : ORIGIN = 0x20400000, LENGTH = 12M
    ram (rwx) : ORIGIN = 0x80000000, LENGTH = 16K
}
INCLUDE sections.ld
