#include "output/template.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define QUOTED_MAX 60

int template_refuse(const struct line_template *line, const struct template_part *part, const char *why,
		    struct error *err)
{
	size_t column = 1;

	for (const char *at = line->source; at < part->text; text_next_char(&at))
		column++;
	return error_usage(err, "template, column %zu: %.*s: %s", column, MIN(part->length, QUOTED_MAX), part->text,
			   why);
}

static bool take_digit(const char **at, int *value)
{
	if (**at < '0' || **at > '9')
		return false;
	*value = 10 * *value + *(*at)++ - '0';
	return true;
}

/* [WIDTH][.DECIMALS[f]], up to the closing brace. */
static bool parse_format(struct template_part *part, const char *at)
{
	/* In printf and Python a leading 0 pads with zeros, and "n/a" has none. */
	if (*at != '0' && take_digit(&at, &part->width))
		take_digit(&at, &part->width);
	if (*at == '.') {
		at++;
		part->decimals = 0;
		if (part->kind != TEMPLATE_METRIC || !take_digit(&at, &part->decimals))
			return false;
		at += *at == 'f';
	}
	return *at == '}';
}

/* What is wrong with the field that starts at part->text, or NULL. */
static const char *parse_field(struct template_part *part)
{
	const char *key = part->text + 1, *end = key + strcspn(key, "{}");
	size_t key_length = strspn(key, KEY_CHARACTERS);

	part->length = (int)(end - part->text) + (*end == '}');
	if (*end != '}')
		return "the field is not closed: add }, or write {{ for a brace";
	if (!key_length || key_length >= sizeof(part->key) || !strchr(":}", key[key_length]))
		return "a field holds one key, as in {gpu.busy_pct}; write {{ for a brace";
	text_lower(memcpy(part->key, key, key_length));
	part->kind = TEMPLATE_METRIC;
	if (!strcmp(part->key, "gpu"))
		part->kind = TEMPLATE_GPU;
	if (!strcmp(part->key, "state"))
		part->kind = TEMPLATE_STATE;
	if (key[key_length] == '}' || parse_format(part, key + key_length + 1))
		return NULL;
	return part->kind == TEMPLATE_METRIC ? "give the decimals as in :.1, or a width too, as in :5.1"
					     : "this field is a word, so it takes only a width, as in :6";
}

int template_parse(struct line_template *line, const char *source, struct error *err)
{
	bool has_field = false;

	*line = (struct line_template){ .source = source };
	for (const char *at = source; *at;) {
		struct template_part *part = ARRAY_APPEND(line->part, line->count, line->capacity);
		const char *why = NULL;

		*part = (struct template_part){ .text = at, .length = 1, .decimals = -1 };
		if (!strchr("{}", *at))
			part->length = (int)strcspn(at, "{}");
		else if (at[1] == *at)
			at++;
		else
			why = *at == '{' ? parse_field(part) : "no field is open: write }} for a brace";
		if (why)
			return template_refuse(line, part, why, err);
		has_field |= part->kind != TEMPLATE_TEXT;
		at += part->length;
	}
	if (!has_field)
		return error_usage(err, "the template has no field: put a key in braces, as in '{gpu.busy_pct}'");
	return 0;
}

void template_clear(struct line_template *line)
{
	free(line->part);
	*line = (struct line_template){ 0 };
}

static const char *format_metric(char text[NUMBER_TEXT_MAX], const struct template_part *part, const struct row *row)
{
	int column = columns_find(row->columns, part->key);
	double value = column < 0 ? NAN : row->value[column];

	if (!isfinite(value))
		return "n/a";
	if (part->decimals < 0) {
		number_format(text, value, units[row->columns->metric[column]->unit].decimals);
		return text;
	}
	text_format(text, NUMBER_TEXT_MAX, "%.*f", part->decimals, value);
	return text + (*text == '-' && !strpbrk(text, "123456789")); /* Never "-0". */
}

void template_print(FILE *stream, const struct line_template *line, const struct row *row)
{
	char number[NUMBER_TEXT_MAX];

	for (size_t i = 0; i < line->count; i++) {
		const struct template_part *part = &line->part[i];

		if (part->kind == TEMPLATE_TEXT)
			fwrite(part->text, 1, (size_t)part->length, stream);
		else if (part->kind == TEMPLATE_METRIC)
			fprintf(stream, "%*s", part->width, format_metric(number, part, row));
		else
			fprintf(stream, "%-*s", part->width,
				part->kind == TEMPLATE_GPU ? row->gpu : row_state_names[row->state]);
	}
	fputc('\n', stream);
}
