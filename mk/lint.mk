# Formatting and static checks. FILES=... checks only those.
FILES ?= $(shell find . -path ./$(BUILD) -prune -o -name '.*_cache' -prune -o -path ./.git -prune \
    -o -type f -printf '%P\n')
C_FILES = $(filter %.c %.h %.cpp,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
SHELL_FILES = $(filter %.sh .ci/run %/run_autograder,$(FILES))

TARGET_C = $(filter bsp/% firmware/% examples/% tests/corpus/% tests/target/%,$(filter %.c,$(FILES)))
HOST_C = $(filter-out $(TARGET_C),$(filter %.c,$(FILES)))
TIDY_TARGET_FLAGS := --target=riscv32-unknown-elf -march=rv32imc -std=c23 $(WARNINGS) -I. -Ifirmware \
    -isystem $(BUILD)/include -isystem $(LIBC)/include -idirafter /usr/include/stb -DHALFWORD_VERSION='"$(VERSION)"'

# Runs a command on a list of files, unless the list is empty.
check = $(if $(2),$(1) $(2))

.PHONY: lint lint-style lint-tidy
lint: ## check formatting and run the static checkers
	@scripts/setup.sh build lint
	@$(MAKE) $(SUBMAKE) -k lint-style lint-tidy

lint-style:
	$(Q)$(call check,clang-format-22 --dry-run --Werror,$(C_FILES))
	$(Q)$(call check,flake8,$(PYTHON_FILES))
	$(Q)$(call check,mypy --strict --cache-dir=$(BUILD)/mypy,$(filter-out tests/%,$(PYTHON_FILES)))
	$(Q)$(call check,shellcheck,$(SHELL_FILES))

lint-tidy: $$(addprefix tidy-host/,$$(HOST_C)) $$(addprefix tidy-target/,$$(TARGET_C))

# clang-tidy counts the warnings that it suppressed in system headers, even when told to be quiet.
tidy = output=$$(clang-tidy-22 --quiet $* -- $(1) 2>&1) || { echo "$$output"; exit 1; }

tidy-host/%:
	$(Q)$(call tidy,$(HOST_FLAGS))

# The examples include the core's headers by their installed names.
$(BUILD)/include/halfword:
	@mkdir -p $(@D) && ln -sfnr firmware/rvc $@

tidy-target/%: | $(LIBC)/lib/libc.a $(BUILD)/include/halfword
	$(Q)$(call tidy,$(TIDY_TARGET_FLAGS))
