/* Copies wavetop.1.in from standard input, and replaces each line such as "@METRICS@" from the program's own tables. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/known_metrics.h"
#include "cli/options.h"
#include "config.h"
#include "metric/bits.h"
#include "registry.h"
#include "ui/app/tui.h"

#define LINE_WIDTH 78
#define TEXT_MAX 16384

#define DECLARE(name) extern const struct screen name##_screen;
EACH_SCREEN(DECLARE)

/* Writes text as roff, after `out`'s contents. `code` becomes bold. */
static char *escape(char out[TEXT_MAX], const char *text)
{
	bool bold = false;

	for (uint32_t character; (character = text_next_char(&text));) {
		if (character == '`')
			text_append(out, TEXT_MAX, "\\f%c", (bold = !bold) ? 'B' : 'R');
		else if (character == '-')
			text_append(out, TEXT_MAX, "\\-");
		else if (character == '\\')
			text_append(out, TEXT_MAX, "\\e");
		else if (character == '\'')
			text_append(out, TEXT_MAX, "\\(aq");
		else if (character > '~')
			text_append(out, TEXT_MAX, "\\[u%04X]", character);
		else
			text_append(out, TEXT_MAX, "%c", (char)character);
	}
	return out;
}

static void put_line(const char *line, size_t length)
{
	printf("%s%.*s\n", *line == '.' ? "\\&" : "", (int)length, line);
}

static void put_verbatim(const char *text)
{
	char roff[TEXT_MAX] = "", *rest = escape(roff, text);

	puts(".nf");
	for (const char *line; (line = strsep(&rest, "\n"));)
		put_line(line, strlen(line));
	puts(".fi");
}

static __attribute__((format(printf, 1, 2))) void put_text(const char *format, ...)
{
	char text[TEXT_MAX], roff[TEXT_MAX] = "";

	TEXT_FORMAT_ARGS(text, format);
	for (const char *line = escape(roff, text); *line;) {
		size_t length = strcspn(line, " ");

		while (line[length] && length + 1 + strcspn(line + length + 1, " ") <= LINE_WIDTH)
			length += 1 + strcspn(line + length + 1, " ");
		put_line(line, length);
		line += length + strspn(line + length, " ");
	}
}

static void put_tag(const char *bold, const char *joint, const char *italic)
{
	char roff[TEXT_MAX] = "";

	printf(".TP\n\\fB%s\\fR%s", escape(roff, bold), joint);
	*roff = '\0';
	if (*italic)
		printf("\\fI%s\\fR", escape(roff, italic));
	puts(*joint == '[' ? "]" : "");
}

static void put_options(const struct option_group *groups)
{
	char names[128], value[64];

	for (const struct option_group *group = groups; group->options; group++) {
		for (const struct cli_option *option = group->options; option->name; option++) {
			if (option->letter)
				text_format(names, sizeof(names), "-%c, --%s", option->letter, option->name);
			else
				text_format(names, sizeof(names), "--%s", option->name);
			if (option->value && *option->value == '[')
				put_tag(names, "[=",
					text_format(value, sizeof(value), "%.*s", (int)strlen(option->value) - 2,
						    option->value + 1));
			else
				put_tag(names, option->value ? " " : "", option->value ?: "");
			put_text("%s", option->help);
		}
	}
}

/* Of the lines after the first, those that are indented are more forms or a table, and the others are prose. */
static void put_usage(const struct command *command)
{
	char forms[TEXT_MAX], prose[TEXT_MAX] = "", *copy = memory_strdup(command->usage), *rest = copy;

	text_format(forms, sizeof(forms), "`wavetop %s` %s", command->name, strsep(&rest, "\n"));
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *form = text_after(text_after(line + strspn(line, " "), "wavetop ") ?: "", command->name);

		if (*line == ' ' && form)
			text_append(forms, sizeof(forms), "\n`wavetop %s`%s", command->name, form);
		else if (*line == ' ')
			text_append(forms, sizeof(forms), "\n%s", line);
		else if (*line)
			text_append(prose, sizeof(prose), " %s", line);
	}
	put_verbatim(forms);
	puts(".PP");
	put_text("%s.%s", command->summary, prose);
	free(copy);
}

