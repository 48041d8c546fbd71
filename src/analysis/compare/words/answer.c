/* A comparison in one sentence: "Same frame rate, 12% less power, 6 °C cooler." */
#include <ctype.h>

#include "analysis/compare/headline.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"

/* The lesser metrics are named only while the sentence has fewer phrases than this. */
#define PHRASES_WANTED 3
/* A metric is "the same" only if its interval is within this share of it. */
#define SAME_WITHIN 0.05

struct sentence {
	const struct comparison *comparison;
	char *text;
	size_t size, phrases, changes;
	const struct change *named[8];
	bool patchy;
};

static void add_phrase(struct sentence *sentence, const struct change *change, const char *phrase)
{
	text_append(sentence->text, sentence->size, "%s%s", sentence->phrases ? ", " : "", phrase);
	sentence->named[sentence->phrases++] = change;
	sentence->patchy |= change && change_is_patchy(change);
}

/* The size of a change, without its sign: "12%", "6 °C", "4.5 points". */
static char *size_of(const struct change *change, char out[FIGURE_MAX])
{
	enum metric_unit unit = change->metric->unit;
	double size = fabs(change->delta), percent = 100 * size / fabs(change->mean[SIDE_A]);

	if (unit == UNIT_CELSIUS || unit == UNIT_PERCENT)
		return figure_text(out, size, size < 0.095 ? 2 : size < 2, false,
				   unit == UNIT_CELSIUS ? "°C" : "points");
	if (!(percent < 1e4))
		return figure_text(out, size, figure_decimals(size), false, figure_symbol(change->metric));
	return figure_text(out, percent, percent < 0.095 ? 2 : percent < 9.95, false, "%");
}

static void name_change(struct sentence *sentence, const struct change *change)
{
	static const struct {
		enum metric_id id;
		const char *more, *less;
	} idioms[] = {
		{ METRIC_FRAME_RATE, "higher frame rate", "lower frame rate" },
		{ METRIC_RUN_WALL, "more time", "less time" },
		{ METRIC_RUN_GPU, "more GPU time", "less GPU time" },
		{ METRIC_RUN_ENERGY, "more energy", "less energy" },
		{ METRIC_POWER_GPU, "more power", "less power" },
		{ METRIC_TEMP_JUNCTION, "hotter", "cooler" },
		{ METRIC_TEMP_EDGE, "hotter", "cooler" },
		{ METRIC_VRAM_USED, "more VRAM", "less VRAM" },
	};
	char size[FIGURE_MAX], phrase[METRIC_KEY_MAX + 2 * FIGURE_MAX];
	bool up = change->delta > 0;

	text_format(phrase, sizeof(phrase), "%s %s %s", change_noun(change), up ? "up" : "down", size_of(change, size));
	for (size_t i = 0; i < ARRAY_SIZE(idioms); i++)
		if (change->headline && !strcmp(change->metric->key, metrics[idioms[i].id].key))
			text_format(phrase, sizeof(phrase), "%s %s", size, up ? idioms[i].more : idioms[i].less);
	add_phrase(sentence, change, phrase);
	sentence->changes++;
}

static const struct change *find_headline(const struct sentence *sentence, enum metric_id id)
{
	const struct change *change = comparison_find(sentence->comparison, metrics[id].key);

	return change && change->headline && change->verdict != VERDICT_ONE_SIDE ? change : NULL;
}

static bool name_if_changed(struct sentence *sentence, enum metric_id id)
{
	const struct change *change = find_headline(sentence, id);

	if (!change || change->verdict != VERDICT_CHANGED)
		return false;
	name_change(sentence, change);
	return true;
}

/* Speed is what everything else is traded against, so it is named even if it did not change. */
static void name_speed(struct sentence *sentence)
{
	const struct change *rate = find_headline(sentence, METRIC_FRAME_RATE);
	const struct change *speed = rate ?: find_headline(sentence, METRIC_RUN_WALL);
	char phrase[64];

	name_if_changed(sentence, METRIC_FRAME_RATE);
	name_if_changed(sentence, METRIC_RUN_WALL);
	if (sentence->phrases || !speed || (!rate && isnan(speed->error)))
		return;

	bool same = speed->verdict != VERDICT_TOO_SHORT &&
		    fmax(-speed->ci_low, speed->ci_high) <= SAME_WITHIN * speed->mean[SIDE_A];

	text_format(phrase, sizeof(phrase), "%s %s", same ? "same" : "no clear change in", change_noun(speed));
	add_phrase(sentence, speed, phrase);
}

