/* The packets and shaders of the job that timed out, from its buffers in a devcoredump of Linux 7.3. */
#pragma once
#include "decode/hang/coredump.h"
#include "decode/shaders/map.h"

struct dump_job {
	size_t launches, waits;
	size_t missing; /* Buffers that these call, which the dump does not have. */
	bool goes_on; /* One of those is the rest of a buffer. */
	/* The packet to look at: the last draw, dispatch or wait that was fetched; or, if that is unknown, the first.
	 */
	struct dump_packet {
		char text[HANG_PHRASE_MAX]; /* Empty if there is none. */
		const char *name;
		uint64_t address;
		size_t words;
		size_t number; /* Among the job's launches, or its waits, from 1. */
		bool is_wait, last_fetched;
	} packet;
	char damage[HANG_PHRASE_MAX]; /* The first words that are not a packet. */
	struct shader_map shaders; /* Those of `packet` are marked as used. */
};

/* Finds nothing if the chip is unknown, or the ring's packets are not decoded. */
void dump_job_read(const struct coredump *dump, struct dump_job *job);
void dump_job_clear(struct dump_job *job);
/* Sets its keys in `object`. */
void dump_job_to_json(struct json_object *object, const struct dump_job *job);
