/* The few lines that end `log -o FILE` and `log -- CMD`, for one card. */
#pragma once
#include "analysis/totals.h"

#define SUMMARY_MAX 1024

/* Returns `text`. */
char *summary_format(char text[SUMMARY_MAX], const struct totals *totals, const struct card *card, bool of_command);
/* Follows a figure in joules, which a script may read, with what `report` would show, if that differs. */
void summary_append_watt_hours(char text[SUMMARY_MAX], double joules);
