#include "base/overwrite.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

struct planned_output {
	char *real_path;
	bool is_input;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct planned_output *planned;
static size_t planned_count, planned_capacity;

void overwrite_plan(const char *path)
{
	struct stat info;
	char *real_path = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? realpath(path, NULL) : NULL;

	pthread_mutex_lock(&mutex);
	if (real_path)
		ARRAY_APPEND(planned, planned_count, planned_capacity)->real_path = real_path;
	pthread_mutex_unlock(&mutex);
}

void overwrite_done(const char *real_path)
{
	pthread_mutex_lock(&mutex);
	for (size_t i = planned_count; i-- > 0;) {
		if (!strcmp(planned[i].real_path, real_path)) {
			free(planned[i].real_path);
			planned[i] = planned[--planned_count];
		}
	}
	pthread_mutex_unlock(&mutex);
}

static bool is_or_holds(const char *path, const char *real_path)
{
	struct stat input, output;

	if ((strcmp(path, "-") ? stat(path, &input) : fstat(STDIN_FILENO, &input)) || stat(real_path, &output))
		return false;
	if (!S_ISDIR(input.st_mode))
		return input.st_dev == output.st_dev && input.st_ino == output.st_ino;

	char *dir = realpath(path, NULL);
	bool holds = dir && *(text_after(real_path, dir) ?: "") == '/';

	free(dir);
	return holds;
}

static int refuse_input(const char *path, struct error *err)
{
	return error_set(err, -EEXIST, "%s: this is an input, which the output would replace: choose another name",
			 path);
}

int overwrite_check_input(const char *path, struct error *err)
{
	int ret = 0;

	pthread_mutex_lock(&mutex);
	for (size_t i = 0; i < planned_count; i++) {
		if (is_or_holds(path, planned[i].real_path)) {
			planned[i].is_input = true;
			ret = refuse_input(path, err);
		}
	}
	pthread_mutex_unlock(&mutex);
	return ret;
}

/* The writer of a log holds an exclusive lock on it. */
static bool is_being_written(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

int overwrite_check_output(const char *path, struct error *err)
{
	bool is_input = false;

	/* A command may have carried on without an optional input that was refused. */
	pthread_mutex_lock(&mutex);
	for (size_t i = 0; i < planned_count; i++)
		is_input |= planned[i].is_input && is_or_holds(path, planned[i].real_path);
	pthread_mutex_unlock(&mutex);
	if (is_input)
		return refuse_input(path, err);
	if (is_being_written(path))
		return error_set(err, -EBUSY, "%s: another wavetop is writing to it: stop that, or choose another name",
				 path);
	return 0;
}
