// REQUEST_TRANSLATE: the core's steps, fed from the host. Only the address map is held here.
#ifndef MONITOR_TRANSLATE_H
#define MONITOR_TRANSLATE_H

#include <stdint.h>

uint32_t translate_word_limit(void);
void translate_serve(void);

#endif
