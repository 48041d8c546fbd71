/* The few instructions that wavetop interprets, recognized by their first word, without LLVM. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum opcode_kind {
	OPCODE_OTHER,
	OPCODE_NOP,
	OPCODE_END, /* s_endpgm, or a return: what follows is not reached from here. */
	OPCODE_PADDING, /* s_code_end, or a word of zeros. */
	OPCODE_BRANCH,
	OPCODE_WAIT, /* For counters. */
	OPCODE_BARRIER,
	OPCODE_SLEEP,
	OPCODE_TRAP,
};

/* A wave's counters of outstanding operations. */
enum wait_counter {
	COUNTER_LOAD, /* vmcnt; before gfx10 it counts stores too. */
	COUNTER_STORE,
	COUNTER_SAMPLE,
	COUNTER_BVH,
	COUNTER_EXPORT,
	COUNTER_LDS, /* lgkmcnt; before gfx12 it counts scalar memory too. */
	COUNTER_SCALAR,
	COUNTER_COUNT
};

struct opcode {
	enum opcode_kind kind;
	int branch_bytes; /* From the branch itself to its target. */
	int limit[COUNTER_COUNT]; /* The wait ends once each counter is at most this; -1 if it is not waited for. */
};

struct opcode opcode_decode(int gfx_major, uint32_t word);
/* An export, which only a graphics shader has. */
bool opcode_exports(int gfx_major, uint32_t word);
/* s_setpc_b64 or s_swappc_b64. */
bool opcode_jumps_indirectly(int gfx_major, uint32_t word);