static void name_stutter(struct sentence *sentence)
{
	const struct change *stutter = headline_stutter(sentence->comparison);
	double freeze_ms = sentence->comparison->freeze_ms;
	char phrase[128], a[FIGURE_MAX], b[FIGURE_MAX];

	if (stutter && stutter == find_headline(sentence, METRIC_FRAME_HITCHES)) {
		figure_text(a, stutter->mean[SIDE_A], stutter->mean[SIDE_A] > 0 && stutter->mean[SIDE_A] < 10, false,
			    "");
		figure_text(b, stutter->mean[SIDE_B], stutter->mean[SIDE_B] > 0 && stutter->mean[SIDE_B] < 10, false,
			    "");
		add_phrase(sentence, stutter,
			   text_format(phrase, sizeof(phrase), "%s stutter (%s hitches a minute, was %s)",
				       stutter->delta > 0 ? "more" : "less", b, a));
		sentence->changes++;
	} else if (stutter) {
		name_change(sentence, stutter);
	}
	if (freeze_ms > 0) {
		add_phrase(sentence, NULL,
			   text_format(phrase, sizeof(phrase), "B freezes for up to %.0f ms", freeze_ms));
		sentence->changes++;
	}
}

static void name_the_rest(struct sentence *sentence)
{
	const struct comparison *comparison = sentence->comparison;

	for (size_t i = 0; i < comparison->count && sentence->phrases < PHRASES_WANTED; i++) {
		const struct change *change = &comparison->change[i];
		bool skip = change->verdict != VERDICT_CHANGED || change->repeats ||
			    (!change->headline && comparison->failures.count) ||
			    (sentence->changes && text_after(change->metric->key, "frame.")) ||
			    (sentence->changes && !change->headline && (change->detail || change_merit(change) >= 0));

		for (size_t phrase = 0; phrase < sentence->phrases; phrase++)
			skip |= sentence->named[phrase] == change;
		if (!skip)
			name_change(sentence, change);
	}
}

static void say_nothing_changed(struct sentence *sentence)
{
	const struct comparison *comparison = sentence->comparison;
	bool one_each = comparison->runs[SIDE_A] + comparison->runs[SIDE_B] == 2;

	if (!comparison_leading_change(comparison))
		text_copy(sentence->text, sentence->size,
			  "A and B have no metric in common, so nothing could be compared");
	else if (comparison->failures.count)
		text_append(sentence->text, sentence->size, "%s",
			    sentence->phrases ? "" : "No clear change in the main metrics");
	else if (comparison_is_too_short(comparison))
		text_format(sentence->text, sentence->size, "%s to tell whether B differs from A",
			    one_each ? "The runs are too short" : "There are too few runs");
	else
		text_append(sentence->text, sentence->size, "%s",
			    sentence->phrases ? ", and no other change beyond the noise"
					      : "No change beyond the noise");
}

void comparison_label_answer(struct comparison *comparison)
{
	const size_t size = sizeof(comparison->summary);

	text_copy(comparison->summary, size, comparison->simulated ? "(Simulated) " : "");
	for (size_t i = 0; i < MIN(comparison->failures.count, PHRASES_WANTED); i++)
		text_append(comparison->summary, size, "%.120s ", comparison->failures.text[i]);
	text_append(comparison->summary, size, "%s", comparison->answer);
}

void comparison_summarise(struct comparison *comparison)
{
	struct sentence sentence = { comparison, comparison->answer, .size = sizeof(comparison->answer) };
	char *text = text_copy(sentence.text, sentence.size, "");

	for (size_t i = 0; i < comparison->count; i++)
		sentence.patchy |= comparison->change[i].headline && change_is_patchy(&comparison->change[i]);
	name_speed(&sentence);
	name_stutter(&sentence);
	if (!name_if_changed(&sentence, METRIC_RUN_ENERGY))
		name_if_changed(&sentence, METRIC_POWER_GPU);
	if (!name_if_changed(&sentence, METRIC_TEMP_JUNCTION))
		name_if_changed(&sentence, METRIC_TEMP_EDGE);
	name_the_rest(&sentence);
	if (!sentence.changes)
		say_nothing_changed(&sentence);
	/* A key keeps its case. */
	if (text[strcspn(text, ". ")] != '.')
		*text = (char)toupper((unsigned char)*text);
	text_append(text, sentence.size, "%s.",
		    comparison->failures.count ? ", but a run that failed is no fair comparison"
		    : sentence.patchy	       ? ", but the data covers different shares of A and B"
					       : "");
	comparison_label_answer(comparison);
}
