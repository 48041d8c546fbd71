#include "support/trial.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "support/sim_machine.h"

#define WATCH_PERIOD_NS (100 * MILLISECOND)
#define SCREEN_TIME_NS (1200 * MILLISECOND)
#define HANG_NS (24 * 3600 * SECOND)

static int terminal = -1;
static FILE *captured_stderr; /* Never closed: LLVM keeps the stderr that it finds when it is loaded. */

void trial_prepare(const struct scenario *scenario)
{
	int fd = memfd_create("output", 0);

	captured_stderr = fdopen(memfd_create("messages", 0), "w");
	mkdir(test_path("work"), 0777);
	CHECK(chdir(test_path("work")) == 0);
	setenv("XDG_CONFIG_HOME", test_path("work"), true);
	if (scenario->traits & ON_TERMINAL) {
		terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
		CHECK(terminal >= 0 && unlockpt(terminal) == 0);
		fd = open(ptsname(terminal), O_RDWR | O_NOCTTY);
		setenv("TERM", "vt100", true);
		CHECK(dup2(fd, STDIN_FILENO) >= 0);
	}
	CHECK(dup2(fd, STDOUT_FILENO) >= 0);
}

static void drain_terminal(void)
{
	char bytes[4096];

	while (terminal >= 0 && read(terminal, bytes, sizeof(bytes)) > 0)
		continue;
}

/* Plays the user, and holds the virtual clock back while a real process runs. */
static int64_t watch_over(void *start_ns)
{
	int64_t now_ns = timebase_now(virtual), elapsed_ns = now_ns - *(int64_t *)start_ns;
	siginfo_t child = { 0 };

	CHECK_THAT(elapsed_ns < HANG_NS, "the command never ends");
	drain_terminal();
	if (terminal >= 0 && elapsed_ns >= SCREEN_TIME_NS) {
		kill(getpid(), SIGTERM);
		return NEVER;
	}
	if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && !child.si_pid)
		usleep(5000);
	return now_ns + WATCH_PERIOD_NS;
}

static int count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;

	CHECK(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static int remove_below(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info, (void)type;
	return place->level ? remove(path) : 0;
}

static char *take_output(FILE *stream)
{
	char path[32], *text;
	size_t size;

	fflush(stream);
	text_format(path, sizeof(path), "/proc/self/fd/%d", fileno(stream));
	CHECK(file_read(path, 1 << 30, &text, &size, NULL) == 0);
	CHECK(ftruncate(fileno(stream), 0) == 0);
	rewind(stream);
	return text;
}

static void run_line(const char *line, struct trial *trial)
{
	char words[256], *rest = text_copy(words, sizeof(words), line), *argv[24] = { "wavetop" };
	FILE *real_stderr = stderr;
	int argc = 1;

	while (rest)
		argv[argc++] = strsep(&rest, " ");
	trial->open_here = -count_descriptors();
	stderr = captured_stderr;
	trial->status = cli_run(argc, argv, host);
	stderr = real_stderr;
	trial->open_here += count_descriptors();
	trial->messages = take_output(captured_stderr);
	drain_terminal();
	if (terminal < 0)
		trial->output = take_output(stdout);
	CHECK(nftw(".", remove_below, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

struct trial trial_run(const struct scenario *scenario, const struct sabotage *sabotage)
{
	struct trial trial = { 0 };

	machine_boot(scenario->chip, scenario->load);
	sim_set_root(sim, !(scenario->traits & AS_USER));
	sim_set_conditions(sim, scenario->traits & OLD_KERNEL ? SIM_OLD_KERNEL : 0);
	if (scenario->traits & ASLEEP) {
		machine_wait(10 * SECOND);
		CHECK(sim_audit(sim, 0).asleep);
	}

	int64_t start_ns = timebase_now(virtual);
	struct task *watcher = virtual->task_start(virtual, "watch", watch_over, &start_ns);

	saboteur_attach(host, sabotage);
	run_line(scenario->line, &trial);
	trial.audit = sim_audit(sim, 0);
	trial.open_on_host = sim_open_count(sim);
	virtual->task_stop(watcher);
	return trial;
}

void trial_clear(struct trial *trial)
{
	free(trial->output);
	free(trial->messages);
}
