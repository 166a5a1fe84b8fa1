# The firmware images. MARCH=rv32im builds them without compressed instructions.
MARCH ?= rv32imc
BOARDS := hifive1 hifive1-revb sifive_e virt
chip_of = $(if $(filter virt,$(1)),virt,fe310)

LIBC := $(SHARE)/libc
# With _zicsr in -march, Debian's GCC would pick its 64-bit libgcc; the older ISA spec implies it.
TARGET_ARCH_FLAGS := -march=$(MARCH) -mabi=ilp32 -misa-spec=2.2 -mstrict-align
# C23 goes by its draft name, since Debian's cross compiler is GCC 12.
# A jump table would be read from flash, which costs hundreds of cycles.
TARGET_FLAGS := $(TARGET_ARCH_FLAGS) -std=c2x $(WARNINGS) -Os -g -ffunction-sections \
    -fdata-sections -fno-jump-tables -fno-tree-switch-conversion -ffile-prefix-map=$(CURDIR)=. \
    -I. -Ifirmware -isystem $(LIBC)/include -DHALFWORD_VERSION='"$(VERSION)"'
TARGET_LDFLAGS := -nostdlib -Llinker -L$(LIBC)/lib \
    -Wl,--gc-sections,--emit-relocs,--nmagic,--build-id=sha1,--no-warn-rwx-segments

TARGET_OBJ := $(BUILD)/obj/$(MARCH)
target_objects = $(patsubst %,$(TARGET_OBJ)/%.o,$(basename $(wildcard $(1))))
FIRMWARE_OBJECTS := $(call target_objects,bsp/*.[cS] firmware/*/*.[cS])
IMAGES := $(BOARDS:%=$(BUILD)/firmware/%.elf)

# The core is built for speed. Tuning for size only keeps a multiply from becoming four shifts and adds.
$(TARGET_OBJ)/firmware/rvc/%.o: TARGET_FLAGS += -std=c89 -Wpedantic -ffreestanding -O2 -mtune=size

$(LIBC)/lib/libc.a:
	@command -v $(CROSS)gcc >/dev/null || \
	    { echo "$(CROSS)gcc is missing: 'make setup' installs it, or set CROSS=." >&2; exit 1; }
	@mkdir -p $(SHARE)
	$(Q)folder=$$(scripts/newlib.sh $(MARCH)) && ln -sfn "$$folder" $(LIBC)

$(SHARE)/firmware:
	@mkdir -p $(SHARE) $(BUILD)/firmware
	$(Q)ln -sfn ../../firmware $@

define compile_for_target
$(call say,CC)
$(Q)$(CROSS)gcc $(TARGET_FLAGS) -MMD -MP -c $< -o $@
endef

$(TARGET_OBJ)/%.o: %.c mk/firmware.mk | $(LIBC)/lib/libc.a
	$(compile_for_target)

$(TARGET_OBJ)/%.o: %.S mk/firmware.mk | $(LIBC)/lib/libc.a
	$(compile_for_target)

.SECONDEXPANSION:
$(IMAGES): $(BUILD)/firmware/%.elf: $(FIRMWARE_OBJECTS) $(TARGET_OBJ)/bsp/boards/%.o \
        $$(call target_objects,bsp/$$(call chip_of,$$*)/*.c) \
        $(wildcard linker/*) scripts/stack-depth.awk | $(SHARE)/firmware
	$(call say,LD)
	$(Q)$(CROSS)gcc $(TARGET_ARCH_FLAGS) $(TARGET_LDFLAGS) -T $*.ld $(filter %.o,$^) \
	    -Wl,--start-group -lc -lm -lgcc -Wl,--end-group -o $@
	$(Q)$(CROSS)objdump -td --no-show-raw-insn $@ | \
	    awk -f scripts/stack-depth.awk linker/calls.txt - >$(@:.elf=.stack)

.PHONY: firmware
all: firmware
firmware: $(IMAGES)
