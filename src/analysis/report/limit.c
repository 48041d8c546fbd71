#include "analysis/report/limit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* A limit is not passed on values for less of the time than this. */
#define COVERAGE_MIN 0.75
#define DECIMALS_MAX 6

static const struct limit_statistic {
	const char *suffix, *words;
	size_t offset;
} statistics[] = {
	{ ".mean", "averaged", offsetof(struct statistics, mean) },
	{ ".min", "fell to", offsetof(struct statistics, min) },
	{ ".max", "reached", offsetof(struct statistics, max) },
	{ ".p1", "had a 1st percentile of", offsetof(struct statistics, p1) },
	{ ".p50", "had a median of", offsetof(struct statistics, p50) },
	{ ".p99", "had a 99th percentile of", offsetof(struct statistics, p99) },
};

static const struct count {
	const char *key;
	enum problem_kind kind;
} counts[] = { { "hangs", PROBLEM_HANG }, { "resets", PROBLEM_RESET }, { "gaps", PROBLEM_GAP } };

static const struct count *find_count(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (!strcmp(key, counts[i].key))
			return &counts[i];
	return NULL;
}

static bool is_figure_of_frames(const char *key)
{
	return !strcmp(key, "hitches") || !strcmp(key, metrics[METRIC_FRAME_P99].key) ||
	       !strcmp(key, metrics[METRIC_FRAME_LOW1].key) || !strcmp(key, metrics[METRIC_FRAME_HITCHES].key);
}

static int parse_key(const char *text, struct limit *limit, struct error *err)
{
	text_lower(text_copy(limit->key, sizeof(limit->key), text));
	for (size_t i = 0; i < ARRAY_SIZE(statistics) && !limit->statistic; i++) {
		if (text_ends_with(limit->key, statistics[i].suffix)) {
			limit->statistic = &statistics[i];
			*strrchr(limit->key, '.') = '\0';
		}
	}
	if (limit->statistic &&
	    (find_count(limit->key) || is_figure_of_frames(limit->key) || text_after(limit->key, "run.")))
		return error_set(err, -EINVAL, "%s is one figure for the run: leave out %s", limit->key,
				 limit->statistic->suffix);
	return *limit->key ? 0 : error_set(err, -EINVAL, "wanted a metric before the limit, as in 'power.gpu_w>300'");
}

int limit_parse(const char *text, struct limit *limit, struct error *err)
{
	char copy[sizeof(limit->text)];
	char *sign = strpbrk(text_copy(copy, sizeof(copy), text), "<>");

	if (!sign || strlen(text) >= sizeof(copy))
		return error_set(err, -EINVAL,
				 "wanted a rule such as 'temp.junction_c.max>100', in quotes for the shell");
	*limit = (struct limit){ .above = *sign == '>', .or_equal = sign[1] == '=' };
	*sign = '\0';
	text_copy(limit->text, sizeof(limit->text), text);

	char *value = text_trim(sign + 1 + limit->or_equal);
	int ret = parse_key(text_trim(copy), limit, err);
	bool is_percent = text_ends_with(value, "%");

	if (ret)
		return ret;
	if (*value == '+' || (is_percent && (*value == '-' || !text_ends_with(limit->key, "_pct"))))
		return error_set(
			err, -EINVAL,
			"a report has one run, so give an absolute limit in the metric's unit; `wavetop compare` limits a change");
	if (is_percent)
		value[strlen(value) - 1] = '\0';
	if (!number_parse(text_trim(value), &limit->value))
		return error_set(err, -EINVAL, "wanted a plain number as the limit, as in 'temp.junction_c.max>100'");
	return 0;
}

/* What a rule is tested on. */
struct reading {
	double value;
	const char *words, *symbol;
	const struct card_report *card; /* NULL if it is of the whole run. */
	char doubt[160]; /* Why a value within the limit proves nothing; else empty. */
};

static double statistic_of(const struct statistics *all, const struct limit_statistic *statistic)
{
	return *(const double *)(const void *)((const char *)all + statistic->offset);
}

