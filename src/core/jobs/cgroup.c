#include "core/jobs/cgroup.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* A walk costs a stat() for each of a cgroup's dozens of files. */
#define WALK_PERIOD_NS SECOND
#define DIRS_MAX 4096
#define PROCS_FILE_MAX (1 << 20)

struct walk {
	struct cgroup *cgroup;
	const char *dir;
};

static bool add_if_dir(void *context, const char *name)
{
	struct walk *walk = context;
	struct cgroup *cgroup = walk->cgroup;
	struct host_stat info;
	char path[PATH_MAX];

	text_format(path, sizeof(path), "%s/%s", walk->dir, name);
	if (HOST_CALL(cgroup->host, stat, path, &info) == 0 && S_ISDIR(info.mode))
		*ARRAY_APPEND(cgroup->dir, cgroup->dir_count, cgroup->dir_capacity) = memory_strdup(path);
	return cgroup->dir_count < DIRS_MAX;
}

static void forget_dirs(struct cgroup *cgroup)
{
	while (cgroup->dir_count)
		free(cgroup->dir[--cgroup->dir_count]);
}

static void find_dirs(struct cgroup *cgroup)
{
	forget_dirs(cgroup);
	*ARRAY_APPEND(cgroup->dir, cgroup->dir_count, cgroup->dir_capacity) = memory_strdup(cgroup->path);
	for (size_t i = 0; i < cgroup->dir_count && cgroup->dir_count < DIRS_MAX; i++)
		HOST_CALL(cgroup->host, list, cgroup->dir[i], add_if_dir, &(struct walk){ cgroup, cgroup->dir[i] });
	cgroup->walk_due_ns = host_now(cgroup->host) + WALK_PERIOD_NS;
}

static int compare_pids(const void *a, const void *b)
{
	int left = *(const int *)a, right = *(const int *)b;

	return (left > right) - (left < right);
}

static void read_pids(struct cgroup *cgroup)
{
	char *text = memory_resize(NULL, PROCS_FILE_MAX + 1, 1), path[PATH_MAX];
	uint64_t pid;

	cgroup->count = 0;
	for (size_t i = 0; i < cgroup->dir_count; i++) {
		text_format(path, sizeof(path), "%s/cgroup.procs", cgroup->dir[i]);

		ssize_t size = host_read_file(cgroup->host, path, text, PROCS_FILE_MAX);

		if (!i)
			cgroup->error = (int)MIN(size, 0);
		text[MAX(size, 0)] = '\0';
		for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
			if (number_parse_unsigned(line, &pid) && pid <= INT_MAX)
				*ARRAY_APPEND(cgroup->pid, cgroup->count, cgroup->capacity) = (int)pid;
	}
	free(text);
	if (cgroup->count)
		qsort(cgroup->pid, cgroup->count, sizeof(*cgroup->pid), compare_pids);
}

void cgroup_update(struct cgroup *cgroup)
{
	if (host_now(cgroup->host) < cgroup->walk_due_ns) {
		read_pids(cgroup);
		if (cgroup->count)
			return;
	}
	/* Its processes may only have moved to a new cgroup below it. */
	find_dirs(cgroup);
	read_pids(cgroup);
}

bool cgroup_has(const struct cgroup *cgroup, int pid)
{
	return cgroup->count && bsearch(&pid, cgroup->pid, cgroup->count, sizeof(pid), compare_pids);
}

void cgroup_clear(struct cgroup *cgroup)
{
	forget_dirs(cgroup);
	free(cgroup->dir);
	free(cgroup->pid);
	*cgroup = (struct cgroup){ .host = cgroup->host, .path = cgroup->path };
}
