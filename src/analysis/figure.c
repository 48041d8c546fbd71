#include "analysis/figure.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/bits.h"

int figure_decimals(double value)
{
	double size = fabs(value);

	if (!(size > 0) || size >= 1000)
		return 0;
	return size >= 10 ? 1 : size >= 1 ? 2 : MIN(2 - (int)floor(log10(size)), 6);
}

char *figure_text(char out[FIGURE_MAX], double value, int decimals, bool is_signed, const char *symbol)
{
	if (!isfinite(value))
		return text_copy(out, FIGURE_MAX, "n/a");

	double size = fabs(value);
	bool is_zero = size <= 0.5 * pow(10, -decimals);
	const char *sign = is_zero ? "" : value < 0 ? "-" : is_signed ? "+" : "";

	text_format(out, FIGURE_MAX, size < 1e12 ? "%s%.*f" : "%s%.*e", sign, size < 1e12 ? decimals : 3,
		    is_zero ? 0 : size);
	return text_append(out, FIGURE_MAX, "%s%s", *symbol && *symbol != '%' && *symbol != '/' ? " " : "", symbol);
}

char *figure_share(char out[FIGURE_MAX], double share)
{
	if (share > 0 && share < 0.005)
		return text_copy(out, FIGURE_MAX, "under 1%");
	return figure_text(out, share < 1 - 1e-6 ? fmin(100 * share, 99) : 100 * share, 0, false, "%");
}

char *figure_clock(char out[FIGURE_MAX], int64_t ns)
{
	long long seconds = MAX(ns, 0) / SECOND;

	return text_format(out, FIGURE_MAX, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

char *figure_energy(char out[FIGURE_MAX], double joules, double scale_j)
{
	if (!(scale_j >= JOULES_PER_WH))
		return figure_text(out, joules, joules > 0 && joules < 0.1 ? figure_decimals(joules) - 2 : joules < 10,
				   false, "J");

	bool is_kilo = scale_j >= 1000 * JOULES_PER_WH;
	int decimals = is_kilo || scale_j < 10 * JOULES_PER_WH ? 2 : 1;
	double value = joules / (is_kilo ? 1000 * JOULES_PER_WH : JOULES_PER_WH);

	if (value > 0 && value <= 0.5 * pow(10, -decimals))
		return figure_energy(out, joules, joules);
	return figure_text(out, value, decimals, false, is_kilo ? "kWh" : "Wh");
}

char *figure_memory(char out[FIGURE_MAX], double mib)
{
	return mib >= 1024 ? figure_text(out, mib / 1024, 1, false, "GiB") : figure_text(out, mib, 0, false, "MiB");
}

char *figure_duration(char out[FIGURE_MAX], double seconds)
{
	if (isnan(seconds))
		return text_copy(out, FIGURE_MAX, "n/a");
	return number_format_duration(out, llround(CLAMP(seconds, 0, 9e9) * 1e9));
}

bool metric_is_amount(const struct metric *metric)
{
	return metric->fold == FOLD_SUM && !text_after(metric->key, "run.");
}

const char *figure_symbol(const struct metric *metric)
{
	if (!metric_is_amount(metric))
		return units[metric->unit].symbol;
	return metric->unit == UNIT_JOULE ? "J/s" : "/s";
}

bool metric_is_detail(const struct metric *metric)
{
	struct bit_description bit;

	return metric->flags & METRIC_SAMPLED && bit_describe(metric->key, &bit);
}