static struct reading read_count(const struct report *report, enum problem_kind kind)
{
	struct reading reading = { (double)report->problems.of[kind].count, "in the run came to", "", NULL, "" };
	const char *format = report->info->format;

	if (kind != PROBLEM_GAP && strcmp(format, "CSV") && strcmp(format, "JSON Lines"))
		text_format(reading.doubt, sizeof(reading.doubt), "a %s log does not record them", format);
	else if (kind == PROBLEM_HANG && !report->problems.hangs_watched)
		text_copy(reading.doubt, sizeof(reading.doubt), "only `wavetop log --on-hang DIR` records them");
	return reading;
}

/* From each frame, and not from the means of rows. NAN if the rule is about something else. */
static struct reading read_frames(const struct limit *limit, const struct pacing *pacing)
{
	const struct limit_statistic *statistic = limit->statistic ?: statistics;
	const struct statistics times = {
		pacing->mean_ms, NAN, pacing->max_ms, NAN, pacing->p50_ms, pacing->p99_ms, 1
	};

	if (!(pacing->frames > 0))
		return (struct reading){ .value = NAN };
	if (!strcmp(limit->key, "hitches"))
		return (struct reading){ pacing->hitches, "in the run came to", "", NULL, "" };
	if (!strcmp(limit->key, metrics[METRIC_FRAME_TIME].key))
		return (struct reading){ statistic_of(&times, statistic), statistic->words, "ms", NULL, "" };
	for (enum metric_id id = 0; id < METRIC_COUNT && statistic == statistics; id++)
		if (!strcmp(limit->key, metrics[id].key))
			return (struct reading){ pacing_metric(pacing, id), "was", units[metrics[id].unit].symbol, NULL,
						 "" };
	return (struct reading){ .value = NAN };
}

static struct reading read_card(const struct limit *limit, const struct card_report *card)
{
	static const enum metric_id of_run[] = { METRIC_RUN_WALL, METRIC_RUN_GPU, METRIC_RUN_ENERGY };
	const struct limit_statistic *statistic = limit->statistic ?: statistics;
	const struct totals *totals = card->totals;
	struct reading reading = { NAN, statistic->words, "", card, "" };
	int column = columns_find(totals->columns, limit->key);
	double known = 0;
	char share[FIGURE_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(of_run); i++)
		if (!strcmp(limit->key, metrics[of_run[i]].key))
			reading = (struct reading){ totals_of_run(totals, of_run[i]), "was",
						    figure_symbol(&metrics[of_run[i]]), card, "" };
	if (column >= 0) {
		reading.value = statistic_of(&card->statistics[column], statistic);
		reading.symbol = figure_symbol(totals->columns->metric[column]);
		known = fmax(totals_coverage_after_start(totals, column), 0);
	} else if (!isnan(reading.value)) {
		return reading;
	}
	/* A sleeping card has no readings, and breaks no limit. */
	if (known + totals_asleep_share(totals) < COVERAGE_MIN)
		text_format(reading.doubt, sizeof(reading.doubt), "it is known for %s%s of the run",
			    known > 0 ? "only " : "", figure_share(share, known));
	return reading;
}

/* The card that comes nearest to breaking the limit, or breaks it most. */
static struct reading read_cards(const struct limit *limit, const struct report *report)
{
	struct reading worst = { NAN, "", "", NULL, "" };
	char doubt[sizeof(worst.doubt)] = "";

	for (size_t i = 0; i < report->card_count; i++) {
		struct reading reading = read_card(limit, report->card[i]);

		if (*reading.doubt && !*doubt)
			text_format(doubt, sizeof(doubt), "%s%s%s", reading.doubt,
				    report->card_count > 1 ? " on GPU " : "",
				    report->card_count > 1 ? report_card_label(reading.card->card) : "");
		if (isnan(worst.value) || (limit->above ? reading.value > worst.value : reading.value < worst.value))
			worst = reading;
	}
	text_copy(worst.doubt, sizeof(worst.doubt), doubt);
	return worst;
}

