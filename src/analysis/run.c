#include "analysis/run.h"

#include "analysis/clock/window.h"
#include "analysis/frames/source.h"

int run_open(const char *const *paths, size_t count, const struct run_options *options, struct row_source **out,
	     struct error *err)
{
	struct row_source *source;
	int ret = reader_open(paths, count, options ? &options->reader : NULL, &source, err);

	if (ret)
		return ret;
	source = frames_wrap_source(source);
	if (options)
		ret = window_cut(&source, &(struct window_end){ options->from_ns, options->from_time },
				 &(struct window_end){ options->to_ns, options->to_time }, err);
	if (ret) {
		source_free(source);
		return ret;
	}
	*out = source;
	return 0;
}
