/* QEMU's virt has only RAM, whose first part stands in for flash. */
MEMORY
{
    flash (rx) : ORIGIN = 0x80000000, LENGTH = 1M
    ram (rwx) : ORIGIN = 0x80100000, LENGTH = 64M
}
INCLUDE sections.ld
