# Installing. The commands find share/halfword from their own place, so the tree can be moved.
PREFIX ?= /usr/local
ROOT = $(call from_home,$(DESTDIR))$(call from_home,$(PREFIX))
CORE_LIBRARY := $(BUILD)/lib/libhalfword.a
TARGET_CORE_LIBRARY := $(BUILD)/lib/rv32imc/libhalfword.a

$(CORE_LIBRARY): $(CORE_SOURCES:%.c=$(BUILD)/obj/library/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/obj/library/%.o: %.c
	$(call say,CC)
	$(Q)$(CC) -std=c89 -Wpedantic $(WARNINGS) -O2 -fPIC -MMD -MP -c $< -o $@

$(TARGET_CORE_LIBRARY): $(call target_objects,$(CORE_SOURCES))
	$(call say,AR)
	$(Q)rm -f $@ && $(CROSS)ar rcs $@ $^

.PHONY: install installable uninstall deb
installable: all $(CORE_LIBRARY) $(TARGET_CORE_LIBRARY)

install: installable ## install under PREFIX (/usr/local)
	install -Dt "$(ROOT)/bin" $(BIN)/halfword $(BIN)/translator
	install -m644 -Dt "$(ROOT)/lib" $(CORE_LIBRARY)
	install -m644 -Dt "$(ROOT)/lib/halfword/rv32imc" $(TARGET_CORE_LIBRARY)
	install -m644 -Dt "$(ROOT)/include/halfword" $(addprefix firmware/rvc/,rvc.h scan.h steps.h line.h isa.h)
	install -m644 -Dt "$(ROOT)/lib/udev/rules.d" bsp/60-halfword.rules
	install -m644 -Dt "$(ROOT)/share/man/man1" docs/halfword.1
	ln -sf halfword.1 "$(ROOT)/share/man/man1/translator.1"
	install -m644 -Dt "$(ROOT)/share/halfword/firmware" $(IMAGES)
	cp -RL $(filter-out $(SHARE)/firmware,$(wildcard $(SHARE)/*)) examples "$(ROOT)/share/halfword"
	install -m644 -Dt "$(ROOT)/share/doc/halfword" README.md CHANGELOG.md
	install -m644 -Dt "$(ROOT)/share/doc/halfword/docs" docs/*.md docs/*.svg
	chmod -R a+rX "$(ROOT)/share/halfword"
	sed 's/@VERSION@/$(VERSION)/' packaging/halfword.pc.in | \
	    install -m644 -D /dev/stdin "$(ROOT)/lib/pkgconfig/halfword.pc"

uninstall: ## remove what install put under PREFIX
	cd "$(ROOT)" && rm -rf bin/halfword bin/translator lib/libhalfword.a lib/halfword include/halfword \
	    lib/udev/rules.d/60-halfword.rules lib/pkgconfig/halfword.pc share/halfword \
	    share/doc/halfword share/man/man1/halfword.1 share/man/man1/translator.1

deb: installable ## build a Debian package in build/
	@scripts/setup.sh deb
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) -s install DESTDIR=$(BUILD)/deb/debian/halfword PREFIX=/usr
	packaging/deb.sh $(BUILD)/deb $(VERSION)
