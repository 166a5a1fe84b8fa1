#include "loader/memory.h"

bool guest_may_write(const struct guest *guest, uint32_t address, uint32_t size)
{
    return memory_is_own(guest, address, size) || memory_is_libc_state(address, size);
}

bool guest_may_read(const struct guest *guest, uint32_t address, uint32_t size)
{
    return guest_may_write(guest, address, size) || memory_is_flash(address, size);
}

void memory_access(struct guest *guest, uint32_t word, uint32_t address)
{
    uint8_t *bytes = memory_at(address);
    uint32_t size = access_size(word);
    bool whole_word = size == 4 && address % 4 == 0;

    if (rv_opcode(word) == RV_STORE) {
        uint32_t value = guest->x[rv_rs2(word)];
        if (whole_word)
            *(uint32_t *)memory_at(address) = value;
        else
            for (uint32_t i = 0; i < size; i++)
                bytes[i] = (uint8_t)(value >> 8 * i);
        return;
    }

    uint32_t value = 0;
    if (whole_word)
        value = *(uint32_t *)memory_at(address);
    else
        for (uint32_t i = 0; i < size; i++)
            value |= (uint32_t)bytes[i] << 8 * i;
    guest->x[rv_rd(word)] = access_extend(word, value);
    guest->x[RV_ZERO] = 0;
}

void memory_clear(uint32_t start, uint32_t end)
{
    // Most words are zero already, and QEMU is slow to write a page that holds code.
    for (uint32_t *word = memory_at(start); word < (uint32_t *)memory_at(end); word++)
        if (*word != 0)
            *word = 0;
}
