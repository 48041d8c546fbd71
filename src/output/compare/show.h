/* Output formats for a comparison. */
#pragma once
#include "analysis/compare/result.h"
#include "output/sheet.h"

void result_print_json(FILE *out, const struct result *result);
/* Without `all`, what is constant and most single register bits are only counted. */
void result_print(struct sheet *sheet, const struct result *result, bool all);
