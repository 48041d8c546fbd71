/* The few lines that end `log -o FILE` and `log -- CMD`, for one card. */
#pragma once
#include "analysis/totals.h"

#define SUMMARY_MAX 1024

/* Returns `text`. */
char *summary_format(char text[SUMMARY_MAX], const struct totals *totals, const struct card *card, bool of_command);