/* What rows that skip some of the run cannot show; "" if that is no matter. */
static const char *doubt_of_rows(const struct limit *limit, const struct report *report)
{
	bool is_of_single_frames = !strcmp(limit->key, metrics[METRIC_FRAME_TIME].key) && limit->statistic &&
				   limit->statistic != statistics;

	if (is_of_single_frames && isnan(report->pacing.max_ms))
		return "the log does not have each frame";
	return report->problems.is_sparse ? "its rows leave out much of the run" : "";
}

static int refuse_missing(const struct limit *limit, const struct report *report, struct error *err)
{
	struct columns *known = columns_copy(report->columns);

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		columns_add(known, counts[i].key);
	for (enum metric_id id = 0; id < METRIC_COUNT; id++)
		if (is_figure_of_frames(metrics[id].key) || text_after(metrics[id].key, "run."))
			columns_add(known, metrics[id].key);
	columns_add(known, "hitches");

	const char *nearest = columns_find(known, limit->key) < 0 ? columns_nearest(known, limit->key) : NULL;
	const char *cure = !is_figure_of_frames(limit->key) ? "`wavetop report --all` lists what it has"
			   : report->pacing.frames > 0 && isnan(report->pacing.max_ms)
				   ? "record each frame, with MangoHud's log_interval=0 or GALLIUM_HUD_PERIOD=0"
				   : "record 100 frames or more, with --hud or --mangohud";

	error_format(err, -ENOENT, "--fail-if %s: %s has no value of %s: %s%s%s", limit->text, report->info->name,
		     limit->key, nearest ? "did you mean " : cure, nearest ?: "", nearest ? "?" : "");
	columns_free(known);
	return -ENOENT;
}

/* With enough decimals to tell it from the limit. */
static char *format_value(char out[FIGURE_MAX], double value, double limit, const char *symbol)
{
	int decimals = value == round(value) ? 0 : figure_decimals(value);

	while (decimals < DECIMALS_MAX && value != limit && fabs(value - limit) < pow(10, -decimals))
		decimals++;
	return figure_text(out, value, decimals, false, symbol);
}

int limit_judge(struct limit *limit, const struct report *report, bool strict, struct error *err)
{
	static const char *const outcomes[] = {
		[RULE_NOT_MET] = "passed", [RULE_MET] = "FAILED", [RULE_UNDECIDED] = "undecided"
	};
	const struct count *count = find_count(limit->key);
	struct reading reading = count ? read_count(report, count->kind) : read_frames(limit, &report->pacing);

	if (isnan(reading.value))
		reading = read_cards(limit, report);
	if (!*reading.doubt && !count)
		text_copy(reading.doubt, sizeof(reading.doubt), doubt_of_rows(limit, report));

	bool is_broken = (limit->above ? reading.value > limit->value : reading.value < limit->value) ||
			 (limit->or_equal && reading.value == limit->value);
	char value[FIGURE_MAX], *sentence = limit->sentence;

	limit->outcome = is_broken ? RULE_MET : *reading.doubt || isnan(reading.value) ? RULE_UNDECIDED : RULE_NOT_MET;
	limit->fails = is_broken || (strict && limit->outcome == RULE_UNDECIDED);
	text_format(sentence, sizeof(limit->sentence), "%s%s: %s ",
		    limit->fails && !is_broken ? "FAILED (--strict): " : "", outcomes[limit->outcome], limit->key);
	if (isnan(reading.value)) {
		text_append(sentence, sizeof(limit->sentence), "has no value");
		return refuse_missing(limit, report, err);
	}
	text_append(sentence, sizeof(limit->sentence), "%s %s", reading.words,
		    format_value(value, reading.value, limit->value, reading.symbol));
	if (reading.card && report->card_count > 1)
		text_append(sentence, sizeof(limit->sentence), " on GPU %s", report_card_label(reading.card->card));
	text_append(sentence, sizeof(limit->sentence), ", limit %.10g", limit->value);
	if (limit->outcome == RULE_UNDECIDED)
		text_append(sentence, sizeof(limit->sentence), ", but %s", reading.doubt);
	return 0;
}
