/* Output formats for a report. */
#pragma once
#include "analysis/report/limit.h"
#include "output/sheet.h"

/* A log with no more metrics than this gets its whole table. */
#define REPORT_SHORT_TABLE 24

enum report_depth {
	REPORT_PAGE, /* HTML always has the details too, and Markdown has them folded. */
	REPORT_DETAILS, /* Each card's findings and statistics, and the events. */
	REPORT_ALL, /* Every register bit, process and event too. */
};

/* The limits have been judged. */
void report_print_json(FILE *out, const struct report *report, const struct limit_list *limits);
void report_print(struct sheet *sheet, const struct report *report, const struct limit_list *limits,
		  enum report_depth depth);

/* Parts of report_print(). */
void report_print_problems(struct sheet *sheet, const struct report *report, const struct limit_list *limits,
			   enum report_depth depth);
void report_print_frames(struct sheet *sheet, const struct pacing *pacing);
void report_print_cards(struct sheet *sheet, const struct report *report);
void report_print_processes(struct sheet *sheet, const struct report *report, enum report_depth depth);
void report_print_timeline(struct sheet *sheet, const struct report *report);
void report_print_card_timeline(struct sheet *sheet, const struct report *report, const struct card_report *card);
void report_print_details(struct sheet *sheet, const struct report *report, enum report_depth depth);
void report_print_statistics(struct sheet *sheet, const struct card_report *card, bool all);
