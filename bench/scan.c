/* For bench_processes.py: runs the process scanner once a second beside many real processes, and prints the CPU time of
 * a scan and of reading every descriptor, and how long a process that opens the card late stays unseen.
 * usage: bench-scan NODE PROCESSES DESCRIPTORS_EACH SECONDS, where NODE is a file whose path has /dev/dri/ in it. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/processes/scanner.h"
#include "host/linux.h"

#define CLIENTS 20
#define PATIENCE_S 120

static const char *node;

static void open_node(int signal_number)
{
	(void)signal_number;
	if (open(node, O_RDONLY) < 0)
		_exit(1);
}

static pid_t start_sleeper(long descriptors)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (long fd = STDERR_FILENO + 1; fd < descriptors; fd++)
		if (open("/dev/null", O_RDONLY) < 0)
			_exit(1);
	for (;;)
		pause();
}

static void stop_sleeper(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static double cpu_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* What a monitor that keeps no state has to do for each scan. */
static double read_every_link(const pid_t *pids, long count)
{
	double start = cpu_s();
	char path[64], target[256];

	for (long i = 0; i < count; i++) {
		DIR *folder = opendir(text_format(path, sizeof(path), "/proc/%d/fd", pids[i]));

		for (const struct dirent *entry; folder && (entry = readdir(folder));)
			if (entry->d_type == DT_LNK &&
			    readlinkat(dirfd(folder), entry->d_name, target, sizeof(target)) < 0)
				err(1, "%s", path);
		if (folder)
			closedir(folder);
	}
	return cpu_s() - start;
}

/* Waits a second first. A process comes and goes meanwhile, as on any desktop. Returns the CPU time. */
static double scan(struct scanner *scanner, pid_t wanted, bool *found)
{
	stop_sleeper(start_sleeper(0));
	sleep(1);

	double start = cpu_s();

	scanner_scan(scanner);

	struct process_list *list = scanner_list(scanner, 0);

	*found = false;
	for (size_t i = 0; i < list->count; i++)
		*found |= list->process[i].pid == wanted;
	process_list_free(list);
	return cpu_s() - start;
}

int main(int argc, char **argv)
{
	if (argc != 5 || !strstr(argv[1], "/dev/dri/"))
		errx(2, "usage: bench-scan NODE PROCESSES DESCRIPTORS_EACH SECONDS");

	long count = MAX(strtol(argv[2], NULL, 10), CLIENTS + 1), descriptors = strtol(argv[3], NULL, 10);
	long seconds = MAX(strtol(argv[4], NULL, 10), 1), waited = 0;
	pid_t *pids = memory_new((size_t)count, sizeof(*pids));
	struct gpu gpu = { .host = host_linux_new() };
	struct gpu_list gpus = { &gpu, 1 };
	struct scanner *scanner = scanner_new(gpu.host, &gpus);
	double total = 0;
	bool found;

	scanner_read_cpu(scanner);
	node = argv[1];
	text_copy(gpu.render_node, sizeof(gpu.render_node), strstr(node, "/dev/dri/"));
	signal(SIGUSR1, open_node);
	for (long i = 0; i < count; i++)
		pids[i] = start_sleeper(descriptors);
	for (long i = 0; i < CLIENTS; i++)
		kill(pids[i], SIGUSR1);
	scan(scanner, pids[0], &found);
	for (long i = 0; i < seconds; i++)
		total += scan(scanner, pids[0], &found);
	if (!found)
		errx(1, "the scanner missed a process that holds the node");
	kill(pids[count - 1], SIGUSR1);
	do
		scan(scanner, pids[count - 1], &found);
	while (++waited < PATIENCE_S && !found);
	printf("%.6f %.6f %ld\n", total / (double)seconds, read_every_link(pids, count), waited);
	for (long i = 0; i < count; i++)
		stop_sleeper(pids[i]);
	scanner_free(scanner);
	HOST_CALL(gpu.host, free);
	free(pids);
	return 0;
}
