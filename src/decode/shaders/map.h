/* Which shader is at an address, and which draw or dispatch started it. Plain data; numbers may be UNKNOWN. */
#pragma once
#include "decode/code/listing.h"
#include "decode/packets/ring.h"
#include "decode/waves/wave.h"

#define SHADERS_MAX 16384
#define SHADER_REGISTERS_MAX 4
#define SYMBOLS_MAX 16384
#define SYMBOL_NAME_MAX 1024
#define ARGUMENT_WORDS_MAX 1024

/* The hardware's stages. From gfx9 "local" runs within "hull", and "export" within "geometry". */
enum shader_stage {
	STAGE_UNKNOWN,
	STAGE_LOCAL,
	STAGE_HULL,
	STAGE_EXPORT,
	STAGE_GEOMETRY,
	STAGE_VERTEX,
	STAGE_PIXEL,
	STAGE_COMPUTE,
	STAGE_COUNT
};
/* NULL for STAGE_UNKNOWN. */
extern const char *const shader_stage_names[STAGE_COUNT];

enum launch_fact {
	LAUNCH_ADDRESS, /* Of the packet. */
	LAUNCH_COUNT, /* How many in the job or queue use the shader. The other facts are of the first. */
	LAUNCH_FENCE,
	LAUNCH_VERTICES,
	LAUNCH_INSTANCES,
	LAUNCH_PID,
	LAUNCH_QUEUE,
	LAUNCH_INDEX, /* Of an AQL packet. */
	LAUNCH_DESCRIPTOR,
	LAUNCH_ARGUMENTS,
	LAUNCH_ARGUMENT_BYTES,
	LAUNCH_LDS_BYTES,
	LAUNCH_SCRATCH_BYTES, /* For each work-item. */
	LAUNCH_FACT_COUNT
};

struct launch {
	char packet[48]; /* "DISPATCH_DIRECT"; empty if the shader is known only from its code. */
	char source[64]; /* A ring's name, a buffer, or the name of a queue's process. */
	enum job_state job;
	bool late; /* Read after the waves' job had ended. */
	bool exact; /* A wave's own registers name this packet. */
	int64_t fact[LAUNCH_FACT_COUNT];
	int64_t grid[3], workgroup[3]; /* Both in work-items. */
	int64_t groups[3]; /* The grid in work-groups, as a PM4 packet gives it. */
	uint32_t *argument;
	size_t argument_count;
};

struct shader {
	unsigned vmid;
	uint64_t start;
	int64_t size; /* In bytes. */
	enum shader_stage stage;
	struct shader_register {
		char name[32];
		uint32_t value;
	} reg[SHADER_REGISTERS_MAX];
	size_t reg_count;
	struct launch launch;
	int64_t entry; /* Where the launch begins, if that is another program, which jumps here; else UNKNOWN. */
	bool entry_guessed; /* Nothing names this address, and several programs could have jumped here. */
	uint64_t *stray_pc; /* PCs of its queue's waves that are outside it. */
	size_t stray_count, stray_capacity;

	bool low_bits_only; /* No packet gave the start's bits from 40 up. */
	bool measured, used;
	bool jumps; /* It has a jump to an address in registers. Known once it is measured. */
};

/* A function of a code object, where it was found in memory. */
struct code_symbol {
	unsigned vmid;
	uint64_t start, size;
	char *name;
};

/* A zeroed one is empty. */
struct shader_map {
	struct shader **shader; /* By VMID and start. */
	size_t count, capacity;
	bool overflowed;
	struct shader_map
		*targets; /* Addresses that launches hand to their programs, and so may be code. May be NULL. */
	struct code_symbol *symbol;
	size_t symbol_count, symbol_capacity;
};

enum shader_fit {
	FIT_NONE,
	FIT_INSIDE,
	FIT_NEAREST, /* The shader starts before the PC, and its end is unknown. */
	FIT_OUTSIDE, /* The wave belongs to its dispatch, but its code's alignment is uncertain. */
};

/* Valid until the map changes. */
struct shader_place {
	enum shader_fit fit;
	struct shader *shader; /* NULL for FIT_NONE. */
	size_t index; /* Of the shader. */
	const struct code_symbol *symbol; /* May be NULL. */
	uint64_t pc;
};

/* With everything else unknown. */
struct shader shader_blank(unsigned vmid, uint64_t start, enum shader_stage stage);
void shader_set_register(struct shader *shader, const char *name, uint32_t value);
void shader_add_stray(struct shader *shader, uint64_t pc);

/* Takes ownership of `shader`, and returns the map's copy, or NULL if the map is full. Of two at one address the first
 * is kept, unless only the second is known to run or is exact; another launch from the same job or queue is counted. */
struct shader *shader_map_add(struct shader_map *map, struct shader *shader);
/* The same, for `targets`. */
void shader_map_add_target(struct shader_map *map, struct shader *shader);
void shader_map_add_symbol(struct shader_map *map, unsigned vmid, uint64_t start, uint64_t size, const char *name);
void shader_map_clear(struct shader_map *map);

/* Gives the shader its size, from its symbol or else by following its code to the end. */
void shader_measure(const struct shader_map *map, struct shader *shader, const struct code_source *code);
/* Measures the shader that may hold the PC, and marks it as used if it does. Adds one for a PC in code that a
 * launched program has jumped to, as from a vertex prolog or in ray tracing. */
struct shader_place shader_map_claim(struct shader_map *map, const struct code_source *code, unsigned vmid,
				     uint64_t pc);
/* Drops the shaders that are not marked as used. */
void shader_map_prune(struct shader_map *map);

/* Both may be UNKNOWN. */
struct shader_place shader_map_find(const struct shader_map *map, int64_t vmid, int64_t pc);
/* The symbol that holds the address, or NULL. */
const struct code_symbol *shader_map_symbol(const struct shader_map *map, unsigned vmid, uint64_t address);
