/* A process scanner on the simulated machine. */
#pragma once
#include "core/processes/scanner.h"
#include "support/sim_machine.h"

static struct scanner *scanner;
static struct process_list *list;

static inline void start(const char *chip, const char *load)
{
	machine_start(chip, load);
	scanner = scanner_new(host, &gpus);
}

static inline void scan_after(int64_t ns)
{
	machine_wait(ns);
	scanner_scan(scanner);
	process_list_free(list);
	list = scanner_list(scanner, 0);
}

static inline const struct process *listed(int pid)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->process[i].pid == pid)
			return &list->process[i];
	return NULL;
}

static inline const struct process *process_of(int pid)
{
	CHECK_THAT(listed(pid), "%d is not listed", pid);
	return listed(pid);
}

static inline void finish(void)
{
	process_list_free(list);
	list = NULL;
	scanner_free(scanner);
	machine_stop();
}

static inline const char *proc_file(int pid, const char *name)
{
	static char path[64];

	return text_format(path, sizeof(path), "/proc/%d/%s", pid, name);
}
