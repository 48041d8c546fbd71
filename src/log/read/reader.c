/* Joins the parts of a run, and puts their rows on one clock. */
#include "log/read/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/mangohud/log_format.h"
#include "log/read/card_facts.h"
#include "log/write/parts.h"
#include "metric/heat.h"

/* A spreadsheet may have rounded mono_s to this, or cut the date to whole minutes. */
#define ROUNDED_CLOCK_NS SECOND
#define ROUNDED_DATE_NS (61 * SECOND)
/* Where a log has no intervals, a step longer than both of these is a gap. */
#define GAP_MIN_NS (5 * SECOND)
#define GAP_MIN_INTERVALS 10
#define CLOCK_MAX_NS (4000000000 * SECOND)

struct reader {
	struct row_source source;
	struct run_info info;
	struct path_list paths;
	struct columns *columns;
	struct row *row;
	struct part *part;
	size_t part_count;
	struct source_mark at; /* Its offset and line are set only by tell(). */
	char raw_gpu[RUN_CARDS_MAX][GPU_ID_MAX]; /* Each card's name as the file spells it. */
	bool all_cards, chosen_card[RUN_CARDS_MAX];
};

/* Returns the index of the row's card, and gives the row that card's clean name. */
static int find_card(struct reader *reader, const struct part *part, struct row *row, struct error *err)
{
	struct run_info *info = &reader->info;
	size_t index = 0;

	while (index < info->card_count && strcasecmp(reader->raw_gpu[index], row->gpu))
		index++;
	/* An empty cell, as under a merged one, can mean only one card. */
	if (!*row->gpu && info->card_count == 1)
		index = 0;
	if (index == RUN_CARDS_MAX)
		return part_fail(part, err, "more than the limit of %d cards: is the gpu column right?", RUN_CARDS_MAX);
	if (index == info->card_count) {
		struct card *card = &info->card[info->card_count++];

		text_copy(reader->raw_gpu[index], GPU_ID_MAX, row->gpu);
		text_lower(text_clean(card->gpu, sizeof(card->gpu), row->gpu));
		info->simulated |= text_after(card->gpu, "sim:") != NULL;
		run_info_describe_card(info, card);
	}
	memcpy(row->gpu, info->card[index].gpu, GPU_ID_MAX);
	return (int)index;
}

/* Learns when the part starts and how long its rows usually are. Returns how many rows it saw. */
static int probe_part(struct reader *reader, struct part *part, struct error *err)
{
	struct row *row = reader->row;
	int64_t steps[PROBE_ROWS], last_ns = TIME_MISSING;
	size_t step_count = 0;
	int rows = 0, ret = input_seek(&part->input, part->first_row, err);

	for (; ret >= 0 && rows < PROBE_ROWS && (ret = part_read(part, row, err)) > 0; rows++) {
		int64_t end_ns = row->mono_ns != TIME_MISSING ? row->mono_ns : row->time_ns;

		if ((ret = find_card(reader, part, row, err)) < 0)
			break;
		if (!rows) {
			part->first_time_ns = row->time_ns;
			part->first_mono_ns = row->mono_ns;
		}
		if (ret == 0 && last_ns != TIME_MISSING && end_ns > last_ns)
			steps[step_count++] = end_ns - last_ns;
		if (ret == 0)
			last_ns = end_ns;
	}
	qsort(steps, step_count, sizeof(*steps), number_order_int64);
	part->typical_interval_ns = step_count ? MIN(steps[(step_count - 1) / 2], 86400 * SECOND) : SECOND;
	input_suspend(&part->input);
	return ret < 0 ? ret : rows;
}

static int compare_parts(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	return number_order_int64(&a->first_time_ns, &b->first_time_ns) ?:
	       number_order_int64(&a->first_mono_ns, &b->first_mono_ns) ?:
								     strverscmp(a->input.path, b->input.path);
}

static int compare_part_numbers(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	/* The present part has no number, and wraps round to the last place. */
	return (a->number - 1 > b->number - 1) - (a->number - 1 < b->number - 1);
}

