#include "test.h"

#include <ftw.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/timebase.h"

/* Only bounds a hang: no test passes or fails by speed. */
#define PATIENCE_S 1200

static struct test *first, **last = &first;
static char *folder;
static void **owned;
static size_t owned_count, owned_capacity;

void test_register(struct test *test)
{
	*last = test;
	last = &test->next;
}

void test_fail(const char *file, int line, const char *format, ...)
{
	va_list args;

	fprintf(stderr, "%s:%d: ", file, line);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	_exit(1);
}

static void *own(void *memory)
{
	*ARRAY_APPEND(owned, owned_count, owned_capacity) = memory;
	return memory;
}

const char *test_path(const char *name)
{
	return own(memory_printf("%s/%s", folder, name));
}

const char *test_write(const char *name, const void *data, size_t size)
{
	char *path = (char *)test_path(name);

	for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	FILE *file = fopen(path, "w");

	CHECK(file && fwrite(data, 1, size, file) == size && !fclose(file));
	return path;
}

const char *test_read(const char *path, size_t *size)
{
	char *data;
	size_t length;

	CHECK_OK(file_read(path, 1 << 30, &data, &length, &err));
	if (size)
		*size = length;
	return own(data);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	(void)info, (void)type, (void)place;
	return remove(path);
}

struct job {
	const struct test *test;
	pid_t pid;
	char *folder;
	int64_t start_ns;
};

static struct job start(const struct test *test)
{
	/* In memory if possible: the host-failure tests write and sync thousands of files. */
	const char *parent = getenv("TMPDIR") ?: access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm";

	folder = memory_printf("%s/wavetop-test-XXXXXX", parent);
	CHECK(mkdtemp(folder));
	fflush(NULL);

	pid_t child = fork();

	CHECK(child >= 0);
	if (child == 0) {
		alarm(PATIENCE_S);
		setenv("WAVETOP_TEST", test->name, true);
		test->run();
		exit(0);
	}
	return (struct job){ test, child, folder, timebase_now(timebase_real()) };
}

/* Waits for any of the jobs, and takes it off the list. */
static bool next_passes(struct job *jobs, int *count, bool list_result)
{
	int status = 1, index = 0;
	struct rusage usage;
	pid_t child = wait4(-1, &status, 0, &usage);

	while (index < *count && jobs[index].pid != child)
		index++;
	CHECK(index < *count);

	struct job job = jobs[index];

	jobs[index] = jobs[--*count];
	nftw(job.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	free(job.folder);
	if (status)
		fprintf(stderr, "FAILED %s: %s%s%s\n", job.test->file, job.test->name, WIFSIGNALED(status) ? ": " : "",
			WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
	timeradd(&usage.ru_utime, &usage.ru_stime, &usage.ru_utime);
	if (list_result)
		printf("\n%s %.3f %ld.%06ld %s:%s\n", status ? "failed" : "passed",
		       seconds_of(timebase_now(timebase_real()) - job.start_ns), (long)usage.ru_utime.tv_sec,
		       (long)usage.ru_utime.tv_usec, job.test->file, job.test->name);
	return status == 0;
}

static bool chosen(const struct test *test, char **words)
{
	for (char **word = words; *word; word++)
		if (strstr(test->file, *word) || strstr(test->name, *word))
			return true;
	return !*words;
}

/* usage: unit-tests [--list-results] [WORD...]    The option is for tests/run.py. */
int main(int argc, char **argv)
{
	static struct job jobs[CPU_SETSIZE];
	int passed = 0, failed = 0, running = 0;
	bool list_results = argc > 1 && !strcmp(argv[1], "--list-results");
	cpu_set_t cores;
	int room = sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);

	unsetenv("SUDO_UID");
	for (const struct test *test = first; test; test = test->next) {
		if (chosen(test, argv + 1 + list_results))
			jobs[running++] = start(test);
		while (running && (running >= room || !test->next))
			next_passes(jobs, &running, list_results) ? passed++ : failed++;
	}
	printf("unit tests: %d ok, %d not ok\n", passed, failed);
	return failed != 0;
}
