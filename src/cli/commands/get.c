/* wavetop get: a line for a status bar or a script, once or each interval. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/signal_watch.h"
#include "base/text.h"
#include "cli/known_metrics.h"
#include "cli/machine.h"
#include "metric/rest.h"
#include "output/template.h"

/* Spans many frames, and the two sensor readings that a rate needs. */
#define QUICK_LINE_NS (250 * MILLISECOND)

struct get_options {
	struct machine_options machine;
	struct sampling_options sampling;
	int64_t count;
};

static const struct cli_option option_table[] = {
	{ "count", 0, "N", option_count, .offset = offsetof(struct get_options, count), "stop after N intervals" },
	{ 0 },
};

struct card_values {
	struct rest *rest;
	struct held_value {
		double value;
		int64_t until_ns;
	} * held; /* By column. */
};

struct feed {
	struct line_template line;
	struct machine machine;
	struct monitor *monitor;
	struct signal_watch signals;
	struct card_values card[GPU_MAX];
	int64_t intervals_left;
	bool once;
};

/* As --metrics takes them. The shares of rest cost no read, and the rule for rest needs them. */
static char *list_keys(const struct line_template *line)
{
	size_t size = strlen(line->source) + 2 * (size_t)METRIC_KEY_MAX;
	char *keys = text_format(memory_new(size, 1), size, "%s,%s", metrics[METRIC_REST_IDLE].key,
				 metrics[METRIC_REST_ASLEEP].key);

	for (size_t i = 0; i < line->count; i++)
		if (line->part[i].kind == TEMPLATE_METRIC)
			text_append(keys, size, ",%s", line->part[i].key);
	return keys;
}

/* Rings and hwmon labels are named by the machine. */
static bool machine_names(const struct feed *feed, const char *key)
{
	for (size_t i = 0; feed->monitor && i < feed->machine.gpus.count; i++)
		if (dict_get(&monitor_card(feed->monitor, i)->absent, key))
			return true;
	return feed->monitor && columns_find(monitor_columns(feed->monitor), key) >= 0;
}

static int check_keys(const struct feed *feed, struct error *err)
{
	struct columns *known = NULL;
	char why[2 * METRIC_KEY_MAX];
	int ret = 0;

	for (size_t i = 0; i < feed->line.count && ret == 0; i++) {
		const struct template_part *part = &feed->line.part[i];

		if (part->kind != TEMPLATE_METRIC || machine_names(feed, part->key))
			continue;
		known = known ?: known_metrics_list(true, NULL);
		if (columns_find(known, part->key) >= 0)
			continue;

		const char *nearest = columns_nearest(known, part->key);

		if (nearest)
			text_format(why, sizeof(why), "no such metric: did you mean %s?", nearest);
		ret = template_refuse(&feed->line, part, nearest ? why : "no such metric: `wavetop metrics` lists them",
				      err);
	}
	columns_free(known);
	return ret;
}

static int open_feed(struct feed *feed, const struct invocation *call, const struct get_options *options,
		     const char *keys, struct error *err)
{
	struct monitor_config config = machine_monitor_config(&options->machine, &options->sampling);

	config.metrics = keys;
	config.sensors_suffice = true;
	feed->intervals_left = options->count ?: INT64_MAX;
	feed->once = !options->count && !options->sampling.interval_ns;
	if (feed->once) {
		config.interval_ns = QUICK_LINE_NS;
		feed->intervals_left = 1;
	} else if (!options->count) {
		config.first_interval_ns = QUICK_LINE_NS; /* A bar fills at once. */
	}

	int ret = machine_open(&feed->machine, call, &options->machine, err);

	if (ret == 0)
		ret = monitor_new(&feed->machine.gpus, &config, &feed->monitor, err);
	/* A wrong key is reported first, even on a machine with no GPU. */
	return check_keys(feed, err) ?: ret;
}

/* On stderr, so that the line stays as the template has it. */
static void introduce_card(const struct feed *feed, const struct card *card)
{
	if (feed->machine.host->simulated)
		message_say_unless_blocked("SIMULATED: %s (%s)", card->name, card->gpu);
	for (size_t i = 0; i < feed->line.count; i++) {
		const struct template_part *part = &feed->line.part[i];

		if (part->kind != TEMPLATE_METRIC)
			continue;

		const char *why = card_why_absent(card, part->key);

		if (why || columns_find(monitor_columns(feed->monitor), part->key) < 0)
			message_say_unless_blocked("%s: %s is n/a: %s", card->gpu, part->key,
						   why ?: "this card gives no live reading of it");
	}
}

