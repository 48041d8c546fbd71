#include "decode/hang/kernel_log.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/hang/kernel_line.h"

#define CARDS_MAX 16
#define LOOK_BACK 16 /* Recent events to search for a repeat. */

/* The lines of several cards can interleave, so each has its own unfinished report. */
struct card_report {
	char gpu[sizeof(((struct kernel_event *)0)->gpu)];
	struct kernel_event event; /* None while its count is 0. */
	enum kernel_part part; /* The last part seen. */
};

struct parser {
	struct kernel_log *log;
	struct card_report card[CARDS_MAX], *last;
	size_t card_count;
};

static struct kernel_event blank_event(void)
{
	return (struct kernel_event){
		.culprit = CULPRIT_UNKNOWN, .fault = PAGE_FAULT_UNKNOWN, .signaled = NOT_GIVEN, .emitted = NOT_GIVEN
	};
}

/* A quick filter: most lines of a journal are not the driver's. */
static bool may_matter(const struct kernel_line *line)
{
	static const char *const words[] = { "ault",	"FAULT",      "timeout,", "stalled", " pid ",
					     "at page", "at address", "reset",	  "ecovery" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(line->text, words[i]))
			return true;
	return false;
}

/* A bit for each enum kernel_part. */
static unsigned parts_of(const struct kernel_line *line)
{
	unsigned parts = 0;
	bool damaged = false;

	if (!may_matter(line))
		return 0;

	struct kernel_event scratch = blank_event();

	for (enum kernel_part part = 0; part < PART_COUNT; part++)
		parts |= (unsigned)kernel_line_read(line, part, &scratch, &damaged) << part;
	return parts;
}

static bool repeats(const struct kernel_event *old, const struct kernel_event *new)
{
	return old->kind == new->kind &&new->kind != KERNEL_RESET && old->culprit.pid == new->culprit.pid &&
	       old->fault.pasid == new->fault.pasid && !strcmp(old->fault.hub, new->fault.hub) &&
	       !strcmp(old->ring, new->ring) && old->soft_recovered == new->soft_recovered;
}

static bool join_repeat(struct kernel_log *log, const struct kernel_event *event)
{
	for (size_t back = 1; back <= MIN(log->count, LOOK_BACK); back++) {
		struct kernel_event *old = &log->event[log->count - back];

		if (strcmp(old->gpu, event->gpu))
			continue;
		if (old->kind != event->kind)
			return false;
		if (!repeats(old, event))
			continue;
		old->count++;
		if (event->fault.has_address && old->fault.has_address) {
			old->lowest = MIN(old->lowest, event->fault.address);
			old->highest = MAX(old->highest, event->fault.address);
		}
		return true;
	}
	return false;
}

static void close_report(struct kernel_log *log, struct card_report *card)
{
	struct kernel_event *event = &card->event;

	if (!event->count)
		return;
	text_copy(event->gpu, sizeof(event->gpu), card->gpu);
	event->lowest = event->highest = event->fault.address;
	if (!join_repeat(log, event)) {
		if (log->count < KERNEL_EVENTS_MAX)
			*ARRAY_APPEND(log->event, log->count, log->capacity) = *event;
		else
			log->dropped++;
	}
	event->count = 0;
}

/* A line that names no card goes with the one before it. */
static struct card_report *card_of(struct parser *parser, const char *gpu)
{
	if (!*gpu)
		return parser->last;
	for (size_t i = 0; i < parser->card_count; i++)
		if (!strcmp(parser->card[i].gpu, gpu))
			return &parser->card[i];
	if (parser->card_count == CARDS_MAX)
		close_report(parser->log, &parser->card[--parser->card_count]);

	struct card_report *card = &parser->card[parser->card_count++];

	text_copy(card->gpu, sizeof(card->gpu), gpu);
	return card;
}

static enum kernel_event_kind kind_of(enum kernel_part part)
{
	return part >= PART_RESET_BEGIN ? KERNEL_RESET : part == PART_TIMEOUT ? KERNEL_TIMEOUT : KERNEL_FAULT;
}

static bool continues(const struct card_report *card, enum kernel_part part)
{
	const struct kernel_event *event = &card->event;

	if (!event->count || part == PART_FAULT || part == PART_TIMEOUT || part == PART_RESET_BEGIN)
		return false;
	if (part == PART_PROCESS)
		return card->part < PART_PROCESS;
	/* A reset logs its result more than once. */
	return event->kind == kind_of(part) && (event->kind == KERNEL_RESET || card->part < part);
}

