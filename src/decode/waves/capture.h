/* All of a card's waves at one moment, as plain data: from a scan, a saved capture or umr's text. */
#pragma once
#include "base/notes.h"
#include "base/number.h"
#include "decode/queues/queue.h"
#include "decode/shaders/map.h"
#include "decode/waves/state.h"
#include "metric/row.h"

#define CAPTURE_WAVES_MAX 16384
#define CAPTURE_LINES_MAX (1 << 19) /* Of code, in all. */
#define CAPTURE_VECTOR_WORDS_MAX (1 << 25)
#define CAPTURE_NOTES_MAX 16

#define SHAPE_XCCS_MAX 8
#define SHAPE_ENGINES_MAX 16
#define SHAPE_ARRAYS_MAX 4
#define SHAPE_UNITS_MAX 32

/* Which slots a card has. All 0 if that is unknown. */
struct wave_shape {
	unsigned xccs, engines, arrays, units; /* Each within the one before. */
	uint32_t fused[SHAPE_ENGINES_MAX][SHAPE_ARRAYS_MAX]; /* A bit for each unit of XCC 0 that is switched off. */
};

struct wave_process {
	int pid; /* 0 if unknown. */
	char name[32]; /* May be empty. */
};

/* The waves of one VMID at one PC. */
struct wave_group {
	int64_t vmid, pc;
	struct wave *wave;
	size_t count;
	unsigned waits; /* What most of them wait for. */
	const struct code_listing *code; /* NULL if none was looked for. */
	const struct code_line *line; /* At the PC, or NULL. */
};

/* A zeroed one with its model set is empty. */
struct wave_capture {
	struct wave_model model;
	bool chip_assumed; /* Only its generation is known. */
	char gpu[GPU_ID_MAX], name[96], time[NUMBER_TEXT_MAX]; /* Empty if unknown. */
	bool simulated;
	struct wave_shape shape;
	int64_t halt_ns; /* How long wavetop kept the waves halted; 0 if it did not. */
	bool resumed; /* They are known to have run again. */
	bool left_halted; /* They could not be resumed. A note says why. */
	size_t unread_slots; /* The scan was cut short, so waves may be missing. */
	size_t lost_waves; /* The file was. */
	struct wave_process process[SHAPE_XCCS_MAX][VMID_COUNT];

	struct wave *wave;
	size_t wave_count, wave_capacity;
	struct code_listing *listing;
	size_t listing_count, listing_capacity;
	struct shader_map shaders;
	struct user_queues queues; /* Those that were asked for, or else that have work. */
	struct notes notes; /* What is missing or doubtful, and why. */

	struct wave_group *group; /* Largest first. */
	size_t group_count;
};

/* Sorts the waves and makes the groups, which point into the waves and the listings: call it again after adding to
 * either. */
void wave_capture_group(struct wave_capture *capture);
void wave_capture_clear(struct wave_capture *capture);

/* Takes ownership of the wave. If the capture is full, clears the wave and adds a note. */
void wave_capture_add(struct wave_capture *capture, struct wave *wave);
/* Takes ownership of the listing. */
void wave_capture_add_listing(struct wave_capture *capture, const struct code_listing *listing);
/* The listing made for this PC, else one that has an instruction there, else NULL. */
const struct code_listing *wave_capture_find_code(const struct wave_capture *capture, int64_t vmid, int64_t pc);
/* A note that it has already is not repeated. */
#define wave_capture_note(capture, ...) notes_add_up_to(&(capture)->notes, CAPTURE_NOTES_MAX, __VA_ARGS__)

/* Returns `out`. */
char *wave_capture_slot_name(char out[SLOT_NAME_MAX], const struct wave_capture *capture, const struct wave *wave);
/* NULL if it is unknown. */
const struct wave_process *wave_capture_process(const struct wave_capture *capture, const struct wave *wave);
/* NULL if it is unknown. */
const char *wave_group_instruction(const struct wave_group *group);
size_t wave_shape_slots(const struct wave_shape *shape, const struct wave_model *model);