/* Part numbers are more reliable than dates, since the clock can be set back during a run. */
static void sort_parts(struct reader *reader)
{
	char *first = memory_strdup(reader->part->input.path);
	size_t unnumbered = 0, unrelated = 0;

	path_cut_to_run(first);
	for (struct part *part = reader->part; part < reader->part + reader->part_count; part++) {
		char *run = memory_strdup(part->input.path);

		part->number = path_cut_to_run(run);
		unnumbered += !part->number;
		unrelated += strcmp(run, first) != 0;
		free(run);
	}
	free(first);
	qsort(reader->part, reader->part_count, sizeof(*reader->part),
	      unrelated || unnumbered > 1 ? compare_parts : compare_part_numbers);
}

/* An empty part, as just after rotation, does not fail the others. */
static int open_parts(struct reader *reader, const struct reader_options *options, struct error *err)
{
	reader->part = memory_new(reader->paths.count, sizeof(*reader->part));
	for (size_t i = 0; i < reader->paths.count; i++) {
		struct part *part = &reader->part[reader->part_count++];

		*part = (struct part){ .input.path = reader->paths.path[i],
				       .warnings = &reader->info.warnings,
				       .wants_processes = options->processes };

		int ret = part_open(part, reader->columns, err);

		input_suspend(&part->input);
		if (ret == -ENODATA && reader->paths.count > 1) {
			notes_add(part->warnings, "%s: the file is empty, and is left out", part->input.path);
			part_clear(&reader->part[--reader->part_count]);
		} else if (ret) {
			return ret;
		}
	}
	for (size_t i = 0; reader->part_count > 1 && i < reader->part_count; i++)
		if (reader->part[i].format == &mangohud_format)
			return error_set(
				err, -EBADMSG,
				"%s is a MangoHud log, so it and %s are not parts of one run: name one, or use `wavetop compare`",
				reader->part[i].input.path, reader->part[!i].input.path);
	return 0;
}

static int order_parts(struct reader *reader, struct error *err)
{
	const struct notes *warnings = &reader->info.warnings;
	size_t of_headers = warnings->count;

	for (size_t i = 0; i < reader->part_count;) {
		int rows = probe_part(reader, &reader->part[i], err);

		if (rows < 0)
			return rows;
		if (rows) {
			i++;
			continue;
		}
		part_clear(&reader->part[i]);
		reader->part[i] = reader->part[--reader->part_count];
	}
	if (!reader->part_count && warnings->count > of_headers)
		return error_set(err, -ENODATA, "%s: no row can be read (%s)", reader->paths.path[0],
				 warnings->text[of_headers]);
	if (!reader->part_count)
		return error_set(err, -ENODATA, "%s: the log has a header but no rows", reader->paths.path[0]);
	sort_parts(reader);
	return 0;
}

/* For a row without mono_s: the intervals add up, and the date shows the gaps. */
static int64_t clock_from_date(const struct source_mark *at, const struct row *row, int64_t last_ns)
{
	if (last_ns == TIME_MISSING)
		return row->time_ns ?: row->interval_ns;

	int64_t next_ns = last_ns - at->shift_ns + row->interval_ns;

	return row->interval_ns && row->time_ns - next_ns < ROUNDED_DATE_NS ? next_ns : row->time_ns;
}

/* Deals with a row that does not end after the card's last one. Returns an enum line_result or a negative errno. */
static int follow_on(struct reader *reader, struct part *part, struct row *row, size_t card, struct error *err)
{
	struct source_mark *at = &reader->at;
	int64_t back_ns = at->last_ns[card] - row->mono_ns, length_ns = row->interval_ns ?: part->typical_interval_ns;
	int64_t later_ns = row->time_ns && at->last_time_ns ? row->time_ns - at->last_time_ns : 0;
	bool dated = row->time_ns && at->last_time_ns;

	if (at->last_part[card] != at->part && dated && later_ns <= 0)
		return error_set(
			err, -EBADMSG,
			"%s overlaps %s in time, so they are not parts of one run: name one, or use `wavetop compare`",
			part->input.path, reader->part[at->last_part[card]].input.path);
	if (back_ns == 0 && later_ns == 0) {
		part_warn(part, "it has the same time as the previous row: the line is left out");
		return LINE_SKIPPED;
	}
	if (back_ns < ROUNDED_CLOCK_NS && later_ns > 0 && later_ns < ROUNDED_CLOCK_NS) {
		row->mono_ns = at->last_ns[card] + length_ns;
		return LINE_ROW;
	}
	if (later_ns < 0)
		part_warn(part, "time goes backwards, so the timeline is unreliable: sort the rows by time");
	else
		events_add(&row->events, EVENT_RESTART, "the monotonic clock began again, as after a reboot");
	at->shift_ns += back_ns + MAX(later_ns, length_ns);
	row->mono_ns += back_ns + MAX(later_ns, length_ns);
	row->interval_ns = length_ns;
	return LINE_ROW;
}

