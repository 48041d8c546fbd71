/* FILE.meta.json: what describes a run. Every reader of logs works without it. docs/logging.md lists its keys. */
#pragma once
#include "base/error.h"
#include "metric/card.h"

#define LOG_FORMAT_VERSION 1
#define LOG_META_SUFFIX ".meta.json"

/* Among a card's facts, as text: the first readings of the run. */
#define FACT_PERFORMANCE_LEVEL "performance_level"
#define FACT_POWER_CAP "power_cap_w"
#define FACT_TUNING_PREFIX "tuning."

struct json_object;

/* Unknown text is empty, and unknown numbers are 0. */
struct log_meta {
	char wavetop[32], kernel[96], mesa[96]; /* Versions. */
	int rate_hz;
	int64_t interval_ns;
	char power[16]; /* As --power takes it. */
	char *command; /* As a shell would take it; NULL if none. */
	struct dict environment; /* AMD_DEBUG, RADV_PERFTEST and other settings of the drivers. */
	struct card *card;
	size_t card_count, card_capacity;
	struct json_object *extra; /* An object of all further keys, such as those of add-ons. Never NULL. */
};

struct log_meta *log_meta_new(void);
void log_meta_free(struct log_meta *meta);

/* Adds a copy of the card, unless one with its `gpu` is there. */
void log_meta_add_card(struct log_meta *meta, const struct card *card);
void log_meta_clear_cards(struct log_meta *meta);
/* Notes the row's performance level, power cap and tuning, if its card has none yet. True if that changed anything. */
bool log_meta_see_row(struct log_meta *meta, const struct row *row);

/* -EBADMSG if the text is not metadata, -ENOTSUP if its format is newer. `name` is for the message. */
int log_meta_parse(const char *text, size_t size, const char *name, struct log_meta **out, struct error *err);
/* Both take the path of the log. -ENOENT if it has no metadata; for FILE.gz, that of FILE will do. */
int log_meta_read(const char *log_path, struct log_meta **out, struct error *err);
int log_meta_write(const struct log_meta *meta, const char *log_path, struct error *err);
/* The object that log_meta_write() stores. Free it with json_object_put(). */
struct json_object *log_meta_json(const struct log_meta *meta);
