# `make fuzz [ONLY=WORD] [SECONDS=N]` searches for new faults; `make fuzz-quick` is a short seeded run. See docs/fuzzing.md.
FUZZ_BUILD ?= build-fuzz
FUZZ_CC ?= clang
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*$(ONLY)*.c)))
SECONDS ?= 600

.PHONY: fuzz fuzz-quick fuzz-build fuzz-programs
fuzz: fuzz-build
	@scripts/fuzz $(FUZZ_BUILD) $(SECONDS) $(FUZZ_NAMES)

fuzz-quick: fuzz-build
	@scripts/fuzz $(FUZZ_BUILD) quick $(FUZZ_NAMES)

fuzz-build:
	@scripts/install-packages build fuzz
	@$(MAKE) $(SUBMAKE_FLAGS) fuzz-programs BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) CFLAGS='$(FUZZ_CFLAGS)'

fuzz-programs: $(FUZZ_NAMES:%=$(BUILD)/fuzz-%)
	@:

$(FUZZ_NAMES:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/libwavetop.a
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)