static int place_row(struct reader *reader, struct part *part, struct row *row, size_t card, struct error *err)
{
	struct source_mark *at = &reader->at;
	int64_t last_ns = at->last_ns[card];
	int ret;

	if (part->format == &mangohud_format)
		mangohud_place_row(part, row, last_ns);
	if (row->mono_ns == TIME_MISSING)
		row->mono_ns = clock_from_date(at, row, last_ns);
	row->mono_ns += at->shift_ns;
	if (row->mono_ns <= last_ns && (ret = follow_on(reader, part, row, card, err)) != LINE_ROW)
		return ret;
	if (row->mono_ns > CLOCK_MAX_NS || at->shift_ns > CLOCK_MAX_NS)
		return part_fail(part, err, "the run is over a century long: are its times right?");
	if (!row->interval_ns) {
		int64_t longest_ns = MAX(GAP_MIN_NS, GAP_MIN_INTERVALS * part->typical_interval_ns);
		int64_t step_ns = last_ns == TIME_MISSING ? INT64_MAX : row->mono_ns - last_ns;

		row->interval_ns =
			part->resumed || step_ns > longest_ns ? MIN(step_ns, part->typical_interval_ns) : step_ns;
	}
	at->last_ns[card] = row->mono_ns;
	at->last_part[card] = at->part;
	at->last_time_ns = row->time_ns;
	return LINE_ROW;
}

static int enter_part(struct reader *reader, size_t index, struct input_place place, struct error *err)
{
	if (index != reader->at.part)
		input_suspend(&reader->part[reader->at.part].input);
	reader->at.part = index;
	return input_seek(&reader->part[index].input, place, err);
}

static int reader_next(struct row_source *source, const struct row **out, struct error *err)
{
	struct reader *reader = (struct reader *)source;

	*out = reader->row;
	for (;;) {
		struct part *part = &reader->part[reader->at.part];
		int ret = part_read(part, reader->row, err), card;

		if (ret == 0 && reader->at.part + 1 < reader->part_count) {
			if ((ret = enter_part(reader, reader->at.part + 1, part[1].first_row, err)))
				return ret;
			continue;
		}
		if (ret <= 0)
			return ret;
		if ((card = find_card(reader, part, reader->row, err)) < 0)
			return card;
		if (!reader->all_cards && !reader->chosen_card[card])
			continue;
		heat_correct_logged_row(reader->row, &reader->info.card[card], &reader->at.other_heat_limit[card]);
		if ((ret = place_row(reader, part, reader->row, (size_t)card, err)) != LINE_SKIPPED)
			return ret;
	}
}

static void reader_tell(struct row_source *source, struct source_mark *mark)
{
	const struct reader *reader = (struct reader *)source;
	struct input_place place = input_tell(&reader->part[reader->at.part].input);

	*mark = reader->at;
	mark->offset = place.offset;
	mark->line = place.line;
}

static int reader_seek(struct row_source *source, const struct source_mark *mark, struct error *err)
{
	struct reader *reader = (struct reader *)source;
	struct source_mark start = { .offset = reader->part->first_row.offset, .line = reader->part->first_row.line };

	for (size_t i = 0; i < RUN_CARDS_MAX; i++)
		start.last_ns[i] = TIME_MISSING;
	mark = mark ?: &start;

	int ret = enter_part(reader, mark->part, (struct input_place){ mark->offset, mark->line }, err);

	reader->at = *mark;
	return ret;
}

static void reader_free(struct row_source *source)
{
	struct reader *reader = (struct reader *)source;
	struct run_info *info = &reader->info;

	for (size_t i = 0; i < reader->part_count; i++)
		part_clear(&reader->part[i]);
	for (size_t i = 0; i < info->card_count; i++)
		card_clear(&info->card[i]);
	log_meta_free(info->meta);
	notes_clear(&info->warnings);
	free(info->paths);
	free(info->name);
	row_free(reader->row);
	columns_free(reader->columns);
	path_list_clear(&reader->paths);
	free(reader->part);
	free(reader);
}