/* Counts rest, and bridges the short rows between two readings of a sensor. */
static void fill_row(struct card_values *card, struct row *row)
{
	const struct rest_cell *cell = rest_count(card->rest, row);
	bool awake = row->state == STATE_ACTIVE || row->state == STATE_IDLE;

	for (size_t i = 0; i < row->columns->count; i++) {
		struct held_value *held = &card->held[i];

		if (!isnan(cell[i].value) || !awake || row->mono_ns >= held->until_ns)
			*held = (struct held_value){ cell[i].value, row->mono_ns + COVERAGE_HOLDS_NS };
		row->value[i] = held->value;
	}
}

/* False if a signal came, or the reader left. */
static bool wait_for(struct feed *feed, int fd, short events)
{
	enum { WANTED, SIGNALS, READER, SOURCES };
	struct timebase *time = feed->machine.host->time;
	struct pollfd fds[SOURCES] = { [WANTED] = { fd, events, 0 },
				       [SIGNALS] = { feed->signals.fd, POLLIN, 0 },
				       [READER] = { STDOUT_FILENO, 0, 0 } };

	time->poll(time, fds, SOURCES, NEVER);
	return !fds[SIGNALS].revents && !fds[READER].revents;
}

static int print_lines(struct feed *feed, struct error *err)
{
	while (feed->intervals_left) {
		struct row *row = monitor_take(feed->monitor);

		/* Signals are blocked, so a write must not be. */
		if (!(row ? wait_for(feed, STDOUT_FILENO, POLLOUT)
			  : wait_for(feed, monitor_fd(feed->monitor), POLLIN))) {
			row_free(row);
			break;
		}
		if (!row)
			continue;

		size_t card = machine_card_index(&feed->machine, row->gpu);

		if (feed->once && row->state == STATE_ACTIVE && !row->readings)
			message_say_unless_blocked(
				"%s: the sensors did not answer in time: -i 2s --count 1 waits longer", row->gpu);
		fill_row(&feed->card[card], row);
		template_print(stdout, &feed->line, row);
		row_free(row);
		feed->intervals_left -= card + 1 == feed->machine.gpus.count;
		if (fflush(stdout) == 0)
			continue;
		clearerr(stdout);
		return errno == EPIPE ? 0 : error_set(err, -EIO, "standard output: cannot write: %s", strerror(errno));
	}
	return 0;
}

static int run_feed(struct feed *feed, struct error *err)
{
	const struct columns *columns = monitor_columns(feed->monitor);
	int ret = signal_watch_open(&feed->signals, (const int[]){ SIGINT, SIGTERM, SIGHUP, SIGPIPE, 0 }, err);

	if (ret < 0)
		return ret;
	for (size_t i = 0; i < feed->machine.gpus.count; i++) {
		const struct card *card = monitor_card(feed->monitor, i);

		introduce_card(feed, card);
		feed->card[i].rest = rest_new(columns, card);
		feed->card[i].held = memory_new(columns->count, sizeof(*feed->card[i].held));
	}
	ret = monitor_start(feed->monitor, err);
	if (ret == 0)
		ret = print_lines(feed, err);
	signal_watch_close(&feed->signals);
	return ret;
}

static void close_feed(struct feed *feed)
{
	for (size_t i = 0; i < feed->machine.gpus.count; i++) {
		rest_free(feed->card[i].rest);
		free(feed->card[i].held);
	}
	monitor_free(feed->monitor);
	machine_close(&feed->machine);
	template_clear(&feed->line);
}

static int run(struct invocation *call)
{
	struct get_options options = { 0 };
	int status = options_parse(call, &options);
	struct feed feed = { 0 };
	struct error err = { 0 };

	if (status != OPTIONS_PARSED)
		return status;

	int ret = template_parse(&feed.line, call->operands[0], &err);
	char *keys = list_keys(&feed.line);

	if (ret == 0)
		ret = open_feed(&feed, call, &options, keys, &err);
	if (ret == 0)
		ret = run_feed(&feed, &err);
	close_feed(&feed);
	free(keys);
	if (ret == 0)
		return EXIT_DONE;
	return err.usage ? cli_usage_error(call, "%s", err.text) : cli_fail(&err);
}

const struct command get_command = {
	.name = "get",
	.rank = 15,
	.summary = "Print a line for a status bar or a script, once or each interval",
	.usage =
		"TEMPLATE [OPTION...]\n\n"
		"In TEMPLATE, {KEY} is a metric as a bare number, {KEY:.1} has one decimal, and {KEY:5.1} a width too.\n"
		"{gpu} is the card's PCI slot, {state} its state, and {{ and }} are braces.\n"
		"A card at rest is 0% busy; any other unknown value is n/a.\n"
		"With -i or --count, it prints a line each interval.",
	.groups = OPTION_GROUPS({ machine_option_table, offsetof(struct get_options, machine) },
				{ sampling_option_table, offsetof(struct get_options, sampling) }, { option_table, 0 }),
	.operands = { .min = 1, .max = 1, .form = "TEMPLATE" },
	.run = run,
};
