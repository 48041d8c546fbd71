/* One stalled job, from its first evidence to the outcome. Reports each step to the user and the log. */
#pragma once
#include "core/hang/wave_progress.h"
#include "record/hang/capture.h"

enum incident_state {
	INCIDENT_HELD, /* The evidence is only in memory. */
	INCIDENT_PROVISIONAL, /* The job is stuck, and the evidence is on disk in case the machine dies. */
	INCIDENT_CONFIRMED,
};

/* A ring's oldest job, or a stretch of work that is seen only in the status registers. */
struct stalled_job {
	char ring[32]; /* Empty for the latter. */
	uint32_t fence;
	int64_t since_ns; /* NEVER for a reset that came with no stalled job. */
};

struct hang_incident {
	const struct hang_setup *setup;
	struct stalled_job job;
	int64_t hung_ns; /* When the job was last seen unfinished. */
	int64_t ran_ns; /* When its waves were last known to run, or else its start. */
	bool ended;

	enum incident_state state;
	struct hang_capture capture;
	struct wave_progress progress;
	bool seemed_to_move;
	int64_t elsewhere_pc, elsewhere_ns; /* Where a wave has stayed outside the evidence, and since when. */
	int64_t reread_gap_ns; /* Doubles with each reading. */
	int64_t messages_ns; /* The kernel's messages from then on are its own; NEVER once no more are. */
	bool announced, has_dump;
	int reported_code;
};

struct hang_incident *incident_new(const struct hang_setup *setup, const struct stalled_job *job);
/* Keeps what is on the disk, adds its path to the array `kept`, and frees the rest. */
void incident_free(struct hang_incident *incident, struct json_object *kept);

/* Takes ownership of `evidence`, in place of any earlier. */
void incident_set_evidence(struct hang_incident *incident, struct evidence *evidence);
/* Takes ownership of the kernel's messages, which may be NULL, and the process from them. */
void incident_set_messages(struct hang_incident *incident, char *messages);

/* Makes it provisional, silently. */
void incident_suspect(struct hang_incident *incident);
/* Gives a provisional one its `hang` event. */
void incident_announce(struct hang_incident *incident);
/* It was a hang, or cannot be shown not to have been. */
void incident_confirm(struct hang_incident *incident, enum hang_outcome outcome);
/* Takes back a provisional one, which is then only held. */
void incident_dismiss(struct hang_incident *incident, const char *why);

void incident_note(struct hang_incident *incident, const char *text);
/* A note that the user also hears of at once. */
void incident_complain(struct hang_incident *incident, const char *text);
