/* Packets follow the *_ring_emit_ib() and *_ring_emit_fence() of each generation. */
#include "sim/shader/rings.h"

#include <string.h>

#include "sim/shader/memory.h"

#define PACKET3(opcode, count) (3u << 30 | (count) << 16 | (opcode) << 8)
#define DISPATCH_DIRECT 0x15
#define CONTEXT_CONTROL 0x28
#define DRAW_INDEX_AUTO 0x2d
#define NUM_INSTANCES 0x2f
#define INDIRECT_BUFFER 0x3f
#define EVENT_WRITE 0x46
#define EVENT_WRITE_EOP 0x47
#define RELEASE_MEM 0x49
#define SET_SH_REG 0x76
#define FLUSH_AND_TIMESTAMP (0x14 | 5 << 8) /* CACHE_FLUSH_AND_INV_TS_EVENT */
#define WRITE_AND_INTERRUPT (1u << 29 | 2 << 24)
#define FENCE_STRIDE 8 /* In words. */
#define PM4_JOB_WORDS 256
#define DMA_JOB_WORDS 32

/* The indirect buffers in the page of commands. */
enum commands { DRAW, STUCK_DRAW, VERTEX_STATE, DISPATCH, COPY, COMMANDS_COUNT };
#define COMMANDS_ROOM 64
#define COMMANDS_WORDS 32

#define EMIT(at, ...) \
	do { \
		const uint32_t emitted[] = { __VA_ARGS__ }; \
		memcpy(at, emitted, sizeof(emitted)); \
		(at) += sizeof(emitted) / sizeof(emitted[0]); \
	} while (0)
#define LOW(address) ((uint32_t)(address))
#define HIGH(address) ((uint32_t)((address) >> 32))

const char *sim_ring_name(const struct sim_chip *chip, enum sim_engine engine)
{
	static const char *const names[][ENGINE_COUNT] = { { "gfx", "comp_1.0.0", "sdma0", "uvd" },
							   { "gfx_0.0.0", "comp_1.0.0", "sdma0", "vcn_dec_0" },
							   { "gfx_0.0.0", "comp_1.0.0", "sdma0", "vcn_unified_0" },
							   { NULL, "comp_1.0.0", "sdma0", "vcn_dec_0" },
							   { "gfx", "comp_1.0.0", "sdma0", "vcn_dec" } };

	if (chip->traits & (CHIP_COMPUTE_ONLY | CHIP_APU))
		return names[sim_chip_has(chip, CHIP_APU) ? 4 : 3][engine];
	return names[chip->gfx < 10 ? 0 : chip->gfx == 10 ? 1 : 2][engine];
}

static uint64_t commands_address(const struct sim_chip *chip, unsigned vmid, enum commands which)
{
	uint64_t address = sim_buffer_address(chip, vmid, BUFFER_COMMANDS) + which * COMMANDS_ROOM * 4;

	return address >> 47 ? address | UINT64_C(0xffff) << 48 : address;
}

static uint64_t fence_address(const struct sim_chip *chip, enum sim_engine engine)
{
	return sim_buffer_address(chip, 0, BUFFER_FENCES) + engine * FENCE_STRIDE * 4;
}

static void pad(const struct sim_chip *chip, bool dma, uint32_t *at, const uint32_t *end)
{
	static const uint32_t nops[2][2] = { { 0xffff1000, 0x80000000 }, { 0, 0xf0000000 } };

	while (at < end)
		*at++ = nops[dma][chip->gfx == 6];
}

static uint32_t *emit_pm4_job(const struct sim_chip *chip, enum sim_engine engine, enum commands which, uint32_t seq,
			      uint32_t *at)
{
	uint64_t commands = commands_address(chip, SIM_VMID, which), fence = fence_address(chip, engine);
	uint32_t valid = engine == ENGINE_COMPUTE && chip->gfx > 6 ? 1 << 23 : 0;

	if (engine == ENGINE_GFX)
		EMIT(at, PACKET3(CONTEXT_CONTROL, 1), 0x80000000, 0);
	EMIT(at, PACKET3(INDIRECT_BUFFER, 2), LOW(commands), HIGH(commands), COMMANDS_WORDS | SIM_VMID << 24 | valid);
	if (chip->gfx >= 9) {
		EMIT(at, PACKET3(RELEASE_MEM, 6), FLUSH_AND_TIMESTAMP, WRITE_AND_INTERRUPT, LOW(fence), HIGH(fence),
		     seq, 0, 0);
	} else if (valid) {
		EMIT(at, PACKET3(RELEASE_MEM, 5), FLUSH_AND_TIMESTAMP, WRITE_AND_INTERRUPT, LOW(fence), HIGH(fence),
		     seq, 0);
	} else {
		if (chip->gfx > 6) /* A workaround for a cache flush: the previous number, with no interrupt. */
			EMIT(at, PACKET3(EVENT_WRITE_EOP, 4), FLUSH_AND_TIMESTAMP, LOW(fence), HIGH(fence) | 1 << 29,
			     seq - 1, 0);
		EMIT(at, PACKET3(EVENT_WRITE_EOP, 4), FLUSH_AND_TIMESTAMP, LOW(fence),
		     HIGH(fence) | WRITE_AND_INTERRUPT, seq, 0);
	}
	return at;
}

