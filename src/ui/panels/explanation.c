/* What a metric means, where it comes from, and how sure its figure is. */
#include "base/text.h"
#include "ui/panels/panels.h"

int explanation_draw(struct canvas *canvas, int y, const struct view *view, const struct metric *metric)
{
	double value = view_value(view, columns_find(view->columns, metric->key));
	bool by_firmware = metric->flags & METRIC_SAMPLED && !card_samples(view->card, metric);
	char text[2048], figure[NUMBER_TEXT_MAX], unit[NUMBER_TEXT_MAX];

	number_format(figure, value, units[metric->unit].decimals);
	if (isnan(value))
		text_format(text, sizeof(text), "n/a (%s)", view_why_absent(view, metric));
	else
		text_format(text, sizeof(text), "%s%s", figure, gauge_unit(unit, metric));
	if (!isnan(value) && card_samples(view->card, metric) && view->now->samples > 0)
		text_append(text, sizeof(text), " ±%.1f (95%%, %lld samples)",
			    metric_sampling_error(value, (double)view->now->samples), (long long)view->now->samples);
	text_append(text, sizeof(text), ". %s Source: %s%s.", metric->help,
		    by_firmware ? dict_get(&view->card->facts, FACT_BUSY_SOURCE) : metric->source,
		    metric->flags & METRIC_NEEDS_ROOT ? ", as root" : "");
	canvas_rule(canvas, y, view_label(view, metric), metric->key);
	return canvas_paragraph(canvas, 1, y + 1, STYLE_PLAIN, text);
}
