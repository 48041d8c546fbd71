# The simulator under the C library. It is built without sanitizers, so that it can be loaded into any program.
PRELOAD_SOURCES := $(wildcard tests/preload/*.c) $(filter src/sim/%,$(SOURCES)) \
	$(addprefix src/base/,error.c host.c memory.c number.c text.c timebase_real.c)
PRELOAD_FLAGS := -O2 -g -fPIC -fvisibility=hidden -pthread
TEST_PROGRAMS += $(BUILD)/preload.so
BENCH_PROGRAMS += $(BUILD)/preload.so

$(BUILD)/preload.so: $(PRELOAD_SOURCES:%.c=$(BUILD)/preload/%.o)
	@$(CC) $(PRELOAD_FLAGS) -shared -Wl,-z,defs -o $@ $^ -lm -ldl

$(BUILD)/preload/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@echo '  CC  $< (preload)'
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) $(PRELOAD_FLAGS) -MMD -MP -c -o $@ $<
