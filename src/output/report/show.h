/* Output formats for a report. */
#pragma once
#include "analysis/report/report.h"
#include "output/sheet.h"

void report_print_json(FILE *out, const struct report *report);
/* Without `all`, it fits about a page: most single register bits and events past the first are only counted. */
void report_print(struct sheet *sheet, const struct report *report, bool all);

/* Parts of report_print(). */
void report_print_statistics(struct sheet *sheet, const struct card_report *card, bool all);
void report_print_outline(struct sheet *sheet, const struct card_report *card);
