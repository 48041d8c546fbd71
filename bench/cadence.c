/* Prints the CPU time that the cadence takes, in percent of a core, at 1,000 samples and one row a second.
 *
 * usage: bench-cadence
 * The work is a game at 144 Hz that passes through every class, which is the costliest case. */
#include <stdio.h>
#include <time.h>

#include "base/number.h"
#include "core/monitor/cadence.h"
#include "core/monitor/jitter.h"

#define SECONDS 300
#define GAME_HZ 144

int main(void)
{
	struct cadence_finder *finder = cadence_finder_new();
	struct columns *columns = columns_new();
	struct jitter jitter = jitter_begin(1);
	int found = 0;

	columns_add(columns, metrics[METRIC_CADENCE_RATE].key);

	struct row *row = row_new(columns);
	clock_t before = clock();

	for (int64_t slot_ns = 0; slot_ns < SECONDS * SECOND;) {
		int64_t time_ns = slot_ns + jitter_next(&jitter, MILLISECOND);
		int step = (int)(fmod(seconds_of(time_ns) * GAME_HZ, 1) * BREAKDOWN_CLASSES);

		cadence_finder_add(finder, time_ns, (enum metric_id)(METRIC_BREAKDOWN_IDLE + step));
		slot_ns += MILLISECOND;
		if (slot_ns % SECOND)
			continue;
		row_clear(row);
		row->mono_ns = slot_ns;
		cadence_finder_write(finder, row);
		found += fabs(row_get(row, METRIC_CADENCE_RATE) - GAME_HZ) < GAME_HZ / 100.0;
	}
	printf("%.4f %.2f\n", 100.0 * (double)(clock() - before) / CLOCKS_PER_SEC / SECONDS, 100.0 * found / SECONDS);
	row_free(row);
	columns_free(columns);
	cadence_finder_free(finder);
	return 0;
}
