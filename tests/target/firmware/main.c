// Prints what a firmware can observe of its linker script, leaving out what may rightly change.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define VALUE(symbol)                        \
    ({                                       \
        uintptr_t value = (uintptr_t)symbol; \
        __asm__("" : "+r"(value));           \
        value;                               \
    })

extern char _start[], _stext[], _etext[], _sdata[], _edata[], _sidata[], __image_end[];
extern char __ramfunc_start[], __ramfunc_end[];
extern char __text_size[], __ramfunc_size[], __data_size[], __image_size[];
extern const uint32_t probe[] __attribute__((weak));
extern char probe_value[] __attribute__((weak)), probe_truth[] __attribute__((weak));

__attribute__((section(".config"), used)) const volatile uint32_t settings[] = {0xc0ffee, 42};

static volatile int counter = 5, zeroed;
static volatile char greeting[40] = "initialised";

__attribute__((noinline)) static int in_flash(int value)
{
    return value * counter + 1;
}

__attribute__((section(".itim"), noinline)) int in_itim(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += in_flash(i) ^ sum;
    return sum;
}

__attribute__((section(".ramfunc"), noinline)) int in_data(int count)
{
    int sum = 1;
    while (count-- > 0)
        sum = sum * 3 + in_itim(count) + counter;
    return sum;
}

int main(void)
{
    printf("data is its image: %d\n", memcmp(_sdata, _sidata, VALUE(__data_size)) == 0);
    printf("%s %d %d %d\n", (char *)greeting, zeroed, in_itim(9), in_data(7));
    printf("settings %x %u\n", (unsigned)settings[0], (unsigned)settings[1]);
    printf("text size: %d\n", VALUE(_etext) - VALUE(_stext) == VALUE(__text_size));
    printf("text end: %u\n", (unsigned)VALUE(_etext) % 4);
    printf("data size: %d\n", VALUE(_edata) - VALUE(_sdata) == VALUE(__data_size));
    printf("functions: %d\n",
           VALUE(__ramfunc_end) - VALUE(__ramfunc_start) == VALUE(__ramfunc_size));
    printf("image end: %d\n", VALUE(_sidata) + VALUE(__data_size) == VALUE(__image_end));
    printf("image size: %d\n", VALUE(_start) + VALUE(__image_size) == VALUE(__image_end));
    if (VALUE(probe))
        printf("probe: %d\n", probe[0] + VALUE(_stext) * probe[1] == VALUE(probe_truth));
    if (VALUE(probe_value))
        printf("probe: %d\n", VALUE(probe_value) + VALUE(_stext) == VALUE(probe_truth));
    return 0;
}
