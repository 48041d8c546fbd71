# An OpenGL program for the tests with real Mesa and MangoHud. It is built without CFLAGS, since a sanitizer would judge
# those libraries, and refuses to run behind MangoHud's LD_PRELOAD.
TEST_PROGRAMS += $(BUILD)/gl-stalls
BENCH_PROGRAMS += $(BUILD)/gl-stalls

$(BUILD)/gl-stalls: tests/programs/gl_stalls.c
	@mkdir -p $(@D)
	@$(CC) -O2 -Wall -Wextra $(WERROR) -o $@ $< -lGL -lX11
