/* The processes that use one card, over one interval. Unknown figures are NAN. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum engine {
	ENGINE_GFX,
	ENGINE_COMPUTE,
	ENGINE_DMA,
	ENGINE_DECODE,
	ENGINE_ENCODE,
	ENGINE_JPEG,
	ENGINE_VPE,
	ENGINE_COUNT
};

/* "gfx", "compute", ...: with "_pct", the keys in JSON. */
extern const char *const engine_names[ENGINE_COUNT];

struct process {
	int pid;
	char user[33], name[64], command[192]; /* Cleaned with text_clean(). The user may be a number, or empty. */
	double engine_pct[ENGINE_COUNT];
	double vram_mib, gtt_mib, evicted_mib;
	double compute_units; /* Occupied by its ROCm queues. */
	int clients; /* DRM clients counted here; one that several processes share is counted under the first. */
	int sharers; /* Other processes that hold one of those clients. */
	bool rocm; /* Has KFD queues, whose work the engine figures leave out. */
	bool followed; /* Belongs to the recorded command. */
};

struct process_list {
	struct process *process;
	size_t count, capacity;
	int unreadable; /* Processes whose descriptors could not be looked at. */
	char problem[160]; /* Why the list may be empty or lack figures although the card is in use; else empty. */
};

/* All the video engines together. */
double process_video_pct(const struct process *process);
struct process_list *process_list_copy(const struct process_list *list);
void process_list_free(struct process_list *list);

struct json_object;
/* The `processes` array of `info --json` and of JSON Lines. */
struct json_object *process_list_json(const struct process_list *list);