static void read_line(struct parser *parser, const char *text, size_t number)
{
	struct kernel_line line;

	kernel_line_take(&line, text);

	unsigned parts = parts_of(&line);
	bool damaged = false;

	if (!parts)
		return;

	struct kernel_event fresh = blank_event();

	kernel_line_origin(&line, &fresh);

	struct card_report *card = parser->last = card_of(parser, fresh.gpu);

	for (enum kernel_part part = 0; part < PART_COUNT; part++) {
		if (!(parts >> part & 1) || (part == PART_PROCESS && !continues(card, part)))
			continue;
		if (!continues(card, part)) {
			close_report(parser->log, card);
			card->event = fresh;
			card->event.kind = kind_of(part);
			card->event.line = number;
			card->event.count = 1;
		}
		kernel_line_read(&line, part, &card->event, &damaged);
		card->part = part;
	}
	if (damaged && !parser->log->damaged_line)
		parser->log->damaged_line = number;
}

static const char *next_line(const char *text)
{
	const char *end = strchr(text, '\n');

	return end ? end + 1 : NULL;
}

/* Detects `journalctl -r`: most parts within reports are in reverse order. Also counts the lines. */
static bool is_newest_first(const char *text, size_t *lines)
{
	int64_t backward = 0;
	int last = -1;
	struct kernel_line line;

	for (*lines = 0; text; text = next_line(text), ++*lines) {
		kernel_line_take(&line, text);

		unsigned parts = parts_of(&line);
		int part = parts ? MAX(__builtin_ctz(parts), (int)PART_TIMEOUT) : last;

		if (last >= 0 && (part >= PART_RESET_BEGIN) == (last >= PART_RESET_BEGIN))
			backward += (part < last) - (part > last);
		last = part;
	}
	return backward > 0;
}

static int by_line(const void *left, const void *right, void *log)
{
	size_t a = ((const struct kernel_event *)left)->line, b = ((const struct kernel_event *)right)->line;

	return ((struct kernel_log *)log)->newest_first ? (a < b) - (a > b) : (a > b) - (a < b);
}

void kernel_log_parse(const char *text, struct kernel_log *log)
{
	struct parser *parser = memory_new(1, sizeof(*parser));
	size_t lines, number = 1;

	*log = (struct kernel_log){ .newest_first = is_newest_first(text, &lines) };
	parser->log = log;
	parser->last = &parser->card[parser->card_count++];
	for (const char *end = text + strlen(text); log->newest_first && end; lines--) {
		end = memrchr(text, '\n', (size_t)(end - text));
		read_line(parser, end ? end + 1 : text, lines);
	}
	for (const char *at = text; !log->newest_first && at; at = next_line(at))
		read_line(parser, at, number++);
	for (size_t i = 0; i < parser->card_count; i++)
		close_report(log, &parser->card[i]);
	if (log->count)
		qsort_r(log->event, log->count, sizeof(*log->event), by_line, log);
	free(parser);
}

void kernel_log_clear(struct kernel_log *log)
{
	free(log->event);
	*log = (struct kernel_log){ 0 };
}

static void add_details(struct json_object *object, const struct kernel_event *event)
{
	static const char *const results[] = { NULL, "resuming", "succeeded", "failed", "disabled" };

	if (event->kind != KERNEL_RESET)
		culprit_to_json(object, &event->culprit);
	if (event->kind == KERNEL_FAULT) {
		fault_to_json(object, &event->fault);
		json_set(object, "lowest_address", event->fault.has_address ? json_new_hex(event->lowest) : NULL);
		json_set(object, "highest_address", event->fault.has_address ? json_new_hex(event->highest) : NULL);
		return;
	}
	json_set(object, "ring", json_given_text(event->ring));
	if (event->kind == KERNEL_TIMEOUT) {
		json_set(object, "signaled", json_given_number(event->signaled));
		json_set(object, "emitted", json_given_number(event->emitted));
		json_set(object, "soft_recovered", json_object_new_boolean(event->soft_recovered));
	} else {
		json_set(object, "result", json_new_text(results[event->result]));
		json_set(object, "vram_lost", event->vram_lost ? json_object_new_boolean(true) : NULL);
	}
}

struct json_object *kernel_log_to_json(const struct kernel_log *log)
{
	static const char *const kinds[] = { "page_fault", "timeout", "reset" };
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < log->count; i++) {
		const struct kernel_event *event = &log->event[i];
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "kind", json_new_text(kinds[event->kind]));
		json_set(object, "line", json_given_number((int64_t)event->line));
		json_set(object, "count", json_given_number((int64_t)event->count));
		json_set(object, "gpu", json_given_text(event->gpu));
		json_set(object, "time", json_given_text(event->time));
		add_details(object, event);
	}
	return array;
}
