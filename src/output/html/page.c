#include "output/html/page.h"

#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "config.h"

static const unsigned char script[] = {
#include "charts.js.inc"
};

static const unsigned char style[] = {
#include "page.css.inc"
};

static const char *const tone_classes[] = {
	[TONE_PLAIN] = "",
	[TONE_LEAD] = " class=\"lead\"",
	[TONE_QUIET] = " class=\"quiet\"",
	[TONE_WARNING] = " class=\"warning\"",
	[TONE_GOOD] = " class=\"good\"",
	[TONE_BAD] = " class=\"bad\"",
};

/* No text goes anywhere else: scripts get only numbers. */
static void put_text(FILE *page, const char *text, size_t length)
{
	for (const char *end = text + length; text < end;) {
		const char *start = text;
		uint32_t character = text_next_char(&text);

		if (character == '<' || character == '>' || character == '&' || character == '"')
			fputs(character == '<'	 ? "&lt;"
			      : character == '>' ? "&gt;"
			      : character == '&' ? "&amp;"
						 : "&quot;",
			      page);
		else if (text_is_printable(character))
			fwrite(start, 1, (size_t)(text - start), page);
		else
			fputc('?', page);
	}
}

void page_text(FILE *page, const char *text)
{
	put_text(page, text, strlen(text));
}

/* It must stand apart from its neighbours, so that no Markdown parser pairs the backticks in another way. */
size_t page_code_length(const char *text, const char *at)
{
	const char *end = *at == '`' && (at == text || strchr(" (", at[-1])) ? strchr(at + 1, '`') : NULL;

	return end && end > at + 1 && strchr(" .,;:)", end[1]) ? (size_t)(end + 1 - at) : 0;
}

static void put_element(FILE *page, const char *tag, const char *attributes, const char *text)
{
	fprintf(page, "<%s%s>", tag, attributes);
	page_text(page, text);
	fprintf(page, "</%s>", tag);
}

void page_begin(FILE *page, const char *title, bool simulated)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n",
	      page);
	put_element(page, "title", "", title);
	fprintf(page, "\n<style>\n%.*s</style>\n</head>\n<body>\n", (int)sizeof(style), style);
	put_element(page, "h1", "", title);
	if (simulated)
		fputs("\n<p class=\"simulated\">SIMULATED: this data did not come from a real GPU.</p>", page);
	fputc('\n', page);
}

void page_end(FILE *page)
{
	fprintf(page,
		"<noscript><p class=\"warning\">The charts need JavaScript.</p></noscript>\n"
		"<footer>Made by wavetop " WAVETOP_VERSION "</footer>\n<script>\n%.*s</script>\n</body>\n</html>\n",
		(int)sizeof(script), script);
}

void page_heading(FILE *page, const char *text)
{
	put_element(page, "h2", "", text);
	fputc('\n', page);
}

void page_paragraph(FILE *page, enum page_tone tone, const char *format, ...)
{
	char text[4096];

	TEXT_FORMAT_ARGS(text, format);
	fprintf(page, "<p%s>", tone_classes[tone]);
	for (const char *at = text; *at;) {
		size_t code = page_code_length(text, at), length = code ?: 1 + strcspn(at + 1, "`");

		fputs(code ? "<code>" : "", page);
		put_text(page, code ? at + 1 : at, code ? code - 2 : length);
		fputs(code ? "</code>" : "", page);
		at += length;
	}
	fputs("</p>\n", page);
}

void page_fold_begin(FILE *page, const char *summary)
{
	fputs("<details>", page);
	put_element(page, "summary", "", summary);
	fputc('\n', page);
}

void page_fold_end(FILE *page)
{
	fputs("</details>\n", page);
}

static void put_row(FILE *page, const char *tag, const char *layout, enum page_tone tone, const char *const *cells)
{
	fprintf(page, "<tr%s>", tone_classes[tone]);
	for (size_t i = 0; layout[i]; i++)
		if (layout[i] != '-')
			put_element(page, tag, tolower(layout[i]) == 'r' ? " class=\"figure\"" : "", cells[i]);
	fputs("</tr>\n", page);
}

void page_table_begin(FILE *page, const char *layout, const char *const *headings)
{
	fputs("<div class=\"table\"><table>\n", page);
	if (headings)
		put_row(page, "th", layout, TONE_PLAIN, headings);
}

void page_table_row(FILE *page, const char *layout, enum page_tone tone, const char *const *cells)
{
	put_row(page, "td", layout, tone, cells);
}

