/* A card's baseline: the means that live values are compared with, and A and B of the Compare screen. */
#include <stdlib.h>

#include "analysis/compare/digest.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "ui/app/tui.h"

#define DEFAULT_SPAN_NS (30 * SECOND)

static struct digest *digest_of_card(const char *name, const struct view *view)
{
	struct digest *digest = digest_new(name, view->columns);

	text_copy(digest->gpu, sizeof(digest->gpu), view->card->gpu);
	digest->simulated = text_after(view->card->gpu, "sim:") != NULL;
	return digest;
}

void baseline_clear(struct tui_card *card)
{
	if (!card->baseline)
		return;
	digest_free(card->baseline);
	digest_free(card->since_baseline);
	free(card->view->baseline);
	card->baseline = card->since_baseline = NULL;
	card->view->baseline = NULL;
}

void baseline_restart(struct tui_card *card)
{
	if (card->since_baseline)
		digest_free(card->since_baseline);
	card->since_baseline = card->baseline ? digest_of_card("since then", card->view) : NULL;
}

void baseline_set(struct tui_card *card, struct digest *digest)
{
	const struct columns *columns = card->view->columns;

	baseline_clear(card);
	card->baseline = digest;
	card->view->baseline = memory_new(columns->count + 1, sizeof(double));
	/* An amount depends on the length of its row, so it has no delta. */
	for (size_t i = 0; i < columns->count; i++)
		card->view->baseline[i] =
			columns->metric[i]->fold == FOLD_SUM
				? NAN
				: totals_mean(digest->totals, columns_find(digest->columns, columns->metric[i]->key));
	baseline_restart(card);
}

void baseline_see_row(struct tui_card *card, const struct row *row)
{
	if (card->since_baseline)
		digest_add(card->since_baseline, row);
}

void baseline_freeze(struct tui *tui)
{
	struct tui_card *card = &tui->card[tui->card_index];
	const struct history *history = &card->view->history;
	int count = 0;
	char span[NUMBER_TEXT_MAX];

	if (!history->count) {
		tui_say(tui, "There is nothing to make a baseline of yet.");
		return;
	}
	while (count < history->count && !history_point(history, count)->marker)
		count++;

	bool from_marker = count > 0 && count < history->count;
	struct digest *digest = digest_of_card("baseline", card->view);
	struct row *row = row_new(card->view->columns);

	if (!from_marker)
		count = history_points_within(history, DEFAULT_SPAN_NS);
	text_copy(row->gpu, sizeof(row->gpu), card->view->card->gpu);
	for (int age = count - 1; age >= 0; age--) {
		history_row(history, age, row);
		if (!history_point(history, age)->gap)
			digest_add(digest, row);
	}
	row_free(row);
	baseline_set(card, digest);
	tui_say(tui, "Baseline: the mean of the last %s%s. c compares; B clears it.",
		number_format_duration(span, digest->totals->duration_ns), from_marker ? ", since the marker" : "");
}
