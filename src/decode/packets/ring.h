/* A snapshot of one ring: plain data, which can be walked repeatedly with no GPU. */
#pragma once
#include "base/json.h"
#include "decode/fences.h"
#include "decode/packets/walk.h"
#include "decode/vm/page_table.h"

#define RING_FILE_MAX (12 + ((size_t)4 << 20)) /* Far above the driver's largest ring. */

/* An indirect buffer, as far as it could be read. */
struct ring_buffer {
	unsigned vmid;
	uint64_t address;
	size_t asked, size; /* In bytes. */
	void *data;
	char *problem; /* Why `size` is less than `asked`; else NULL. */
};

struct ring_capture {
	struct fence_ring fences; /* Has the ring's name, even without has_fences. */
	bool has_fences;
	char problem[256]; /* Why the ring itself could not be read: then it has no words. */
	uint32_t rptr, wptr, driver_wptr; /* In words. */
	uint32_t *words;
	size_t word_count;
	struct ring_buffer *buffers;
	size_t buffer_count, buffer_capacity;

	/* Set by whoever reads a live card. */
	bool moved; /* Its oldest job ended during the capture, so its buffers may have been reused. */
	int64_t stood_ns; /* Otherwise, how long it was seen stalled; 0 if it was not rechecked. */
};

/* Takes the contents of debugfs amdgpu_ring_NAME. On failure it sets `problem`, and returns false. */
bool ring_parse(struct ring_capture *ring, const void *file, size_t size);
/* Saves the buffers that ring_walk() will enter, and subtracts their bytes from `budget`. */
void ring_save_buffers(struct ring_capture *ring, const struct asic *asic, const struct vm_reader *memory,
		       size_t *budget);
void ring_clear(struct ring_capture *ring);

/* By its name. False for the video and scheduler rings, whose words are not decoded. */
bool ring_format(const struct ring_capture *ring, enum asic_packet_format *format);
/* By its name: the hub whose VMIDs its packets name. */
struct vm_hub ring_hub(const struct ring_capture *ring, const struct asic_chip *chip);
/* It has jobs that are not finished, or words that are not fetched. */
bool ring_has_work(const struct ring_capture *ring);

enum job_state {
	JOB_FINISHED,
	JOB_RUNNING, /* The oldest that is not finished: if the ring is stuck, it is stuck here. */
	JOB_QUEUED,
	JOB_UNKNOWN, /* The fences are inconclusive. */
};

/* "finished", "running", "queued" or "unknown". */
const char *job_state_name(enum job_state state);

/* Where a walk is. It is up to date whenever the visitor is called. */
struct ring_position {
	enum job_state job;
	uint32_t fence; /* The fence that ends the job, if it is running or queued. */
	bool starts_job; /* This is the first packet of such a job, or the first of the walk. */
	bool skips_buffer; /* This packet's buffer will not be entered. */
	bool at_rptr; /* The read pointer is at or inside this packet of the ring. */
};

enum ring_extent {
	RING_PENDING, /* From the start of the running job to the write pointer. */
	RING_WHOLE, /* Also the finished jobs that have not been overwritten. Their buffers are not entered. */
};

/* Enters the buffers of the running job, and of later jobs whose VMID is the same or 0: another VMID may not be
 * assigned to its job yet. For a ring that is not decoded, gives one packet named "WORDS". `position` may be NULL. */
void ring_walk(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
	       const struct packet_visitor *visitor, struct ring_position *position);

/* An item of `rings` in `wavetop ring --json`. Its packets are held as text, for printing only. */
struct json_object *ring_to_json(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent);