/* The kernel's own copies, in VMID 0. The packet that calls a buffer must end on a multiple of 8 words. */
static uint32_t *emit_dma_job(const struct sim_chip *chip, uint32_t seq, uint32_t *at)
{
	uint64_t commands = commands_address(chip, 0, COPY), fence = fence_address(chip, ENGINE_DMA);

	pad(chip, true, at, at + 8);
	at += chip->gfx == 6 ? 5 : chip->gfx == 7 ? 4 : 2;
	if (chip->gfx == 6) {
		EMIT(at, 4u << 28, LOW(commands), 8 << 12 | HIGH(commands));
		EMIT(at, 6u << 28, LOW(fence), HIGH(fence), seq, 7u << 28);
		return at;
	}
	EMIT(at, 4, LOW(commands), HIGH(commands), 8);
	if (chip->gfx > 7)
		EMIT(at, 0, 0);
	EMIT(at, 5, LOW(fence), HIGH(fence), seq, 6, 0); /* FENCE and TRAP; gfx7 takes the last word for a NOP. */
	return at;
}

void sim_ring_fill(const struct sim_chip *chip, enum sim_engine engine, const struct sim_work *work, bool hung,
		   struct sim_ring *ring)
{
	uint32_t size = engine >= ENGINE_DMA ? DMA_JOB_WORDS : PM4_JOB_WORDS;
	uint32_t emitted = work->emitted[engine], signaled = work->signaled[engine];

	*ring = (struct sim_ring){ 0 };
	ring->read = ring->write = ring->driver_write = (emitted + 1) * size % SIM_RING_WORDS;
	/* Fetching runs ahead of the job that is executing, and stops where its queue fills. */
	if (emitted - signaled > 1)
		ring->read = ((signaled + 2) * size + 5) % SIM_RING_WORDS;
	for (uint32_t age = 0; engine != ENGINE_VIDEO && age < SIM_RING_WORDS / size; age++) {
		uint32_t seq = emitted - age, *start = ring->words + seq * size % SIM_RING_WORDS;
		enum commands which = engine == ENGINE_COMPUTE	    ? DISPATCH
				      : hung && seq == signaled + 1 ? STUCK_DRAW
								    : DRAW;
		bool dma = engine == ENGINE_DMA;

		pad(chip, dma, dma ? emit_dma_job(chip, seq, start) : emit_pm4_job(chip, engine, which, seq, start),
		    start + size);
	}
}

static uint32_t *emit_draw(const struct sim_chip *chip, enum sim_program_id pixel, uint32_t *at)
{
	uint64_t code = sim_program_address(chip, SIM_VMID, pixel) >> 8;
	uint64_t state = commands_address(chip, SIM_VMID, VERTEX_STATE);

	EMIT(at, PACKET3(INDIRECT_BUFFER, 2), LOW(state), HIGH(state), COMMANDS_WORDS);
	EMIT(at, PACKET3(SET_SH_REG, 4), 0x08, LOW(code), HIGH(code), sim_program_resources(chip, pixel), 4 << 1);
	EMIT(at, PACKET3(NUM_INSTANCES, 0), 1);
	EMIT(at, PACKET3(DRAW_INDEX_AUTO, 1), pixel == PROGRAM_STUCK ? 3 : 36864, 2);
	EMIT(at, PACKET3(EVENT_WRITE, 0), 0x10 | 4 << 8); /* PS_PARTIAL_FLUSH */
	return at;
}

/* From gfx10, vertex shaders run as primitive shaders: their address is in the ES registers and the rest in GS's. */
static uint32_t *emit_vertex_state(const struct sim_chip *chip, uint32_t *at)
{
	uint64_t code = sim_program_address(chip, SIM_VMID, PROGRAM_VERTEX) >> 8;
	uint32_t low = chip->gfx < 10 ? 0x48 : chip->gfx < 12 ? 0xc8 : 0x89;

	EMIT(at, PACKET3(SET_SH_REG, 1), low, LOW(code));
	EMIT(at, PACKET3(SET_SH_REG, 1), chip->gfx < 12 ? low + 1 : 0x86, HIGH(code));
	EMIT(at, PACKET3(SET_SH_REG, 2), chip->gfx < 10 ? 0x4a : 0x8a, sim_program_resources(chip, PROGRAM_VERTEX),
	     4 << 1);
	return at;
}

