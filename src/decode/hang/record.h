/* hang.json, the main file of a directory from `--on-hang` or `capture`. docs/hangs.md describes it. */
#pragma once
#include "base/notes.h"
#include "base/number.h"
#include "decode/hang/status.h"
#include "decode/packets/ring.h"
#include "metric/row.h"

#define HANG_RECORD_FILE "hang.json"
#define HANG_WAVES_FILE "waves.json"
#define HANG_DUMP_FILE "devcoredump.txt"
#define HANG_MESSAGES_FILE "kernel.txt"
#define HANG_FORMAT_VERSION 2
#define HANG_JOBS_MAX 8
#define HANG_NOTES_MAX 12

enum hang_sign { SIGN_FENCES, SIGN_STATUS, SIGN_RESET, SIGN_REQUEST, SIGN_COUNT };
enum hang_outcome {
	OUTCOME_PROVISIONAL,
	OUTCOME_UNDECIDED,
	OUTCOME_RESET,
	OUTCOME_LOST,
	OUTCOME_UNKNOWN,
	OUTCOME_EXITED,
	OUTCOME_NONE, /* With SIGN_REQUEST. */
	OUTCOME_COUNT
};
extern const char *const hang_outcome_names[OUTCOME_COUNT];

/* From the least certain to the most. */
enum suspect_source { SUSPECT_BY_USAGE, SUSPECT_BY_QUEUE, SUSPECT_BY_WAVES, SUSPECT_BY_KERNEL, SUSPECT_SOURCES };

/* The oldest job of a ring whose fence stalled, or work on no ring. Unknown numbers are NOT_GIVEN, and unknown text is
 * empty. */
struct hang_job {
	char ring[32];
	int64_t fence, pending, vmid;
	char buffer[64]; /* The program's own, of those that the job calls, as VMID@ADDRESS.SIZE. */
	char packet[HANG_PHRASE_MAX], shader[HANG_PHRASE_MAX];
};

struct hang_record {
	enum hang_sign sign;
	enum hang_outcome outcome;
	char gpu[GPU_ID_MAX], name[96], gfx[16], time[NUMBER_TEXT_MAX], kernel[96], wavetop[32];
	bool simulated;
	bool waves_moved;
	double mono_s; /* Of the capture, as in the log. */
	double stood_s, ended_after_s; /* Until the capture and until the outcome; NAN if unknown. */
	/* With SIGN_REQUEST, `stood_s` is how long the job was then seen to make no progress. */

	struct hang_job job[HANG_JOBS_MAX];
	size_t job_count;
	struct culprit suspect;
	enum suspect_source suspect_source;
	struct status_values registers;
	struct notes notes; /* What is missing, and why. */
};

/* Frees the notes and makes every value unknown. A record starts zeroed, also for hang_record_from_json(). */
void hang_record_clear(struct hang_record *record);
#define hang_record_note(record, ...) notes_add_up_to(&(record)->notes, HANG_NOTES_MAX, __VA_ARGS__)
/* Fills the job's `vmid`, `buffer` and `packet` from the ring's running job. */
void hang_job_read_ring(struct hang_job *job, const struct ring_capture *ring, const struct asic *asic);

/* A whole document. */
struct json_object *hang_record_to_json(const struct hang_record *record);
/* -EBADMSG if it is damaged, -ENOTSUP if its format is newer. The message lacks the file's name. */
int hang_record_from_json(const char *text, size_t size, struct hang_record *record, struct error *err);