static void put_commands(void)
{
	const struct command *command;

	for (size_t i = 0; (command = cli_command_at(i)); i++) {
		printf(".SS %s\n", command->name);
		put_usage(command);
		put_options(command->groups);
	}
}

static void put_keys(const struct key_binding *key)
{
	char name[KEY_NAME_MAX], names[128];

	while (key && key->key) {
		const char *help = key->help;

		text_copy(names, sizeof(names), keys_name(name, key->key));
		for (key++; key->key && !key->help; key++)
			text_append(names, sizeof(names), "  %s", keys_name(name, key->key));
		put_tag(names, "", "");
		put_text("%s", help);
	}
}

static int by_rank(const void *a, const void *b)
{
	return (*(const struct screen *const *)a)->rank - (*(const struct screen *const *)b)->rank;
}

static void put_screens(void)
{
#define ADDRESS(name) &name##_screen,
	const struct screen *screens[] = { EACH_SCREEN(ADDRESS) };

	puts(".SS On every screen");
	put_keys(program_keys);
	put_keys(card_keys);
	put_keys(navigation_keys);
	puts(".SS While watching a GPU");
	put_keys(monitor_keys);
	puts(".SS While playing a log");
	put_keys(replay_keys);
	qsort(screens, ARRAY_SIZE(screens), sizeof(*screens), by_rank);
	for (size_t i = 0; i < ARRAY_SIZE(screens); i++) {
		printf(".SS The %s screen\n", screens[i]->title);
		if (screens[i]->hot_key)
			put_text("`%c` opens it.", screens[i]->hot_key);
		put_text("%s", screens[i]->help ?: "");
		put_keys(screens[i]->keys);
	}
}

static const char *privilege(bool needs_root)
{
	return needs_root ? "root" : "no privilege";
}

static void put_metrics(void)
{
	for (const struct metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++) {
		put_tag(metric->key, "", "");
		put_text("%s", metric->help);
		puts(".br");
		put_text("Unit: %s. Source: %s. Needs: %s.%s",
			 *units[metric->unit].symbol ? units[metric->unit].symbol : "none", metric->source,
			 privilege(metric->flags & METRIC_NEEDS_ROOT),
			 metric->flags & METRIC_ON_REQUEST ? " Read only when `--metrics` names it." : "");
	}
}

static void put_bits(void)
{
	struct columns *known = known_metrics_list(true, NULL);
	struct bit_description bit;

	for (const struct status_register *reg = status_registers; reg < status_registers + status_register_count;
	     reg++) {
		char keys[TEXT_MAX] = "";

		for (size_t i = METRIC_COUNT; i < known->count; i++)
			if (bit_describe(known->metric[i]->key, &bit) && bit.reg == reg)
				text_append(keys, sizeof(keys), "%s%s", *keys ? ", " : "", known->metric[i]->key);
		put_tag(reg->name, "", "");
		put_text("Activity %s. Needs: %s.", reg->scope, privilege(reg->needs_root));
		puts(".br");
		put_text("%s", keys);
	}
	columns_free(known);
}

static void put_notice(void)
{
	puts(".\\\" Made by `make man` from wavetop.1.in and the program's tables: edit those.");
}

static const struct part {
	const char *marker;
	void (*put)(void);
} parts[] = {
	{ "@NOTICE@\n", put_notice },	{ "@COMMANDS@\n", put_commands }, { "@KEYS@\n", put_screens },
	{ "@METRICS@\n", put_metrics }, { "@BITS@\n", put_bits },
};

int main(void)
{
	char line[TEXT_MAX];

	while (fgets(line, sizeof(line), stdin)) {
		const char *version = strstr(line, "@VERSION@");
		size_t i = 0;

		while (i < ARRAY_SIZE(parts) && strcmp(line, parts[i].marker))
			i++;
		if (i < ARRAY_SIZE(parts))
			parts[i].put();
		else if (version)
			printf("%.*s%s%s", (int)(version - line), line, WAVETOP_VERSION, version + strlen("@VERSION@"));
		else
			fputs(line, stdout);
	}
	return fflush(stdout) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
