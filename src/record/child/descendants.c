#include "record/child/descendants.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "decode/proc_stat.h"

#define NAMED_MAX 3

struct relative {
	pid_t pid;
	struct task_stat stat;
};

struct relatives {
	struct relative *process;
	size_t count, capacity;
};

static bool read_stat(uint64_t pid, struct task_stat *stat)
{
	char path[48], text[1024] = "";
	FILE *file = fopen(text_format(path, sizeof(path), "/proc/%d/stat", (int)pid), "re");
	bool got = file && fread(text, 1, sizeof(text) - 1, file) && task_stat_parse(text, stat);

	if (file)
		fclose(file);
	return got;
}

/* The /proc of another pid namespace would name other processes by these numbers. */
static bool proc_is_ours(void)
{
	char target[NUMBER_TEXT_MAX] = "";

	return readlink("/proc/self", target, sizeof(target) - 1) > 0 && strtol(target, NULL, 10) == getpid();
}

static struct relatives list_processes(void)
{
	struct relatives all = { 0 };
	DIR *dir = proc_is_ours() ? opendir("/proc") : NULL;
	struct task_stat stat;
	uint64_t pid;

	if (!dir)
		return all;
	for (const struct dirent *entry; (entry = readdir(dir));)
		if (number_parse_unsigned(entry->d_name, &pid) && read_stat(pid, &stat))
			*ARRAY_APPEND(all.process, all.count, all.capacity) = (struct relative){ (pid_t)pid, stat };
	closedir(dir);
	return all;
}

/* Orphans pass to the subreaper, so every descendant is below it. Parents come before their children. */
static struct relatives find_descendants(const struct child *child)
{
	struct relatives all = child->subreaper ? list_processes() : (struct relatives){ 0 };
	size_t found = 0;

	for (size_t next = 0; next <= found; next++) {
		pid_t parent = next ? all.process[next - 1].pid : child->subreaper;

		for (size_t i = found; i < all.count; i++) {
			struct relative process = all.process[i];

			if (process.stat.parent != parent)
				continue;
			all.process[i] = all.process[found];
			all.process[found++] = process;
		}
	}
	all.count = found;
	return all;
}

void descendants_signal(const struct child *child, int number)
{
	struct relatives descendants = find_descendants(child);

	if (!descendants.count)
		child_signal(child, number);
	for (size_t i = 0; i < descendants.count; i++)
		kill(descendants.process[i].pid, number);
	free(descendants.process);
}

char *descendants_describe(const struct child *child, char *text, size_t size)
{
	struct relatives descendants = find_descendants(child);

	text_copy(text, size, descendants.count ? "" : "its descendants");
	for (size_t i = 0; i < MIN(descendants.count, NAMED_MAX); i++)
		text_append(text, size, "%s%s (%d)", i ? ", " : "", descendants.process[i].stat.name,
			    descendants.process[i].pid);
	if (descendants.count > NAMED_MAX)
		text_append(text, size, " and %zu more", descendants.count - NAMED_MAX);
	free(descendants.process);
	return text;
}