static const struct row_source_ops reader_ops = { reader_next, reader_tell, reader_seek, reader_free };

static int choose_card(struct reader *reader, const char *choice, struct error *err)
{
	const struct run_info *info = &reader->info;
	char known[512] = "", wanted[GPU_ID_MAX];
	uint64_t index;
	bool by_index = number_parse_unsigned(choice, &index);

	text_lower(text_copy(wanted, sizeof(wanted), choice));
	for (size_t i = 0; i < info->card_count; i++) {
		if (by_index ? index == i : text_ends_with(info->card[i].gpu, wanted)) {
			reader->chosen_card[i] = true;
			return 0;
		}
		text_append(known, sizeof(known), "%s%zu (%s)", i ? ", " : "", i, info->card[i].gpu);
	}
	return error_set(err, -ENODEV, "%s: no card is \"%s\": the log has %s", info->name, choice, known);
}

static int choose_cards(struct reader *reader, const char *list, struct error *err)
{
	char buffer[CARD_LIST_MAX];
	int ret = 0;

	reader->all_cards = false;
	while (list && ret == 0) {
		const char *choice = text_next_item(buffer, sizeof(buffer), &list);

		if (!strcmp(choice, "all"))
			reader->all_cards = true;
		else
			ret = choose_card(reader, choice, err);
	}
	return ret;
}

/* After rotation, the file named to `wavetop log` holds only the last part. */
static void note_unread_parts(struct reader *reader)
{
	const struct part *last = &reader->part[reader->part_count - 1];
	uint64_t beside = reader->paths.count == 1 && !last->number ? log_parts_find(last->input.path).count : 0;

	if (!beside)
		return;

	char *run = memory_strdup(last->input.path);

	path_cut_to_run(run);
	notes_add(&reader->info.warnings,
		  "%s: this is only the last part of a rotated log: add %s" LOG_PART_MARK "* for the %" PRIu64
		  " before it",
		  last->input.path, run, beside);
	free(run);
}

static void name_run(struct reader *reader)
{
	struct run_info *info = &reader->info;
	const char *first = reader->part->input.path;
	size_t more = reader->part_count - 1;

	info->name =
		more ? memory_printf("%s and %zu more part%s", first, more, more > 1 ? "s" : "") : memory_strdup(first);
	info->format = reader->part->format->name;
	info->paths = memory_new(reader->part_count, sizeof(*info->paths));
	for (size_t i = 0; i < reader->part_count; i++)
		info->paths[info->path_count++] = (char *)reader->part[i].input.path;
	run_info_describe(info);
	if (reader->part->format == &mangohud_format)
		mangohud_describe_run(reader->part, info);
}

static int find_start(struct reader *reader, struct error *err)
{
	const struct row *row;
	int ret = reader_seek(&reader->source, NULL, err);

	if (!ret)
		ret = reader_next(&reader->source, &row, err);

	if (ret < 0)
		return ret;
	reader->info.start_ns = reader->row->mono_ns - reader->row->interval_ns;
	return reader_seek(&reader->source, NULL, err);
}

int reader_open(const char *const *paths, size_t count, const struct reader_options *options, struct row_source **out,
		struct error *err)
{
	static const struct reader_options defaults;
	struct reader *reader = memory_new(1, sizeof(*reader));

	options = options ?: &defaults;
	reader->columns = columns_new();
	reader->source = (struct row_source){ &reader_ops, reader->columns, &reader->info };
	reader->all_cards = true;

	int ret = path_list_add_logs(&reader->paths, paths, count, err);

	if (!ret)
		ret = open_parts(reader, options, err);

	if (!ret) {
		reader->row = row_new(reader->columns);
		ret = order_parts(reader, err);
	}
	if (!ret) {
		name_run(reader);
		note_unread_parts(reader);
		ret = find_start(reader, err);
	}
	if (!ret && *options->gpu)
		ret = choose_cards(reader, options->gpu, err);
	if (ret) {
		reader_free(&reader->source);
		return ret;
	}
	*out = &reader->source;
	return 0;
}
