/* The parts of an explanation, as text or Markdown. */
#include "output/hang/explain.h"

#include "base/display.h"
#include "base/text.h"

#define LABEL_WIDTH 11
#define TEXT_MAX 2048

struct sheet explain_sheet(FILE *out, const struct saved_file *input)
{
	return (struct sheet){ .stream = out, .style = input->markdown ? SHEET_MARKDOWN : SHEET_TEXT };
}

void explain_cause(struct sheet *out, const char *format, ...)
{
	char text[TEXT_MAX];

	TEXT_FORMAT_ARGS(text, format);
	if (out->style == SHEET_MARKDOWN)
		sheet_paragraph(out, TONE_LEAD, "%s", text);
	else
		sheet_heading(out, text);
	out->started = true;
}

void explain_title(struct sheet *out, const char *format, ...)
{
	char text[TEXT_MAX];

	TEXT_FORMAT_ARGS(text, format);
	if (out->style == SHEET_MARKDOWN)
		sheet_heading(out, text);
	else
		sheet_paragraph(out, TONE_PLAIN, "%s", text);
}

void explain_line(struct sheet *out, const char *label, const char *format, ...)
{
	char text[TEXT_MAX], lead[TEXT_MAX + 32];

	TEXT_FORMAT_ARGS(text, format);
	if (!*text)
		return;
	if (out->style == SHEET_MARKDOWN && !*label && out->in_list)
		fputs("  ", out->stream);
	if (out->style == SHEET_MARKDOWN)
		sheet_item(out, TONE_PLAIN, text_format(lead, sizeof(lead), "%s%s%s", label, *label ? ": " : "", text));
	else
		display_wrap(out->stream, sheet_width(out),
			     text_format(lead, sizeof(lead), "  %-*s", LABEL_WIDTH - 2, label), text);
}
