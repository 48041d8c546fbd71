# `make test` installs what the tests need and runs them; `make check` only runs them. ONLY=WORD picks tests by name.
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(shell find tests/unit -name '*.c')))
TEST_PROGRAMS += $(BUILD)/wavetop $(BUILD)/unit-tests

$(BUILD)/tests/%.o: WARNINGS := -Wall -Wextra
$(BUILD)/tests/%.o: SOURCE_FLAGS += -Itests/unit

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/libwavetop.a
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: test check test-programs bench bench-programs lint
test:
	@scripts/install-packages build test
	@$(MAKE) $(SUBMAKE_FLAGS) check

.SECONDEXPANSION:
test-programs: $$(TEST_PROGRAMS)
bench-programs: $(BUILD)/wavetop $$(BENCH_PROGRAMS)

check: test-programs
	@$(PYTHON) tests/run.py $(BUILD) $(ONLY)

bench:
	@scripts/install-packages build bench
	@$(MAKE) $(SUBMAKE_FLAGS) bench-programs
	@$(PYTHON) bench/run.py $(BUILD) $(ONLY)

# Each C file in bench/ is a program of its own, linked with the product.
BENCH_PROGRAMS += $(patsubst bench/%.c,$(BUILD)/bench-%,$(wildcard bench/*.c))
$(BUILD)/bench-%: $(BUILD)/bench/%.o $(BUILD)/libwavetop.a
	@$(LINK) -o $@ $^ $(LIBS)

lint: $$(GENERATED)
	@MYPY_CACHE_DIR=$(BUILD)/mypy scripts/lint '$(SOURCE_FLAGS) -Itests/unit' $(FILES)
