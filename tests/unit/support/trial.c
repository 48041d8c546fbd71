#include "support/trial.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "test.h"

#define WATCH_PERIOD_NS (100 * MILLISECOND)
#define SCREEN_TIME_NS (1200 * MILLISECOND)
#define HANG_NS (24 * 3600 * SECOND)

static int terminal = -1;
static FILE *messages; /* Never closed: LLVM keeps the stderr that it finds when it is loaded. */

void trial_prepare(const struct scenario *scenario)
{
	int output = memfd_create("output", 0);

	messages = fdopen(memfd_create("messages", 0), "w");
	mkdir(test_path("work"), 0777);
	CHECK(chdir(test_path("work")) == 0);
	setenv("XDG_CONFIG_HOME", test_path("work"), true);
	if (scenario->traits & ON_TERMINAL) {
		terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
		CHECK(terminal >= 0 && unlockpt(terminal) == 0);
		output = open(ptsname(terminal), O_RDWR | O_NOCTTY);
		setenv("TERM", "vt100", true);
		CHECK(dup2(output, STDIN_FILENO) >= 0);
	}
	CHECK(dup2(output, STDOUT_FILENO) >= 0);
}

static void drain_terminal(void)
{
	char bytes[4096];

	while (terminal >= 0 && read(terminal, bytes, sizeof(bytes)) > 0)
		continue;
}

struct watch {
	struct timebase *time;
	int64_t start_ns;
};

/* Plays the user, and holds the virtual clock back while a real process runs. */
static int64_t watch_over(void *context)
{
	const struct watch *watch = context;
	int64_t now_ns = timebase_now(watch->time);
	siginfo_t child = { 0 };

	CHECK_THAT(now_ns - watch->start_ns < HANG_NS, "the command never ends");
	drain_terminal();
	if (terminal >= 0 && now_ns - watch->start_ns >= SCREEN_TIME_NS) {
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

static void run_line(const char *line, struct host *host, struct trial *trial)
{
	char words[256], *rest = text_copy(words, sizeof(words), line), *argv[24] = { "wavetop" };
	FILE *real_stderr = stderr;
	int argc = 1;

	while (rest)
		argv[argc++] = strsep(&rest, " ");
	trial->open_here = -count_descriptors();
	stderr = messages;
	trial->status = cli_run(argc, argv, host);
	stderr = real_stderr;
	trial->open_here += count_descriptors();
	trial->messages = take_output(messages);
	drain_terminal();
	if (terminal < 0)
		trial->output = take_output(stdout);
	CHECK(nftw(".", remove_below, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

struct trial trial_run(const struct scenario *scenario, const struct sabotage *sabotage)
{
	struct timebase *time = timebase_virtual_new();
	struct sim *sim = sim_new(time);
	struct trial trial = { 0 };

	CHECK(sim_add_card(sim, scenario->chip, scenario->load) == 0);
	sim_set_root(sim, !(scenario->traits & AS_USER));
	sim_set_conditions(sim, scenario->traits & OLD_KERNEL ? SIM_OLD_KERNEL : 0);
	if (scenario->traits & ASLEEP) {
		timebase_sleep_until(time, timebase_now(time) + 10 * SECOND);
		CHECK(sim_audit(sim, 0).asleep);
	}

	struct watch watch = { time, timebase_now(time) };
	struct task *watcher = time->task_start(time, "watch", watch_over, &watch);

	saboteur_attach(sim_host(sim), sabotage);
	run_line(scenario->line, sim_host(sim), &trial);
	trial.audit = sim_audit(sim, 0);
	trial.open_on_host = sim_open_count(sim);
	time->task_stop(watcher);
	HOST_CALL(sim_host(sim), free);
	timebase_virtual_free(time);
	return trial;
}

void trial_clear(struct trial *trial)
{
	free(trial->output);
	free(trial->messages);
}
