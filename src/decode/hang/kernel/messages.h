/* The driver's one-line messages about a hang, a fault or a lost card, by topic. report_line.h has those that take
 * several lines: page faults, ring timeouts and resets. */
#pragma once
#include "decode/hang/kernel/split.h"

enum topic_role {
	TOPIC_CAUSE, /* Explains a timeout, even if it is logged after it. */
	TOPIC_FAILURE, /* Something stopped. Of several, the first is the likeliest cause. */
	TOPIC_EFFECT, /* Follows from another failure, or is often harmless. */
};

struct topic {
	const char *key, *title; /* The event's `kind` in JSON, and its heading. */
	enum topic_role role;
	const char *clause; /* What happened, for the summary. */
	const char *meaning, *advice; /* `advice` may be NULL. */
	/* Parts of the kernel's formats; ends with NULL. "%s" is a word, "%r" a ring, "%n" a process's name,
	 * "%p" its id, "%t" a thread's name and "%i" its id. */
	const char *const *patterns;
};

extern const struct topic kernel_topics[];
extern const size_t kernel_topic_count;
/* That of a line that only names a process. */
extern const struct topic *const user_queue_topic;
extern const struct topic *const device_lost_topic;

struct message_match {
	const struct topic *topic;
	char ring[32];
	struct culprit culprit;
};

/* The first pattern in the table that fits. Without the driver's name in the line, it must fit from the start. */
bool message_match(const struct kernel_line *line, struct message_match *match);
