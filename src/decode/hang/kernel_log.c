#include "decode/hang/kernel_log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/hang/kernel/report_line.h"

#define CARDS_MAX 16
#define LOOK_BACK 64 /* Recent events to search for a repeat. */
#define REPORT_SPAN_S 5 /* The lines of a fault or a timeout come at once. */
#define RESET_SPAN_S 600 /* A failing reset waits for one block after another. */
#define SHORTEST_MONTH_DAYS 28
#define DAY_S 86400.0

/* A message that matters. */
struct entry {
	struct log_span span;
	unsigned parts; /* A bit for each enum kernel_part; none for a message of the table. */
	bool starts_boot;
	double seconds; /* Counted on through the ends of months. */
};

/* The lines of several cards can interleave, so each has its own unfinished report. */
struct card_report {
	char gpu[LOG_GPU_MAX];
	struct kernel_event event; /* None while its count is 0. */
	enum kernel_part part; /* The last part seen. */
	size_t stage;
	struct kernel_event method; /* Of a reset whose first line is missing. Suspending logs one too. */
};

struct parser {
	struct kernel_log *log;
	struct entry *entry; /* Oldest first, once they are all found. */
	size_t count, capacity;
	size_t at, boot;
	bool releases_differ;
	struct card_report card[CARDS_MAX], *last;
	size_t card_count;
};

static struct kernel_event blank_event(void)
{
	return (struct kernel_event){ .count = 1,
				      .culprit = CULPRIT_UNKNOWN,
				      .fault = PAGE_FAULT_UNKNOWN,
				      .signaled = NOT_GIVEN,
				      .emitted = NOT_GIVEN,
				      .source = NOT_GIVEN };
}

/* A quick filter: most lines of a journal are not part of a report. */
static bool may_be_part(const struct kernel_line *line)
{
	static const char *const words[] = { "ault",	  "FAULT",	"timeout,", "stalled",	" pid ",
					     "at page",	  "at address", "reset",    "ecovery",	"wedged",
					     "CLIENT_ID", "RW: ",	"VM page",  "jobs stop" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(line->text + line->body, words[i]))
			return true;
	return false;
}

static unsigned parts_of(const struct kernel_line *line)
{
	unsigned parts = 0;
	bool damaged = false;

	if (!may_be_part(line))
		return 0;

	struct kernel_event scratch = blank_event();

	for (enum kernel_part part = 0; part < PART_COUNT; part++)
		parts |= (unsigned)kernel_line_read(line, part, &scratch, &damaged) << part;
	return parts;
}

static bool starts_boot(struct parser *parser, const struct kernel_line *line)
{
	const char *release = text_after(line->text + line->body, "Linux version ");
	char *known = parser->log->kernel, name[sizeof(parser->log->kernel)];

	if (!release)
		return text_after(line->text, "-- Boot ") || text_after(line->text, "-- Reboot --");
	line_copy(name, sizeof(name), release, strchrnul(release, ' '));
	parser->releases_differ |= *known && strcmp(known, name);
	text_copy(known, sizeof(name), parser->releases_differ ? "" : name);
	return true;
}

/* `journalctl -r` has the times, and the parts within each report, in reverse order. */
struct order_vote {
	int64_t backward;
	int part;
	double seconds;
};

static void vote_on_order(struct order_vote *vote, unsigned parts, double seconds)
{
	int last = vote->part, part = parts ? MAX(__builtin_ctz(parts), (int)PART_TIMEOUT) : last;

	if (last >= 0 && (part >= PART_RESET_BEGIN) == (last >= PART_RESET_BEGIN))
		vote->backward += (part < last) - (part > last);
	vote->part = part;
	/* A long step back may be another boot, or another excerpt. */
	if (fabs(seconds - vote->seconds) < INCIDENT_GAP_S)
		vote->backward += (seconds < vote->seconds) - (seconds > vote->seconds);
	vote->seconds = seconds;
}

struct calendar {
	int day;
	double month_start_s;
};

/* The lines may be in either order. */
static double seconds_through_months(struct calendar *calendar, const struct kernel_line *line)
{
	if (!line->day)
		return line->seconds;
	if (line->day == 1 && calendar->day >= SHORTEST_MONTH_DAYS)
		calendar->month_start_s += calendar->day * DAY_S;
	else if (calendar->day == 1 && line->day >= SHORTEST_MONTH_DAYS)
		calendar->month_start_s -= line->day * DAY_S;
	calendar->day = line->day;
	return calendar->month_start_s + line->seconds;
}

