# Running, flashing and debugging the firmware.
SAMPLE := $(BUILD)/sample/core.hex

.PHONY: run sample flash debug budgets
run: ## set up what is missing, then compress a sample on QEMU sifive_e
	@scripts/setup.sh build run
	@$(MAKE) $(SUBMAKE) all sample
	$(BIN)/halfword compress --on qemu $(SAMPLE) -o $(SAMPLE:.hex=-rvc.hex)
	@$(BIN)/halfword explain $(SAMPLE) 2>/dev/null | sed -n '1,13p'

# The core itself, compiled without compressed instructions.
sample: $(SAMPLE)
$(SAMPLE): $(CORE_SOURCES)
	$(call say,CC)
	$(Q)$(CROSS)gcc -march=rv32im -mabi=ilp32 -Os -ffreestanding -nostdlib -Wl,-e0 \
	    -Wl,--unresolved-symbols=ignore-all $^ -o $(@:.hex=.elf)
	$(Q)$(CROSS)objdump -d $(@:.hex=.elf) | awk '$$1 ~ /^[0-9a-f]+:$$/ { print $$2 }' >$@

flash: all ## write the firmware to a board (BOARD=hifive1 or hifive1-revb)
	@scripts/setup.sh board
	$(BIN)/halfword flash --board '$(BOARD)'

debug: firmware ## attach GDB to QEMU, or with a real BOARD=... to OpenOCD
	@scripts/setup.sh run board
	@scripts/debug.sh '$(or $(BOARD),sifive_e)' '$(BUILD)/firmware/$(or $(BOARD),sifive_e).elf' $(GDB_OPTIONS)

budgets: firmware ## print each image's flash, RAM and stack, and fail above the budgets
	@scripts/budgets.sh 167936 2432 1280 $(IMAGES)