void page_table_end(FILE *page)
{
	fputs("</table></div>\n", page);
}

static void put_number(FILE *page, const char *before, double value)
{
	char text[NUMBER_TEXT_MAX];

	number_format(text, value, fabs(value) < 1 ? 5 : fabs(value) < 100 ? 3 : 2);
	fprintf(page, "%s%s", before, text);
}

/* For each span, the microseconds since the last one ended, and its own. */
static void put_times(FILE *page, const struct series *series)
{
	int64_t last_us = 0;

	for (size_t i = 0; i < series->count; i++) {
		int64_t start_us = series->span[i].start_ns / MICROSECOND,
			end_us = series->span[i].end_ns / MICROSECOND;

		fprintf(page, "%s%lld,%lld", i ? "," : "", (long long)(start_us - last_us),
			(long long)(end_us - start_us));
		last_us = end_us;
	}
}

/* For each span null, a value, or [mean, min, max]. */
static void put_values(FILE *page, const struct chart_line *line)
{
	for (size_t i = 0; i < line->series->count; i++) {
		const struct series_cell *cell = series_cell(line->series, i, line->track);
		double mean = series_mean(cell);

		fputs(i ? "," : "", page);
		if (!isfinite(mean) || !isfinite(cell->min) || !isfinite(cell->max)) {
			fputs("null", page);
		} else if (cell->min == cell->max) {
			put_number(page, "", mean);
		} else {
			put_number(page, "[", mean);
			put_number(page, ",", cell->min);
			put_number(page, ",", cell->max);
			fputc(']', page);
		}
	}
}

void page_caption(FILE *page, const char *title, const char *unit)
{
	/* "Frames/joule" has its unit already. */
	bool needs_unit = *unit && !(*unit == '/' && strchr(title, '/'));

	fputs("<figcaption>", page);
	page_text(page, title);
	fputs(needs_unit ? ", " : "", page);
	page_text(page, needs_unit ? unit : "");
	fputs("</figcaption>", page);
}

void page_chart(FILE *page, const char *title, const char *unit, const struct chart_line *lines, size_t count)
{
	page_styled_chart(page, CHART_LINES, title, unit, lines, count);
}

void page_styled_chart(FILE *page, enum chart_style chart_style, const char *title, const char *unit,
		       const struct chart_line *lines, size_t count)
{
	static const char *const classes[] = { [CHART_LINES] = "",
					       [CHART_SMOOTHED] = " smoothed",
					       [CHART_STACKED] = " stacked",
					       [CHART_STACKED_SMOOTHED] = " stacked smoothed" };

	fprintf(page, "<figure class=\"chart%s\" data-unit=\"", classes[chart_style]);
	page_text(page, unit);
	fputs("\">", page);
	page_caption(page, title, unit);
	for (size_t i = 0; i < count; i++) {
		fprintf(page, "\n<script type=\"application/json\" data-colour=\"%d\" data-label=\"",
			lines[i].colour % PAGE_COLOURS);
		page_text(page, lines[i].label);
		fputs("\">{", page);
		/* A line without times has those of the line before it. */
		if (!i || lines[i].series != lines[i - 1].series) {
			fputs("\"times\":[", page);
			put_times(page, lines[i].series);
			fputs("],", page);
		}
		fputs("\"values\":[", page);
		put_values(page, &lines[i]);
		fputs("]}</script>", page);
	}
	fputs("</figure>\n", page);
}

/* For each stretch, its start and what turns a time in it into local seconds since 1970. */
void page_set_clock(FILE *page, const struct wall_clock *clock)
{
	if (!clock->count)
		return;
	fputs("<script type=\"application/json\" class=\"clock\">[", page);
	for (const struct wall_anchor *anchor = clock->anchor; anchor < clock->anchor + clock->count; anchor++)
		fprintf(page, "%s[%.6f,%.3f]", anchor > clock->anchor ? "," : "", seconds_of(anchor->at_ns),
			seconds_of(anchor->unix_ns) - seconds_of(anchor->at_ns) + (double)anchor->zone_s);
	fputs("]</script>\n", page);
}

void page_mark(FILE *page, int64_t at_ns, const char *text)
{
	char attributes[80];

	text_format(attributes, sizeof(attributes), " class=\"mark\" hidden data-at=\"%.6f\"", seconds_of(at_ns));
	put_element(page, "span", attributes, text);
	fputc('\n', page);
}
