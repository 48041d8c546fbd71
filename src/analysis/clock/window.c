#include "analysis/clock/window.h"

#include <errno.h>
#include <stdlib.h>

#include "analysis/clock/wall_clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

struct bound {
	int64_t ns;
	bool is_unix; /* Else on the rows' monotonic clock. */
};

struct window {
	struct row_source source;
	struct row_source *whole;
	struct bound from, to;
	struct source_mark start;
};

struct extent {
	int64_t end_ns;
	int64_t start_unix_ns, end_unix_ns; /* 0 if no row has a date. */
};

static bool is_past(const struct row *row, struct bound bound)
{
	return (bound.is_unix ? row->time_ns : row->mono_ns) - row->interval_ns / 2 >= bound.ns;
}

static int window_next(struct row_source *source, const struct row **row, struct error *err)
{
	struct window *window = (struct window *)source;
	int ret;

	while ((ret = source_next(window->whole, row, err)) > 0) {
		if (is_past(*row, window->to))
			return 0;
		if (is_past(*row, window->from))
			break;
	}
	return ret;
}

static void window_tell(struct row_source *source, struct source_mark *mark)
{
	source_tell(((struct window *)source)->whole, mark);
}

static int window_seek(struct row_source *source, const struct source_mark *mark, struct error *err)
{
	struct window *window = (struct window *)source;

	return source_seek(window->whole, mark ?: &window->start, err);
}

static void window_free(struct row_source *source)
{
	source_free(((struct window *)source)->whole);
	free(source);
}

static const struct row_source_ops window_ops = { window_next, window_tell, window_seek, window_free };

/* Reads every row, and goes back to the start. */
static int find_extent(struct row_source *source, struct extent *extent, struct error *err)
{
	const struct row *row;
	int ret = source_seek(source, NULL, err);

	*extent = (struct extent){ .end_ns = source->info->start_ns };
	while (ret >= 0 && (ret = source_next(source, &row, err)) > 0) {
		extent->end_ns = MAX(extent->end_ns, row->mono_ns);
		extent->end_unix_ns = MAX(extent->end_unix_ns, row->time_ns);
		if (row->time_ns && !extent->start_unix_ns)
			extent->start_unix_ns = row->time_ns - row->interval_ns;
	}
	return ret ? ret : source_seek(source, NULL, err);
}

static int refuse_empty(struct window *window, struct error *err)
{
	const struct run_info *info = window->source.info;
	char length[NUMBER_TEXT_MAX], range[2 * FIGURE_MAX + 8] = "";
	struct extent extent;
	int ret = find_extent(window->whole, &extent, err);

	if (ret)
		return ret;
	if (extent.start_unix_ns)
		local_time_range(range, sizeof(range), extent.start_unix_ns, extent.end_unix_ns);
	return error_set(err, -ERANGE, "%s: no row lies between --from and --to: the log is %s long%s%s", info->name,
			 number_format_duration(length, extent.end_ns - info->start_ns), *range ? ", from " : "",
			 range);
}

static int find_start(struct window *window, struct error *err)
{
	const struct row *row;
	int ret;

	do
		source_tell(window->whole, &window->start);
	while ((ret = source_next(window->whole, &row, err)) > 0 && !is_past(row, window->from));
	if (ret < 0)
		return ret;
	return ret && !is_past(row, window->to) ? source_seek(window->whole, &window->start, err)
						: refuse_empty(window, err);
}

static int find_time(struct run_info *info, const struct given_time *time, const struct extent *extent,
		     struct occurrences *found, struct error *err)
{
	char first[FIGURE_MAX], second[FIGURE_MAX];
	const unsigned whole = LOCAL_DATE | LOCAL_TIME | LOCAL_ZONE;
	struct error cause;

	if (!extent->start_unix_ns)
		return error_set(err, -ERANGE,
				 "%s: it has no dates, so %s has no place in it: give a duration such as 90s",
				 info->name, time->text);
	if (given_time_find(time, extent->start_unix_ns, extent->end_unix_ns, found, &cause))
		return error_set(err, -ERANGE, "%s: %s", info->name, cause.text);
	if (found->second_ns)
		notes_add(&info->warnings, "%s: it passes %s more than once: %s is taken; for the next, give '%s'",
			  info->name, time->text, local_time_text(first, whole, found->first_ns),
			  local_time_text(second, whole, found->second_ns));
	return 0;
}

/* For a time of day that the log does not pass. */
static int64_t nearest(const struct occurrences *found, const struct extent *extent)
{
	if (!found->before_ns || !found->after_ns)
		return found->before_ns ?: found->after_ns;
	return seconds_of(extent->start_unix_ns) - seconds_of(found->before_ns) <=
			       seconds_of(found->after_ns) - seconds_of(extent->end_unix_ns)
		       ? found->before_ns
		       : found->after_ns;
}

/* A time of day that the log does not pass is taken so that --from comes before --to. */
static int place_times(struct window *window, const struct given_time *from, const struct given_time *to,
		       struct extent extent, struct error *err)
{
	struct run_info *info = window->source.info;
	struct occurrences found;
	int64_t log_start_ns = extent.start_unix_ns;
	int ret;

	if (*from->text) {
		if ((ret = find_time(info, from, &extent, &found, err)))
			return ret;
		if (*to->text && found.before_ns)
			found.after_ns = 0;
		window->from = (struct bound){ found.first_ns ?: nearest(&found, &extent), true };
		extent.start_unix_ns = window->from.ns + 1;
	}
	if (!*to->text)
		return 0;
	if ((ret = find_time(info, to, &extent, &found, err)))
		return ret;
	/* If the log passes it only before --from, the two are swapped, and the window stays empty. */
	if (*from->text && found.before_ns >= log_start_ns)
		found.after_ns = 0;
	else if (*from->text && found.after_ns)
		found.before_ns = 0;
	window->to = (struct bound){ found.first_ns ?: nearest(&found, &extent), true };
	return 0;
}

int window_cut(struct row_source **source, const struct window_end *from, const struct window_end *to,
	       struct error *err)
{
	bool has_time = *from->time.text || *to->time.text;

	if (!has_time && !from->offset_ns && !to->offset_ns)
		return 0;

	struct window *window = memory_new(1, sizeof(*window));
	int64_t start_ns = (*source)->info->start_ns;
	struct extent extent = { 0 };
	int ret = has_time || from->offset_ns < 0 || to->offset_ns < 0 ? find_extent(*source, &extent, err) : 0;

	window->whole = *source;
	window->source = (struct row_source){ &window_ops, (*source)->columns, (*source)->info };
	window->from.ns = from->offset_ns + (from->offset_ns < 0 ? extent.end_ns : start_ns);
	window->to.ns = to->offset_ns ? to->offset_ns + (to->offset_ns < 0 ? extent.end_ns : start_ns) : INT64_MAX;
	*source = &window->source;
	if (!ret)
		ret = place_times(window, &from->time, &to->time, extent, err);
	return ret ? ret : find_start(window, err);
}
