/* The simulated machine of a test, on a virtual clock. */
#pragma once
#include "core/device/gpu.h"
#include "sim/sim.h"
#include "test.h"

#define ADD_PROCESS(...) sim_add_process(sim, &(struct sim_process){ __VA_ARGS__ })
/* Above any pid that Linux gives, so never the test's own. */
#define PID 5000000

extern struct timebase *virtual;
extern struct sim *sim;
extern struct host *host;
extern struct gpu_list gpus;
extern const struct host_ops *plain_ops;

/* Takes the place of any earlier machine. Without a chip it has no card. */
void machine_boot(const char *chip, const char *load);
/* Boots first if there is no machine. */
void machine_add_card(const char *chip, const char *load);
void machine_find_gpus(void);
/* Boots, and fills `gpus`. */
void machine_start(const char *chip, const char *load);
/* Fails if a file is still open. */
void machine_stop(void);
void machine_wait(int64_t ns);
/* Resets the first card for so long; with 0, only its ring. */
void machine_reset(int64_t ns);
/* The path of a file in a card's sysfs directory. Valid until the next call. */
const char *machine_device_file(int card, const char *name);
void machine_set_text(const char *path, const char *text);

/* What the last machine_run() printed. */
extern const char *output, *messages;
/* Runs wavetop with these arguments, split at spaces, and returns its exit status. Fails if it leaves a file open. */
int machine_run(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define CHECK_RUN(status, ...) \
	CHECK_THAT(machine_run(__VA_ARGS__) == (status), "the status is not %d:\n%s%s", status, output, messages)

/* The host's operations, for the test to replace some. Its own reach the simulator through `plain_ops`. */
struct host_ops *machine_intercept(void);
/* Lets a test change what each read gives, or how long it takes. */
void machine_after_reads(void (*function)(void *buffer, ssize_t got));
