# The ELF fuzz target starts from small objects, an archive and executables, built from tests.
ELF_SEEDS := $(BUILD)/fuzz/seeds/elf

$(ELF_SEEDS): tests/support/elf_seeds.py $(wildcard tests/target/layout/* tests/target/firmware/*)
	$(call say,SEED)
	$(Q)BUILD=$(BUILD) PYTHONPATH=tests $(PYTHON) $< $@ && touch $@

$(BUILD)/tests/fuzz_elf: | $(ELF_SEEDS)

.PHONY: self-hosting layouts
self-hosting: all ## run all the firmware's tests on images that it has compressed itself
	SELF_HOSTING=all $(PYTHON) -m pytest tests/e2e/test_self_hosting.py

layouts: host ## check hand-written assembly with every assembler, linker and option
	LAYOUT=all $(PYTHON) -m pytest -n auto tests/e2e/test_elf_layout.py