static void find_entries(struct parser *parser, const char *text)
{
	struct order_vote vote = { .part = -1, .seconds = NAN };
	struct calendar calendar = { 0 };
	struct message_match match;
	struct kernel_line line;

	for (struct log_span span = { .end = text, .line = 1 }; log_span_next(&span);) {
		kernel_line_take(&line, &span);
		if (line.from_other || !line.own)
			continue;

		struct entry entry = { span, parts_of(&line), starts_boot(parser, &line),
				       seconds_through_months(&calendar, &line) };

		parser->log->names_driver |= *line.gpu;
		if (entry.parts || entry.starts_boot || message_match(&line, &match))
			*ARRAY_APPEND(parser->entry, parser->count, parser->capacity) = entry;
		else if (!line.from_driver)
			continue;
		vote_on_order(&vote, entry.parts, entry.seconds);
	}
	for (size_t i = 0; vote.backward > 0 && i < parser->count / 2; i++) {
		struct entry first = parser->entry[i];

		parser->entry[i] = parser->entry[parser->count - 1 - i];
		parser->entry[parser->count - 1 - i] = first;
	}
}

static bool repeats(const struct kernel_event *old, const struct kernel_event *new)
{
	bool same_process = old->culprit.pid == new->culprit.pid;

	if (old->kind != new->kind || old->kind == KERNEL_RESET || old->stage != new->stage)
		return false;
	if (old->kind == KERNEL_MESSAGE)
		return old->topic == new->topic &&
		       (same_process || MIN(old->culprit.pid, new->culprit.pid) == NOT_GIVEN);
	return same_process && old->fault.pasid == new->fault.pasid && !strcmp(old->fault.hub, new->fault.hub) &&
	       !strcmp(old->ring, new->ring) && old->soft_recovered == new->soft_recovered;
}

static void add_repeat(struct kernel_event *old, const struct kernel_event *event)
{
	size_t known = 0;

	old->count++;
	old->last_seconds = event->seconds;
	if (event->fault.has_address && old->fault.has_address) {
		old->lowest = MIN(old->lowest, event->fault.address);
		old->highest = MAX(old->highest, event->fault.address);
	}
	if (old->culprit.pid == NOT_GIVEN && event->culprit.pid != NOT_GIVEN)
		old->culprit = event->culprit;
	while (known < old->quote_count &&
	       !text_equal_without("0123456789abcdefABCDEF", old->quote[known], *event->quote))
		known++;
	if (event->quote_count && known == old->quote_count && known < EVENT_QUOTES_MAX)
		text_copy(old->quote[old->quote_count++], sizeof(*old->quote), *event->quote);
}

static bool join_repeat(struct kernel_log *log, const struct kernel_event *event)
{
	for (size_t back = 1; back <= MIN(log->count, LOOK_BACK); back++) {
		struct kernel_event *old = &log->event[log->count - back];

		if (old->boot != event->boot)
			return false;
		if (strcmp(old->gpu, event->gpu) || !repeats(old, event))
			continue;
		/* After a pause it may be the first sign of a new hang. A warning that recurs all day is not. */
		if (fabs(event->seconds - old->last_seconds) > INCIDENT_GAP_S &&
		    !(old->topic && old->topic->role == TOPIC_EFFECT))
			return false;
		add_repeat(old, event);
		return true;
	}
	return false;
}

static void drop_oldest(struct kernel_log *log)
{
	if (log->count <= KERNEL_EVENTS_MAX)
		return;
	log->dropped += log->count - KERNEL_EVENTS_MAX;
	memmove(log->event, log->event + log->count - KERNEL_EVENTS_MAX, KERNEL_EVENTS_MAX * sizeof(*log->event));
	log->count = KERNEL_EVENTS_MAX;
}

static void add_event(struct kernel_log *log, const struct card_report *card, struct kernel_event *event)
{
	text_copy(event->gpu, sizeof(event->gpu), card->gpu);
	event->lowest = event->highest = event->fault.address;
	if (join_repeat(log, event))
		return;
	if (log->count / 2 == KERNEL_EVENTS_MAX) /* In batches, to move each event once. */
		drop_oldest(log);
	*ARRAY_APPEND(log->event, log->count, log->capacity) = *event;
}

