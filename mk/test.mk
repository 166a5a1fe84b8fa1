# Unit tests, fuzz targets and benchmarks. The first two run under ASan and UBSan.
CHECKED_CC ?= clang-22
CHECKED_OBJ := $(BUILD)/obj/checked
CHECKED_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
CHECKED_ARCHIVE := $(CHECKED_OBJ)/checked.a
# Firmware that also builds on the host, where tests stand in for what lies below it.
PORTABLE_FIRMWARE := bsp/serial.c bsp/plic.c bsp/timer.c $(wildcard bsp/fe310/*.c firmware/monitor/*.c)

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/tests/%,$(wildcard tests/fuzz/fuzz_*.c))
TEST_TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tests/%,$(wildcard tests/tools/*.c))
CORE_COUNTER := $(BUILD)/tests/count_core.elf
FUZZ_SECONDS ?= 600

$(CHECKED_OBJ)/%.o: %.c mk/test.mk | host-packages
	$(call say,CC)
	$(Q)$(CHECKED_CC) $(HOST_FLAGS) $(CHECKED_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(CHECKED_ARCHIVE): $$(patsubst %.c,$(CHECKED_OBJ)/%.o,$(HOST_SOURCES) $$(PORTABLE_FIRMWARE))
	$(Q)rm -f $@ && $(AR) rcsTP $@ $^

$(UNIT_TESTS): $(BUILD)/tests/%: $(CHECKED_OBJ)/tests/unit/%.o $(CHECKED_ARCHIVE)
	$(call say,LD)
	$(Q)$(CHECKED_CC) $(CHECKED_FLAGS) $(filter %.o,$^) $(CHECKED_ARCHIVE) $(HOST_LIBS) -lcmocka -o $@

$(FUZZERS): $(BUILD)/tests/%: $(CHECKED_OBJ)/tests/fuzz/%.o $(CHECKED_ARCHIVE)
	$(call say,LD)
	$(Q)$(CHECKED_CC) $(CHECKED_FLAGS) -fsanitize=fuzzer $(filter %.o,$^) $(CHECKED_ARCHIVE) $(HOST_LIBS) -o $@

$(BUILD)/tests/test_fe310: $(CHECKED_OBJ)/tests/models/fe310.o

$(CORE_COUNTER): $(call target_objects,tests/target/count_core.c bsp/*.[cS] bsp/virt/*.c \
        bsp/boards/virt.c $(CORE_SOURCES))
	$(call say,LD)
	$(Q)$(CROSS)gcc $(TARGET_ARCH_FLAGS) $(TARGET_LDFLAGS) -T virt.ld $^ -lc -lgcc -o $@

$(TEST_TOOLS): $(BUILD)/tests/%: $(HOST_OBJ)/tests/tools/%.o $(HOST_ARCHIVE)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $^ $(HOST_LIBS) -o $@

.PHONY: test test-programs fuzz bench sweep grade
test-programs: installable $(UNIT_TESTS) $(FUZZERS) $(TEST_TOOLS) $(CORE_COUNTER)

test: ## set up what is missing, then run every test (TESTS=... picks some)
	@scripts/setup.sh build run board grade deb test
	@$(MAKE) $(SUBMAKE) test-programs
	$(PYTHON) -m pytest -n auto $(TESTS)

fuzz: $(FUZZERS) ## run each fuzz target for FUZZ_SECONDS (FUZZERS=... picks some)
	@set -e; for fuzzer in $^; do \
	    name=$${fuzzer##*/fuzz_}; mkdir -p $(BUILD)/fuzz/$$name; \
	    $$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$(BUILD)/fuzz/$$name- \
	        $(BUILD)/fuzz/$$name $$(ls -d tests/fuzz/seeds/$$name $(BUILD)/fuzz/seeds/$$name 2>/dev/null); \
	done

bench: ## measure speed and size beside their peers (BENCH=... picks some)
	@scripts/setup.sh build run test bench
	@$(MAKE) $(SUBMAKE) -s all $(TEST_TOOLS) $(CORE_COUNTER)
	PYTHONPATH=tests $(PYTHON) tests/bench/main.py $(BENCH)

sweep: all $(TEST_TOOLS) ## check all 2^30 instruction words against binutils and LLVM
	SWEEP=all $(PYTHON) -m pytest -n auto tests/e2e/test_encodings.py

CASES ?= tests/cases
grade: ## score a folder of course cases (CASES=...), on sifive_e and under valgrind
	@scripts/setup.sh build run grade
	@$(MAKE) $(SUBMAKE) -s all
	@scripts/grade.sh $(BIN) "$$FOLDER"
grade: export FOLDER := $(call from_home,$(CASES))
