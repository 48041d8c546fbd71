# Targets: all, run, test, check, test-driver, bench, lint, man, examples, install, uninstall, dist, deb. docs/development.md describes them.
VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= python3

LIBRARIES := ncursesw libdrm pciaccess json-c zlib libelf icu-i18n kissfft-float
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes
# Expanded late, so that `make run` can install the libraries first.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I%, \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null))))$(LIBRARY_CFLAGS)
LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm -ldl -pthread
# An empty array is NULL, and loops add its count of 0 to that. C defines this only from C2y; the -f flag does so now.
SOURCE_FLAGS = -std=gnu11 -fno-delete-null-pointer-checks -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-Isrc -I$(BUILD)/gen $(LIBRARY_CFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(WARNINGS) $(WERROR) $(CFLAGS) -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

SOURCES := $(filter-out src/cli/main.c,$(sort $(shell find src -name '*.c')))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
# The parts in mk/ add to these: headers that must exist before any source compiles, and what tests and benches need.
GENERATED := $(BUILD)/gen/registry.h $(BUILD)/gen/config.h
TEST_PROGRAMS :=
BENCH_PROGRAMS :=

.PHONY: all run clean libraries FORCE
.DELETE_ON_ERROR:
all: $(BUILD)/wavetop

include $(sort $(wildcard mk/*.mk))

$(BUILD)/wavetop: $(BUILD)/src/cli/main.o $(BUILD)/libwavetop.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/libwavetop.a: $(OBJECTS) $(BUILD)/gen/objects
	@rm -f $@
	@$(AR) qcs $@ $(OBJECTS)

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo '  CC  $<'
	@$(COMPILE) -c -o $@ $<

# Writes standard input to the target, and leaves its time alone if nothing changed.
UPDATE = { mkdir -p $(@D) && cat >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }; }

# A file in one of these folders is all that it takes to add a command or a screen.
registered = '\#define $(1)(X) $(patsubst %,X(%),$(sort $(basename $(notdir $(wildcard src/$(2)/*.c)))))'
$(BUILD)/gen/registry.h: FORCE
	@printf '%s\n' $(call registered,EACH_COMMAND,cli/commands) $(call registered,EACH_SCREEN,ui/screens) | $(UPDATE)

$(BUILD)/gen/config.h: FORCE | libraries
	@printf '#define %s "%s"\n' WAVETOP_VERSION $(VERSION) \
		LIBDRM_NAMES_PATH "$$($(PKG_CONFIG) --variable=prefix libdrm)/share/libdrm/amdgpu.ids" | $(UPDATE)

$(BUILD)/gen/objects: FORCE
	@echo $(OBJECTS) | $(UPDATE)

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo 'wavetop needs pkg-config and the headers of: $(LIBRARIES).' >&2; \
		echo '`make run` or `scripts/install-packages build` installs them.' >&2; exit 1; }

JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SUBMAKE_FLAGS = --no-print-directory $(JOBS)

run:
	@scripts/install-packages build
	@$(MAKE) $(SUBMAKE_FLAGS) all
	@$(BUILD)/wavetop top --or-demo $(ARGS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