static uint32_t *emit_dispatch(const struct sim_chip *chip, uint32_t *at)
{
	uint64_t code = sim_program_address(chip, SIM_VMID, PROGRAM_KERNEL) >> 8;

	EMIT(at, PACKET3(SET_SH_REG, 2), 0x20c, LOW(code), HIGH(code));
	EMIT(at, PACKET3(SET_SH_REG, 2), 0x212, sim_program_resources(chip, PROGRAM_KERNEL), 6 << 1);
	EMIT(at, PACKET3(SET_SH_REG, 3), 0x207, 256, 1, 1);
	EMIT(at, PACKET3(DISPATCH_DIRECT, 3) | 1 << 1, 4096, 1, 1, chip->gfx < 10 ? 1 : 1 | 1 << 15);
	return at;
}

static uint32_t *emit_copy(const struct sim_chip *chip, uint32_t *at)
{
	const uint32_t bytes = 0x40000, from = 0x400000, to = 0x8000000;
	uint32_t gart = HIGH(commands_address(chip, 0, COPY)), vram = chip->gfx < 10 ? 0xf4 : 0x80;

	if (chip->gfx == 6)
		EMIT(at, 3u << 28 | 1 << 26 | bytes, to, from, vram, gart);
	else
		EMIT(at, 1, bytes - (chip->gfx >= 9), 0, from, gart, to, vram);
	return at;
}

void sim_rings_fill_commands(const struct sim_chip *chip, uint32_t *words)
{
	uint32_t *ends[COMMANDS_COUNT] = {
		emit_draw(chip, PROGRAM_PIXEL, words + DRAW * COMMANDS_ROOM),
		emit_draw(chip, PROGRAM_STUCK, words + STUCK_DRAW * COMMANDS_ROOM),
		emit_vertex_state(chip, words + VERTEX_STATE * COMMANDS_ROOM),
		emit_dispatch(chip, words + DISPATCH * COMMANDS_ROOM),
		emit_copy(chip, words + COPY * COMMANDS_ROOM),
	};

	for (int which = 0; which < COMMANDS_COUNT; which++)
		pad(chip, which == COPY, ends[which], words + which * COMMANDS_ROOM + COMMANDS_WORDS);
}

void sim_rings_fill_fences(struct sim_card *card, uint32_t *words)
{
	struct sim_work work = sim_card_work(card);

	for (int engine = 0; engine < ENGINE_COUNT; engine++)
		words[engine * FENCE_STRIDE] = work.signaled[engine];
}

#define USER_RING_WORDS 256
#define USER_JOB_WORDS 16
#define USER_POINTERS 512 /* In words, within either page. */

/* A hung queue's job lies across the ring's end. */
static uint64_t user_queue_finished(const struct sim_card *card)
{
	int64_t ns =
		card->run.load->traits & LOAD_HUNG ? 0 : (card->shared->halted_ns ?: card->now_ns) - card->added_ns;

	return 4 * USER_RING_WORDS - USER_JOB_WORDS / 2 +
	       USER_JOB_WORDS * (uint64_t)(seconds_of(ns) * card->run.frame_hz);
}

void sim_rings_fill_user_ring(const struct sim_card *card, uint32_t *words)
{
	uint64_t commands =
		commands_address(card->chip, SIM_VMID, card->run.load->traits & LOAD_HUNG ? STUCK_DRAW : DRAW);
	uint64_t write = user_queue_finished(card) + (card->run.load->busy > 0 ? USER_JOB_WORDS : 0);
	uint32_t *at;

	pad(card->chip, false, words, words + USER_RING_WORDS);
	for (at = words; at < words + USER_RING_WORDS; at += USER_JOB_WORDS - 4)
		EMIT(at, PACKET3(INDIRECT_BUFFER, 2), LOW(commands), HIGH(commands), COMMANDS_WORDS);
	at = words + USER_POINTERS;
	EMIT(at, LOW(write) % USER_RING_WORDS, 0, LOW(write), HIGH(write));
}

/* struct v11_gfx_mqd, as gfx_v11_0_gfx_mqd_init() fills it. */
void sim_rings_fill_user_mqd(const struct sim_card *card, uint32_t *words)
{
	uint64_t ring = sim_buffer_address(card->chip, SIM_VMID, BUFFER_USER_RING), pointers = ring + 4 * USER_POINTERS;
	uint64_t fence = sim_buffer_address(card->chip, 0, BUFFER_USER_MQD) + 4 * USER_POINTERS;
	uint32_t *at = words + 136;

	EMIT(at, LOW(ring >> 8), HIGH(ring >> 8), 0, LOW(pointers), HIGH(pointers), LOW(pointers + 8), HIGH(pointers),
	     0, 0, (uint32_t)__builtin_ctz(USER_RING_WORDS) - 1);
	at = words + 510;
	EMIT(at, LOW(fence), HIGH(fence), LOW(user_queue_finished(card)), HIGH(user_queue_finished(card)));
}
