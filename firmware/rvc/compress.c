#include "choose.h"

uint32_t rvc_choose(uint32_t word, unsigned mode)
{
    return choose(word, mode);
}

uint32_t rvc_compress(uint32_t word, unsigned mode)
{
    uint32_t choice = rvc_choose(word, mode);
    return IS_REFUSAL(choice) ? word : choice;
}
