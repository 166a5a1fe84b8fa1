CROSS ?= riscv64-unknown-elf-
FLAGS = -march=rv32im -mabi=ilp32 -Os --specs=picolibc.specs \
    -Wl,--defsym=__flash=0x80000000,--defsym=__ram=0x80100000

firmware.bin: firmware.elf
	$(CROSS)objcopy -O binary $< $@

firmware.elf: linked.elf
	halfword compress -Oz $< -o $@

linked.elf: main.c
	$(CROSS)gcc $(FLAGS) -Wl,--emit-relocs $^ -o $@