static void close_report(struct kernel_log *log, struct card_report *card)
{
	if (card->event.count)
		add_event(log, card, &card->event);
	card->event.count = 0;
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

static bool continues(const struct card_report *card, enum kernel_part part, double seconds)
{
	const struct kernel_event *event = &card->event;

	if (!event->count || part == PART_FAULT || part == PART_TIMEOUT || part == PART_RESET_BEGIN ||
	    fabs(seconds - event->last_seconds) > (event->kind == KERNEL_RESET ? RESET_SPAN_S : REPORT_SPAN_S))
		return false;
	if (part == PART_PROCESS)
		return card->part < PART_PROCESS && !event->soft_recovered;
	if (event->kind != kind_of(part) || event->wedged)
		return false;
	/* A reset logs its result more than once. */
	return event->kind == KERNEL_RESET ? part != PART_METHOD || event->result == RESET_BEGUN : card->part < part;
}

static void add_message(struct parser *parser, const struct kernel_line *line, struct kernel_event *event,
			const struct message_match *match)
{
	const char *text = line->text;

	event->kind = KERNEL_MESSAGE;
	event->topic = match->topic;
	event->culprit = match->culprit;
	text_copy(event->ring, sizeof(event->ring), match->ring);
	line_copy(*event->quote, sizeof(*event->quote), text + line->body, text + line->own);
	event->quote_count = 1;
	add_event(parser->log, parser->last, event);
}

static bool next_has_part(const struct parser *parser, enum kernel_part part)
{
	return parser->at + 1 < parser->count && parser->entry[parser->at + 1].parts >> part & 1;
}

/* Linux 7.3 logs nothing else when a user queue hangs. */
static void read_lone_process(struct parser *parser, const struct kernel_line *line, struct kernel_event *event)
{
	const char *name = text_after(line->text + line->body, "Process ");
	bool damaged = false;

	if (!name || text_after(name, "information:"))
		return;
	kernel_line_read(line, PART_PROCESS, event, &damaged);
	add_message(parser, line, event, &(struct message_match){ user_queue_topic, .culprit = event->culprit });
}

static void open_report(struct parser *parser, const struct kernel_event *fresh, enum kernel_part part)
{
	struct card_report *card = parser->last;
	enum kernel_event_kind kind = kind_of(part);

	/* Timeouts with nothing between them are repeats. */
	if (kind == KERNEL_RESET || (kind == KERNEL_TIMEOUT && !(card->event.count && card->event.kind == kind)))
		card->stage++;
	close_report(parser->log, card);
	card->event = *fresh;
	card->event.kind = kind;
	card->event.stage = card->stage;
	if (part == PART_RESET_END && card->method.order + 1 == fresh->order)
		text_copy(card->event.method, sizeof(card->event.method), card->method.method);
}

static void read_part(struct parser *parser, const struct kernel_line *line, struct kernel_event *fresh,
		      enum kernel_part part)
{
	struct card_report *card = parser->last;
	bool damaged = false;

	if (!continues(card, part, line->seconds)) {
		if (part == PART_METHOD) {
			card->method = *fresh;
			kernel_line_read(line, part, &card->method, &damaged);
			return;
		}
		if (part == PART_PROCESS && !next_has_part(parser, PART_ADDRESS)) {
			read_lone_process(parser, line, fresh);
			return;
		}
		if (part == PART_PERMISSIONS || part == PART_ACCESS)
			return;
		open_report(parser, fresh, part);
	}
	kernel_line_read(line, part, &card->event, &damaged);
	card->part = part;
	card->event.last_seconds = line->seconds;
	card->stage += part == PART_RESET_END;
	if (damaged && !parser->log->damaged_line)
		parser->log->damaged_line = fresh->line;
}

static void close_reports(struct parser *parser)
{
	for (size_t i = 0; i < parser->card_count; i++)
		close_report(parser->log, &parser->card[i]);
}

static void read_entry(struct parser *parser, const struct entry *entry)
{
	struct kernel_event fresh = blank_event();
	struct message_match match;
	struct kernel_line line;

	if (entry->starts_boot) {
		close_reports(parser);
		parser->boot++;
		return;
	}
	kernel_line_take(&line, &entry->span);
	line.seconds = entry->seconds;
	parser->last = card_of(parser, line.gpu);
	fresh.line = entry->span.line;
	fresh.order = parser->at;
	fresh.boot = parser->boot;
	fresh.stage = parser->last->stage;
	fresh.seconds = fresh.last_seconds = line.seconds;
	text_copy(fresh.time, sizeof(fresh.time), line.time);
	if (!entry->parts && message_match(&line, &match))
		add_message(parser, &line, &fresh, &match);
	for (enum kernel_part part = 0; part < PART_COUNT; part++)
		if (entry->parts >> part & 1)
			read_part(parser, &line, &fresh, part);
}

static int by_order(const void *left, const void *right)
{
	size_t a = ((const struct kernel_event *)left)->order, b = ((const struct kernel_event *)right)->order;

	return (a > b) - (a < b);
}

void kernel_log_parse(const char *text, struct kernel_log *log)
{
	struct parser *parser = memory_new(1, sizeof(*parser));

	*log = (struct kernel_log){ 0 };
	parser->log = log;
	parser->last = &parser->card[parser->card_count++];
	find_entries(parser, text);
	for (; parser->at < parser->count; parser->at++)
		read_entry(parser, &parser->entry[parser->at]);
	close_reports(parser);
	if (log->count)
		qsort(log->event, log->count, sizeof(*log->event), by_order);
	drop_oldest(log);
	free(parser->entry);
	free(parser);
}

void kernel_log_clear(struct kernel_log *log)
{
	free(log->event);
	*log = (struct kernel_log){ 0 };
}
