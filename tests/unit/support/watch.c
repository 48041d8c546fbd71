#include "support/watch.h"

#include <stdlib.h>

#include "base/memory.h"
#include "support/sim_machine.h"

void watch_machine(struct watch *watch, const char *chip, const char *load)
{
	machine_boot(chip, load);
	*watch = (struct watch){ .time = virtual, .sim = sim, .config = { .rate_hz = 1000, .interval_ns = SECOND } };
}

int watch_try_start(struct watch *watch)
{
	int ret = gpu_list_find(sim_host(watch->sim), &watch->gpus, &watch->err);

	if (ret == 0)
		ret = monitor_new(&watch->gpus, &watch->config, &watch->monitor, &watch->err);
	return ret ?: monitor_start(watch->monitor, &watch->err);
}

void watch_start(struct watch *watch)
{
	CHECK_THAT(watch_try_start(watch) == 0, "%s", watch->err.text);
	/* So that whole seconds later, the rows of those seconds are done. */
	machine_wait(30 * MILLISECOND);
}

static void forget_rows(struct watch *watch)
{
	while (watch->count)
		row_free(watch->row[--watch->count]);
}

void watch_run(struct watch *watch, double seconds)
{
	forget_rows(watch);
	machine_wait(llround(seconds * 1e9));
	for (struct row *row; watch->monitor && (row = monitor_take(watch->monitor));)
		*ARRAY_APPEND(watch->row, watch->count, watch->capacity) = row;
}

void watch_end(struct watch *watch)
{
	forget_rows(watch);
	free(watch->row);
	monitor_free(watch->monitor);
	gpu_list_clear(&watch->gpus);
	machine_stop();
}

double watch_mean(const struct watch *watch, const char *key)
{
	int column = columns_find(monitor_columns(watch->monitor), key);
	double sum = 0, known = 0;

	for (size_t i = 0; column >= 0 && i < watch->count; i++) {
		if (!isnan(watch->row[i]->value[column])) {
			sum += watch->row[i]->value[column];
			known++;
		}
	}
	return known ? sum / known : NAN;
}

size_t watch_rows_in(const struct watch *watch, enum row_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < watch->count; i++)
		count += watch->row[i]->state == state;
	return count;
}

size_t watch_events(const struct watch *watch, const char *text)
{
	size_t count = 0;

	for (size_t i = 0; i < watch->count; i++)
		for (size_t j = 0; j < watch->row[i]->events.count; j++)
			count += strstr(watch->row[i]->events.event[j].text, text) != NULL;
	return count;
}
