# Halfword. `make help` lists the targets; each part of the build is a file in mk/.
VERSION := 0.1.0
BUILD ?= build
CROSS ?= riscv64-unknown-elf-
PYTHON ?= /usr/bin/python3
export CROSS BUILD

BIN := $(BUILD)/bin
SHARE := $(BUILD)/share/halfword
WARNINGS := -Wall -Wextra -Werror
CORE_SOURCES := $(wildcard firmware/rvc/*.c)

# For a make that runs after set-up has installed its tools: parallel, unless the user chose.
SUBMAKE = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Only some shells expand the ~ of PREFIX=~/.local.
from_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(subst ^~,,^$(1)),$(1))

# Commands are shown in brief; V=1 shows them whole.
Q := $(if $(V),,@)
say = @mkdir -p $(@D); $(if $(V),,echo "  $(1) $@")

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all setup clean help

all: ## build both commands and the four firmware images

setup: ## install the packages that building and running need
	@scripts/setup.sh build run

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

FIRST_PARTS := mk/host.mk mk/firmware.mk mk/test.mk
include $(FIRST_PARTS) $(filter-out $(FIRST_PARTS),$(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
