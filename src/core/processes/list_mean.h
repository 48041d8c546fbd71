/* The scans of a long row as one list, so that work between two rows, and processes that ended, are in it. */
#pragma once
#include "metric/process.h"

/* Folds `earlier`, which stands for `earlier_s` seconds, into `list`. Shares become means, and memory the peak. */
void process_list_average(struct process_list *list, double seconds, const struct process_list *earlier,
			  double earlier_s);
