#include "output/html/page.h"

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

/* Safe between tags and in a quoted attribute. No text goes anywhere else: scripts get only numbers. */
static void put_text(FILE *page, const char *text)
{
	while (*text) {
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

static void put_element(FILE *page, const char *tag, const char *attributes, const char *text)
{
	fprintf(page, "<%s%s>", tag, attributes);
	put_text(page, text);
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
	put_element(page, "p", tone_classes[tone], text);
	fputc('\n', page);
}

void page_fold_begin(FILE *page, const char *summary)
{
	fputs("<details>", page);
	put_element(page, "summary", "", summary);
}

void page_fold_end(FILE *page)
{
	fputs("</details>\n", page);
}

static void put_row(FILE *page, const char *tag, const char *layout, enum page_tone tone, const char *const *cells)
{
	fprintf(page, "<tr%s>", tone_classes[tone]);
	for (size_t i = 0; layout[i]; i++)
		put_element(page, tag, layout[i] == 'r' ? " class=\"figure\"" : "", cells[i]);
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

void page_chart(FILE *page, const char *title, const char *unit, const struct chart_line *lines, size_t count)
{
	fputs("<figure class=\"chart\" data-unit=\"", page);
	put_text(page, unit);
	fputs("\">", page);
	put_element(page, "figcaption", "", title);
	for (size_t i = 0; i < count; i++) {
		fprintf(page, "\n<script type=\"application/json\" data-colour=\"%d\" data-label=\"", lines[i].colour);
		put_text(page, lines[i].label);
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

void page_mark(FILE *page, int64_t at_ns, const char *text)
{
	char attributes[80];

	text_format(attributes, sizeof(attributes), " class=\"mark\" hidden data-at=\"%.6f\"", seconds_of(at_ns));
	put_element(page, "span", attributes, text);
	fputc('\n', page);
}
