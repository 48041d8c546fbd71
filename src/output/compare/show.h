/* Output formats for a comparison. */
#pragma once
#include "analysis/compare/result.h"
#include "output/sheet.h"

void result_print_json(FILE *out, const struct result *result);
/* Without `all`, text only counts the metrics beyond the short table. */
void result_print(struct sheet *sheet, const struct result *result, bool all);
