#include "support/sim_machine.h"

#include "cli/command.h"

struct timebase *virtual;
struct sim *sim;
struct host *host;
struct gpu_list gpus;
const struct host_ops *plain_ops;
const char *output, *messages;
static void (*after_read)(void *buffer, ssize_t got);

static void discard(void)
{
	gpu_list_clear(&gpus);
	HOST_CALL(host, free);
	timebase_virtual_free(virtual);
	sim = NULL;
}

void machine_boot(const char *chip, const char *load)
{
	if (sim)
		discard();
	virtual = timebase_virtual_new();
	sim = sim_new(virtual);
	host = sim_host(sim);
	plain_ops = host->ops;
	CHECK(!chip || sim_add_card(sim, chip, load) == 0);
}

void machine_add_card(const char *chip, const char *load)
{
	if (!sim)
		machine_boot(NULL, NULL);
	CHECK(sim_add_card(sim, chip, load) >= 0);
}

void machine_find_gpus(void)
{
	CHECK_OK(gpu_list_find(host, &gpus, &err));
}

void machine_start(const char *chip, const char *load)
{
	machine_boot(chip, load);
	machine_find_gpus();
}

void machine_stop(void)
{
	CHECK_INT(sim_open_count(sim), 0);
	discard();
}

void machine_wait(int64_t ns)
{
	timebase_sleep_until(virtual, timebase_now(virtual) + ns);
}

void machine_reset(int64_t ns)
{
	if (ns)
		sim_reset(sim, 0, ns);
	else
		sim_reset_ring(sim, 0);
}

const char *machine_device_file(int card, const char *name)
{
	static char path[HOST_PATH_MAX];

	return text_format(path, sizeof(path), "/sys/bus/pci/devices/%s/%s", sim_card_slot(sim, card), name);
}

void machine_set_text(const char *path, const char *text)
{
	sim_set_file(sim, path, text, strlen(text));
}

int machine_run(const char *format, ...)
{
	/* Never closed: LLVM keeps the streams that it finds when it is loaded, and flushes them at exit. */
	static FILE *captured_stdout, *captured_stderr;
	FILE *real_stdout = stdout, *real_stderr = stderr;
	char line[1024], *argv[32] = { "wavetop" };
	int argc = 1;

	TEXT_FORMAT_ARGS(line, format);
	for (char *rest = line; rest;)
		argv[argc++] = strsep(&rest, " ");
	captured_stderr = captured_stderr ?: fopen(test_path("stderr"), "a");
	test_write_text("stderr", "");
	captured_stdout = captured_stdout ?: fopen(test_path("stdout"), "a");
	test_write_text("stdout", "");
	clearerr(captured_stdout);
	stdout = captured_stdout;
	stderr = captured_stderr;

	int status = cli_run(argc, argv, host);

	fflush(stdout);
	fflush(stderr);
	stdout = real_stdout;
	stderr = real_stderr;
	output = test_read(test_path("stdout"), NULL);
	messages = test_read(test_path("stderr"), NULL);
	CHECK_INT(sim_open_count(sim), 0);
	return status;
}

struct host_ops *machine_intercept(void)
{
	static struct host_ops ops;

	ops = *host->ops;
	host->ops = &ops;
	return &ops;
}

static ssize_t read_and_tell(struct host *self, int fd, void *buffer, size_t size, uint64_t offset)
{
	ssize_t got = plain_ops->pread(self, fd, buffer, size, offset);

	after_read(buffer, got);
	return got;
}

void machine_after_reads(void (*function)(void *buffer, ssize_t got))
{
	after_read = function;
	machine_intercept()->pread = read_and_tell;
}
