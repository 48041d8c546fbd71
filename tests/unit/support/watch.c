#include "support/watch.h"

struct watch watch;

void watch_machine(const char *chip, const char *load)
{
	machine_boot(chip, load);
	watch = (struct watch){ .config = { .rate_hz = 1000, .interval_ns = SECOND } };
}

int watch_try_start(void)
{
	int ret = gpu_list_find(host, &gpus, &watch.err);

	if (ret == 0)
		ret = monitor_new(&gpus, &watch.config, &watch.monitor, &watch.err);
	return ret ?: monitor_start(watch.monitor, &watch.err);
}

void watch_start(void)
{
	CHECK_THAT(watch_try_start() == 0, "%s", watch.err.text);
	/* So that whole seconds later, the rows of those seconds are done. */
	machine_wait(30 * MILLISECOND);
}

void watch_card(const char *chip, const char *load)
{
	watch_machine(chip, load);
	watch_start();
}

static void forget_rows(void)
{
	while (watch.count)
		row_free(watch.row[--watch.count]);
}

void watch_run(double seconds)
{
	forget_rows();
	machine_wait(llround(seconds * 1e9));
	for (struct row *row; watch.monitor && (row = monitor_take(watch.monitor));)
		*ARRAY_APPEND(watch.row, watch.count, watch.capacity) = row;
}

const struct row *watch_last_row(double seconds)
{
	if (!watch.monitor)
		watch_start();
	watch_run(seconds);
	return watch.row[watch.count - 1];
}

void watch_end(void)
{
	forget_rows();
	free(watch.row);
	monitor_free(watch.monitor);
	machine_stop();
}

double watch_mean(const char *key)
{
	int column = columns_find(monitor_columns(watch.monitor), key);
	double sum = 0, known = 0;

	for (size_t i = 0; column >= 0 && i < watch.count; i++) {
		if (!isnan(watch.row[i]->value[column])) {
			sum += watch.row[i]->value[column];
			known++;
		}
	}
	return known ? sum / known : NAN;
}

size_t watch_rows_in(enum row_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < watch.count; i++)
		count += watch.row[i]->state == state;
	return count;
}

size_t watch_events(const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < watch.count; i++)
		for (size_t j = 0; j < watch.row[i]->events.count; j++)
			count += strstr(watch.row[i]->events.event[j].text, text) != NULL;
	return count;
}
