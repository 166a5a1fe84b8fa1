# The host commands.
HOST_PACKAGES := glib-2.0 libelf libdw jansson libserialport zlib libzstd
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(HOST_PACKAGES)))
HOST_LIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(HOST_PACKAGES)) -lm

CFLAGS ?= -O2 -g
HOST_FLAGS := -std=c23 -D_GNU_SOURCE $(WARNINGS) -I. -Ihost-tools -Ifirmware $(PACKAGE_CFLAGS) \
    -DHALFWORD_VERSION='"$(VERSION)"' -DHALFWORD_CROSS='"$(CROSS)"'

# The parts of the firmware that the host runs too.
SHARED_SOURCES := $(CORE_SOURCES) $(wildcard firmware/link/*.c) firmware/lab/cases.c \
    firmware/lab/problems.c
MAIN_SOURCES := host-tools/cli/main.c host-tools/cli/translator.c
HOST_SOURCES := $(filter-out $(MAIN_SOURCES),$(wildcard host-tools/*/*.c host-tools/*/*/*.c)) \
    $(SHARED_SOURCES)
HOST_OBJ := $(BUILD)/obj/host
HOST_ARCHIVE := $(HOST_OBJ)/host.a

$(HOST_OBJ)/firmware/rvc/%.o: HOST_FLAGS += -std=c89 -Wpedantic

$(HOST_OBJ)/%.o: %.c mk/host.mk | host-packages
	$(call say,CC)
	$(Q)$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# Thin, so that two folders may each have a file of one name.
$(HOST_ARCHIVE): $(HOST_SOURCES:%.c=$(HOST_OBJ)/%.o)
	$(Q)rm -f $@ && $(AR) rcsTP $@ $^

$(BIN)/halfword: $(HOST_OBJ)/host-tools/cli/main.o $(HOST_ARCHIVE)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -o $@

$(BIN)/translator: $(HOST_OBJ)/host-tools/cli/translator.o $(HOST_ARCHIVE)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

.PHONY: host host-packages
all: host
host: $(BIN)/halfword $(BIN)/translator

host-packages:
	@[ "$$(echo '__GNUC__ >= 16 || __clang_major__ >= 22' | sed 's/.*/#if &\nnew\n#endif/' | \
	    $(CC) -E -P - | xargs)" = new ] || \
	    { echo "$(CC) is too old: Halfword needs GCC 16. Name it with CC=." >&2; exit 1; }
	@pkg-config --print-errors --exists $(HOST_PACKAGES) || \
	    { echo "Libraries are missing: 'make setup' installs them." >&2; exit 1; }
