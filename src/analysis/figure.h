/* Figures as people read them. */
#pragma once
#include <stdbool.h>

#include "metric/metric.h"

#define FIGURE_MAX 40

/* How many decimals give a value about four digits. */
int figure_decimals(double value);
/* "n/a" for NAN. A signed figure always has its sign. `symbol` may be empty. Returns `out`. */
char *figure_format(char out[FIGURE_MAX], double value, int decimals, bool is_signed, const char *symbol);
/* The unit in which analyses give the metric: "J/s" for the energy of a row. */
const char *figure_symbol(const struct metric *metric);

/* Whether analyses give it as an amount each second. */
bool metric_is_amount(const struct metric *metric);
/* Whether it is one of the hundreds of single register bits. */
bool metric_is_detail(const struct metric *metric);
