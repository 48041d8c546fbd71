/* One card's hangs, from the first evidence to the outcome. Reports each step to the user and the log. */
#pragma once
#include "core/hang/suspects.h"
#include "record/hang/capture.h"
#include "record/hang/recent_rows.h"

enum incident_state {
	INCIDENT_NONE,
	INCIDENT_HELD, /* The waves are running. Evidence stays in memory, in case it is an infinite loop. */
	INCIDENT_PROVISIONAL,
	INCIDENT_CONFIRMED, /* Stays until the next incident, to receive the devcoredump. */
};

struct incident {
	/* Set by the owner, and borrowed. */
	const char *parent;
	const struct gpu *gpu;
	size_t card;
	struct recent_rows *recent_rows;
	struct suspects *suspects;
	struct json_object *kept; /* An array, which gets the path of each directory that stays. */

	enum incident_state state;
	struct hang_capture capture;
	int64_t since_ns; /* When the GPU stopped; NEVER if that is unknown. */
	bool announced, has_dump;
	int reported_code;
};

/* Closes the previous one. Takes ownership of `evidence`, which has its state read, and adds the waves. */
void incident_open(struct incident *incident, struct evidence *evidence, int64_t since_ns, bool waves_move);
/* Confirms the open incident as a hang; if none is open, creates one with only the outcome. */
void incident_confirm(struct incident *incident, enum hang_outcome outcome);
/* The job ended normally. */
void incident_dismiss(struct incident *incident);
/* The job ended when a reset would have gone undetected, so its capture is kept. */
void incident_keep(struct incident *incident);
/* Keeps what is on the disk, and frees the rest. */
void incident_close(struct incident *incident);

/* For a confirmed one. */
void incident_add_dump(struct incident *incident, uint64_t number);
void incident_copy_dump(struct incident *incident, int64_t deadline_ns);
void incident_note(struct incident *incident, const char *text);
