#include "core/jobs/job.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/proc_stat.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

static int read_stat(struct host *host, int pid, struct task_stat *stat)
{
	char dir[32], text[1024];
	ssize_t got = host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", pid), "stat", text, sizeof(text));

	return got < 0 ? (int)got : task_stat_parse(text, stat) ? 0 : -ESRCH;
}

/* A process whose main thread has ended is a zombie too, though its other threads run on. */
static bool has_ended(const struct task_stat *stat)
{
	return (stat->state == 'Z' || stat->state == 'X') && stat->threads <= 1;
}

/* /proc has a directory for each thread too, though it does not list them. */
static int process_of_thread(struct host *host, int tid)
{
	char dir[32], text[512];

	host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", tid), "status", text, sizeof(text));

	const char *line = strstr(text, "\nTgid:");

	return line ? (int)strtol(line + strlen("\nTgid:"), NULL, 10) : tid;
}

int job_open_pid(struct job *job, struct host *host, int pid, struct error *err)
{
	struct task_stat stat;

	pid = process_of_thread(host, pid);

	int ret = read_stat(host, pid, &stat);

	if (ret == -ENOENT || ret == -ESRCH)
		return error_set(err, -ESRCH, "--pid %d: no such process: it may have ended; check with ps", pid);
	if (ret < 0)
		return error_set(err, ret, "--pid %d: cannot read its /proc: %s: run as root", pid, strerror(-ret));
	if (has_ended(&stat))
		return error_set(err, -ESRCH, "--pid %d: %s has already ended: give a running process", pid, stat.name);
	*job = (struct job){ .host = host,
			     .pid = pid,
			     .identity = stat.started,
			     .name = memory_printf("process %d (%s)", pid, stat.name) };
	return 0;
}

/* The directory's inode; 0 if it is no cgroup. */
static uint64_t cgroup_identity(struct host *host, const char *dir)
{
	struct host_stat info;
	char path[PATH_MAX];

	if (HOST_CALL(host, stat, text_format(path, sizeof(path), "%s/cgroup.procs", dir), &info) ||
	    HOST_CALL(host, stat, dir, &info))
		return 0;
	return info.inode ?: 1;
}

static int explain_empty_cgroup(const struct job *job, struct error *err)
{
	int ret = job->cgroup.error;

	if (ret == -EOPNOTSUPP)
		return error_set(err, ret, "%s: it is threaded, so it has no process of its own: give its parent",
				 job->name);
	if (ret < 0)
		return error_set(err, ret, "%s: cannot read its cgroup.procs: %s: run as root", job->name,
				 strerror(-ret));
	return error_set(err, -ESRCH, "%s: it has no process: start the job first", job->name);
}

int job_open_cgroup(struct job *job, struct host *host, const char *path, struct error *err)
{
	const char *below = text_after(path, "0::") ?: path;
	char *dir = cgroup_identity(host, path) ? memory_strdup(path)
						: memory_printf(CGROUP_ROOT "/%s", below + (*below == '/'));
	int ret = 0;

	*job = (struct job){ .host = host,
			     .cgroup_path = dir,
			     .name = memory_printf("cgroup %s", path),
			     .identity = cgroup_identity(host, dir),
			     .cgroup = { .host = host, .path = dir } };
	text_clean(job->name, strlen(job->name) + 1, job->name);
	if (!job->identity)
		ret = error_set(err, -ENOENT,
				"%s: no such cgroup: give a directory of " CGROUP_ROOT ", as in /proc/PID/cgroup",
				job->name);
	else if (!job_is_running(job))
		ret = explain_empty_cgroup(job, err);
	if (ret < 0)
		job_close(job);
	return ret;
}

/* Running out of fds or memory says nothing of the job. */
static bool is_shortage(int error)
{
	return error == -EMFILE || error == -ENFILE || error == -ENOMEM;
}

bool job_is_running(struct job *job)
{
	struct task_stat stat;

	if (job->cgroup_path) {
		cgroup_update(&job->cgroup);
		if (is_shortage(job->cgroup.error))
			return true;
		/* wavetop may have been started within the job. */
		return job->cgroup.count > cgroup_has(&job->cgroup, getpid()) &&
		       cgroup_identity(job->host, job->cgroup_path) == job->identity;
	}

	int ret = read_stat(job->host, job->pid, &stat);

	if (ret < 0)
		return is_shortage(ret);
	return stat.started == job->identity && !has_ended(&stat);
}

void job_close(struct job *job)
{
	cgroup_clear(&job->cgroup);
	free(job->cgroup_path);
	free(job->name);
	*job = (struct job){ 0 };
}
