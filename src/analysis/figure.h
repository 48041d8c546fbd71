/* Number formatting for display. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "metric/metric.h"

#define FIGURE_MAX 40
#define JOULES_PER_WH 3600

/* How many decimals give a value about four digits. */
int figure_decimals(double value);
/* "n/a" for NAN. A signed figure always has its sign. `symbol` may be empty. Returns `out`. */
char *figure_text(char out[FIGURE_MAX], double value, int decimals, bool is_signed, const char *symbol);
/* A share from 0 to 1 as a percentage that is 0% or 100% only if it is that. Returns `out`. */
char *figure_share(char out[FIGURE_MAX], double share);
/* A time from the start of a run: "1:02:03". Returns `out`. */
char *figure_clock(char out[FIGURE_MAX], int64_t ns);
/* "812 J", "41.5 Wh" or "2.21 kWh"; `scale_j` picks the unit, so that a column can share one, unless that would show 0
 * for a real energy. Returns `out`. */
char *figure_energy(char out[FIGURE_MAX], double joules, double scale_j);
/* "640 MiB" or "13.0 GiB". Returns `out`. */
char *figure_memory(char out[FIGURE_MAX], double mib);
/* number_format_duration() of seconds that may be NAN. Returns `out`. */
char *figure_duration(char out[FIGURE_MAX], double seconds);
/* The unit in which analyses give the metric: "J/s" for the energy of a row. */
const char *figure_symbol(const struct metric *metric);

/* Whether analyses give it as an amount each second. */
bool metric_is_amount(const struct metric *metric);
/* Whether it is one of the hundreds of single register bits. */
bool metric_is_detail(const struct metric *metric);
