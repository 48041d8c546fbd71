# The chip tables: a generator, built for the building machine, turns the JSON in asicdb/ into C.
CC_FOR_BUILD ?= $(CC)
PKG_CONFIG_FOR_BUILD ?= $(PKG_CONFIG)
ASICDB_GENERATOR := $(wildcard asicdb/generator/*.c)
OBJECTS += $(BUILD)/gen/asicdb_tables.o

$(BUILD)/gen/asicdb-generator: $(ASICDB_GENERATOR) asicdb/generator/generator.h src/asicdb/tables.h | libraries
	@mkdir -p $(@D)
	@echo '  CC  asicdb/generator'
	@$(CC_FOR_BUILD) -std=gnu11 -D_GNU_SOURCE -Isrc $(WARNINGS) $(WERROR) -o $@ $(ASICDB_GENERATOR) \
		$$($(PKG_CONFIG_FOR_BUILD) --cflags --libs json-c)

$(BUILD)/gen/asicdb_tables.c: $(BUILD)/gen/asicdb-generator $(shell find asicdb -name '*.json')
	@(cd asicdb && $(abspath $<)) >$@

# Data alone: debug information and instrumentation would only slow the compiler.
$(BUILD)/gen/asicdb_tables.o: $(BUILD)/gen/asicdb_tables.c
	@echo '  CC  $<'
	@$(COMPILE) -O0 -g0 -fno-sanitize=all -c -o $@ $<
