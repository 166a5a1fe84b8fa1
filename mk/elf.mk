# The ELF fuzz target starts from small objects, an archive and executables, built from tests.
ELF_SEEDS := $(BUILD)/fuzz/seeds/elf

$(ELF_SEEDS): tests/support/elf_seeds.py $(wildcard tests/target/layout/* tests/target/firmware/*)
	$(call say,SEED)
	$(Q)BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) $< $@ && touch $@

$(BUILD)/tests/fuzz_elf: | $(ELF_SEEDS)
