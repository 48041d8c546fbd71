#include "analysis/run.h"

#include <errno.h>
#include <stdlib.h>

#include "analysis/frames/source.h"
#include "base/memory.h"
#include "base/number.h"

/* The rows of a source that lie between two times. */
struct window {
	struct row_source source;
	struct row_source *whole;
	int64_t from_ns, to_ns; /* On the rows' clock. */
	struct source_mark start;
};

static int window_next(struct row_source *source, const struct row **row, struct error *err)
{
	struct window *window = (struct window *)source;
	int ret;

	while ((ret = source_next(window->whole, row, err)) > 0) {
		int64_t middle_ns = (*row)->mono_ns - (*row)->interval_ns / 2;

		if (middle_ns >= window->to_ns)
			return 0;
		if (middle_ns >= window->from_ns)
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

/* Reads every row to find where the last one ends, and goes back to the start. */
static int find_end(struct row_source *source, int64_t *end_ns, struct error *err)
{
	const struct row *row;
	int ret = source_seek(source, NULL, err);

	*end_ns = source->info->start_ns;
	while (ret >= 0 && (ret = source_next(source, &row, err)) > 0)
		*end_ns = MAX(*end_ns, row->mono_ns);
	return ret ? ret : source_seek(source, NULL, err);
}

static int find_window_start(struct window *window, struct error *err)
{
	const struct row *row;
	int ret;

	do
		source_tell(window->whole, &window->start);
	while ((ret = source_next(window->whole, &row, err)) > 0 &&
	       row->mono_ns - row->interval_ns / 2 < window->from_ns);
	if (ret < 0)
		return ret;
	if (ret && row->mono_ns - row->interval_ns / 2 < window->to_ns)
		return source_seek(window->whole, &window->start, err);

	const struct run_info *info = window->source.info;
	char length[NUMBER_TEXT_MAX];
	int64_t end_ns;

	if ((ret = find_end(window->whole, &end_ns, err)))
		return ret;
	return error_set(err, -ERANGE, "%s: no row lies between --from and --to: the log is %s long", info->name,
			 number_format_duration(length, end_ns - info->start_ns));
}

/* Wraps *source, even when it fails. */
static int cut_window(struct row_source **source, const struct run_options *options, struct error *err)
{
	struct window *window = memory_new(1, sizeof(*window));
	int64_t start_ns = (*source)->info->start_ns, end_ns = 0;
	int ret = options->from_ns < 0 || options->to_ns < 0 ? find_end(*source, &end_ns, err) : 0;

	window->whole = *source;
	window->source = (struct row_source){ &window_ops, (*source)->columns, (*source)->info };
	window->from_ns = options->from_ns + (options->from_ns < 0 ? end_ns : start_ns);
	window->to_ns = options->to_ns ? options->to_ns + (options->to_ns < 0 ? end_ns : start_ns) : INT64_MAX;
	*source = &window->source;
	return ret ? ret : find_window_start(window, err);
}

int run_open(const char *const *paths, size_t count, const struct run_options *options, struct row_source **out,
	     struct error *err)
{
	struct row_source *source;
	int ret = reader_open(paths, count, options ? &options->reader : NULL, &source, err);

	if (ret)
		return ret;
	source = frames_wrap_source(source);
	if (options && (options->from_ns || options->to_ns))
		ret = cut_window(&source, options, err);
	if (ret) {
		source_free(source);
		return ret;
	}
	*out = source;
	return 0;
}
