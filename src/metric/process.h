/* The processes that use one card, over one interval. Unknown figures are NAN. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum engine {
	ENGINE_GFX,
	ENGINE_COMPUTE,
	ENGINE_DMA,
	ENGINE_DECODE,
	ENGINE_ENCODE,
	ENGINE_JPEG,
	ENGINE_VPE,
	ENGINE_CODEC, /* Decoding and encoding together. Newer chips do not tell them apart. */
	ENGINE_COUNT
};

/* "gfx", "compute", ...: with "_pct", the keys in JSON. */
extern const char *const engine_names[ENGINE_COUNT];

#define MAIN_THREAD "main"

struct process {
	int pid;
	uint64_t started; /* In clock ticks since boot, to tell it from a later one with its pid; 0 if unknown. */
	char user[33], name[64], command[192]; /* Cleaned with text_clean(). The user may be a number, or empty. */
	double engine_pct[ENGINE_COUNT];
	double vram_mib, gtt_mib, evicted_mib;
	double compute_units; /* Occupied by its ROCm queues. */
	double cpu_pct, top_thread_pct; /* Of all its threads, and of the busiest. 100 is one core. */
	double rss_mib;
	char top_thread[32]; /* MAIN_THREAD, or that thread's name. Empty if unknown, or if none ran. */
	char container[64]; /* Such as "docker:3f2a9c1b7d4e" or "slurm:4182". Empty if it is in none. */
	int clients; /* DRM clients counted here; one that several processes share is counted under the first. */
	int sharers; /* Other processes that hold one of those clients. */
	bool rocm; /* Has queues or memory on this card through KFD. */
	bool user_queue; /* Has a user-mode queue; or all queues are user queues, and their owners are unknown. */
	bool has_host_pid; /* It is not in this container's /proc, where its pid may be another process's. */
	bool followed; /* Belongs to the recorded command. */
};

struct process_list {
	struct process *process;
	size_t count, capacity;
	int unreadable; /* Processes whose fds could not be read. */
	bool unlisted; /* /proc could not be listed, so neither these nor their number are known. */
	bool read_as_root;
	char problem[160]; /* Why the list may be empty or lack figures although the card is in use; else empty. */
};

/* All the video engines together. */
double process_video_pct(const struct process *process);
/* Whether it can use the engine without the kernel's scheduler, which does the time accounting. Its share of such an
 * engine is unknown, or incomplete. */
bool process_bypasses(const struct process *process, enum engine engine);
/* Whether it can bypass the scheduler on any engine. */
bool process_is_unaccounted(const struct process *process);
/* What to put beside its name, such as "ROCm"; NULL if nothing. */
const char *process_tag(const struct process *process);

struct row;
/* How much of the row's load, 0 to 100, no process accounts for and this one could; NAN if the row does not tell. */
double process_unaccounted_pct(const struct row *row, const struct process *process);

#define PROCESS_UNACCOUNTED_NOTE "The kernel does not time ROCm or user queues; ~ is an estimate from GPU load."

struct process_figure {
	double value;
	bool estimated;
};

/* Its share of an engine. The only unaccounted process of a row is given the load that the others do not explain. */
struct process_figure process_share(const struct row *row, const struct process *process, enum engine engine);

/* The highest top_thread_pct. NAN if a process for which that is unknown may have a busier thread. */
double process_list_top_thread_pct(const struct process_list *list);
/* A hint on how to read the unreadable processes, as a clause. */
const char *process_list_hint(const struct process_list *list);
struct process_list *process_list_copy(const struct process_list *list);
void process_list_free(struct process_list *list);

struct json_object;
/* The `processes` array of `info --json` and of JSON Lines. */
struct json_object *process_list_json(const struct process_list *list);
