/* The first section of a report: what went wrong. */
#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/report/show.h"

#define HANGS_ON_A_PAGE 3
#define TIMES_ON_A_PAGE 4
#define ITEM_MAX 4096

static const struct {
	const char *one, *many;
} kind_words[PROBLEM_KINDS] = {
	[PROBLEM_HANG] = { "hang", "hangs" },
	[PROBLEM_RESET] = { "GPU reset", "GPU resets" },
	[PROBLEM_LOST] = { "loss of a card", "losses of a card" },
	[PROBLEM_ECC] = { "report of uncorrected ECC errors", "reports of uncorrected ECC errors" },
	[PROBLEM_GAP] = { "gap in the log", "gaps in the log" },
	[PROBLEM_DROP] = { "lapse in logging", "lapses in logging" },
};

struct section {
	struct sheet *sheet;
	const struct report *report;
	enum report_depth depth;
	char text[ITEM_MAX]; /* The item that is being made. */
};

#define ADD(section, ...) text_append((section)->text, sizeof((section)->text), __VA_ARGS__)

static void end_item(struct section *section, enum page_tone tone)
{
	sheet_item(section->sheet, tone, section->text);
	*section->text = '\0';
}

static void add_count(struct section *section, enum problem_kind kind)
{
	long long count = section->report->problems.of[kind].count;

	ADD(section, "%lld %s", count, count == 1 ? kind_words[kind].one : kind_words[kind].many);
}

static void add_place(struct section *section, const struct problem *problem)
{
	char at[FIGURE_MAX];

	ADD(section, "%s", wall_clock_text(at, &section->report->clock, problem->at_ns));
	if (problem->card && section->report->card_count > 1)
		ADD(section, " on GPU %s", report_card_label(problem->card));
}

static void print_hangs(struct section *section)
{
	const struct problem_list *hangs = &section->report->problems.of[PROBLEM_HANG];
	size_t shown = MIN(hangs->kept, section->depth == REPORT_PAGE ? HANGS_ON_A_PAGE : SIZE_MAX);

	for (size_t i = 0; i < shown; i++) {
		const struct problem *hang = &hangs->problem[i];

		ADD(section, "Hang at ");
		add_place(section, hang);
		ADD(section, "%s%s%s%s.", *hang->words ? ": " : "", hang->words, *hang->outcome ? "; " : "",
		    hang->outcome);
		if (*hang->folder)
			ADD(section, " Saved in %s%s", hang->folder, i ? "" : " (see `wavetop decode`)");
		end_item(section, TONE_BAD);
	}
	if (hangs->count > (int64_t)shown) {
		ADD(section, "%lld more%s.", (long long)hangs->count - (long long)shown,
		    shown < hangs->kept ? ": `--details` lists them" : " hangs");
		end_item(section, TONE_BAD);
	}
}

static void print_times(struct section *section, enum problem_kind kind, enum page_tone tone, const char *next_step)
{
	const struct problem_list *list = &section->report->problems.of[kind];
	size_t shown = MIN(list->kept, section->depth == REPORT_PAGE ? TIMES_ON_A_PAGE : 10 * TIMES_ON_A_PAGE);

	if (!shown)
		return;
	add_count(section, kind);
	for (size_t i = 0; i < shown; i++) {
		ADD(section, i ? ", " : ", at ");
		add_place(section, &list->problem[i]);
	}
	ADD(section, "%s", list->count > (int64_t)shown ? " and later" : "");
	if (*list->problem->words && kind != PROBLEM_RESET)
		ADD(section, "%s%s", list->count > 1 ? "; the first: " : ": ", list->problem->words);
	ADD(section, ".%s", next_step);
	end_item(section, tone);
}

static void print_gaps(struct section *section)
{
	const struct problems *problems = &section->report->problems;
	const struct problem *longest = &problems->longest_gap;
	char length[FIGURE_MAX];

	if (!problems->of[PROBLEM_GAP].count)
		return;
	add_count(section, PROBLEM_GAP);
	if (problems->of[PROBLEM_GAP].count > 1)
		ADD(section, ", %s in all; the longest", figure_duration(length, problems->gap_seconds));
	ADD(section, ": %s from ", figure_duration(length, longest->seconds));
	add_place(section, longest);
	ADD(section, "%s%s%s.", *longest->words ? " (" : "", longest->words, *longest->words ? ")" : "");
	end_item(section, TONE_WARNING);
}

static void print_command(struct section *section)
{
	const struct run_ending *ending = &section->report->problems.ending;
	int status = ending->exit_status;

	if (!problems_command_failed(&section->report->problems))
		return;
	if (ending->timed_out)
		ADD(section, "The command was stopped at its time limit.");
	else if (ending_signal(ending))
		ADD(section, "The command was killed by SIG%s (status %d).", ending_signal(ending), status);
	else
		ADD(section, "The command failed with status %d.", status);
	end_item(section, TONE_BAD);
}

/* Resets and lost cards are listed by their times instead. */
static bool is_listed(const struct finding *finding)
{
	return finding->level == ADVICE_WARNING && !finding->is_repeat && strcmp(finding->id, "reset") &&
	       strcmp(finding->id, "lost");
}

static const struct finding *find_listed(const struct card_report *card, const char *id)
{
	for (size_t i = 0; i < card->findings.count; i++)
		if (is_listed(&card->findings.finding[i]) && !strcmp(card->findings.finding[i].id, id))
			return &card->findings.finding[i];
	return NULL;
}

/* How many of the first `count` cards have the warning. */
static size_t cards_with(const struct report *report, size_t count, const char *id)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += find_listed(report->card[i], id) != NULL;
	return found;
}

/* Calls `visit` once for each kind of warning, with the first card that has it. */
static void each_warning(struct section *section,
			 void (*visit)(struct section *, const struct card_report *, const struct finding *))
{
	const struct report *report = section->report;

	for (size_t i = 0; i < report->card_count; i++) {
		const struct finding_list *findings = &report->card[i]->findings;

		for (size_t j = 0; j < findings->count; j++)
			if (is_listed(&findings->finding[j]) && !cards_with(report, i, findings->finding[j].id))
				visit(section, report->card[i], &findings->finding[j]);
	}
}

static void print_warning(struct section *section, const struct card_report *first, const struct finding *finding)
{
	const struct report *report = section->report;
	char length[FIGURE_MAX];

	if (cards_with(report, report->card_count, finding->id) == 1) {
		if (report->card_count > 1 && strcmp(finding->id, "stutter"))
			ADD(section, "GPU %s: ", report_card_label(first->card));
		ADD(section, "%s", finding->text);
		end_item(section, TONE_WARNING);
		return;
	}
	ADD(section, "%s", finding->verdict);
	for (size_t i = 0; i < report->card_count; i++) {
		const struct finding *same = find_listed(report->card[i], finding->id);

		if (same)
			ADD(section, "%s %s for %s", report->card[i] == first ? " on GPU" : ", on",
			    report_card_label(report->card[i]->card), figure_duration(length, same->seconds));
	}
	ADD(section, ".");
	end_item(section, TONE_WARNING);
}

static void add_verdict(struct section *section, const struct card_report *first, const struct finding *finding)
{
	const char *verdict = finding->verdict;

	(void)first;
	ADD(section, "%s%c%s", *section->text ? ", " : "",
	    isupper((unsigned char)verdict[1]) ? *verdict : tolower(*verdict), verdict + 1);
}

/* The fences of ROCm and user queues never signal. */
static bool has_untimed_work(const struct report *report, const struct card_report *card)
{
	const struct usage_table *table = &report->who_ran.table;

	for (const struct process_usage *process = table->process; process < table->process + table->count; process++)
		if ((process->estimated || process->untimed_s > 0) &&
		    process->cards >> (card->card - report->info->card) & 1)
			return true;
	return false;
}

/* Only the hang recorder logs a hang. Without it, one looks like a long job. */
static void print_no_fault(struct section *section)
{
	const struct report *report = section->report;
	char length[FIGURE_MAX];

	for (size_t i = 0; i < report->card_count && !report->problems.hangs_watched; i++) {
		const struct card_report *card = report->card[i];

		for (size_t j = 0; j < card->findings.count && !has_untimed_work(report, card); j++) {
			if (strcmp(card->findings.finding[j].id, "no_job_ends"))
				continue;
			sheet_paragraph(
				section->sheet, TONE_LEAD,
				"No fault was logged, but GPU %s was busy for %s without finishing a job: `wavetop log --on-hang DIR` would save a hang.",
				report_card_label(card->card),
				figure_duration(length, card->findings.finding[j].seconds));
			return;
		}
	}
	sheet_paragraph(section->sheet, TONE_LEAD, "Nothing went wrong, as far as the log shows.");
}

/* Returns whether anything went wrong. */
static bool print_lead(struct section *section, const struct limit_list *limits)
{
	const struct problems *problems = &section->report->problems;
	size_t failed = 0;

	for (size_t i = 0; i < limits->count; i++)
		failed += limits->limit[i].fails;
	if (failed)
		ADD(section, "%zu rule%s failed", failed, failed == 1 ? "" : "s");
	if (problems_command_failed(problems))
		ADD(section, "%sthe command %s", failed ? ", " : "",
		    ending_signal(&problems->ending) ? "was killed" : "failed");
	if (problems->ending.breaks_off)
		ADD(section, "%sthe log breaks off", *section->text ? ", " : "");
	for (enum problem_kind kind = 0; kind < PROBLEM_KINDS; kind++) {
		if (!problems->of[kind].count)
			continue;
		ADD(section, "%s", *section->text ? ", " : "");
		add_count(section, kind);
	}
	each_warning(section, add_verdict);
	if (!*section->text) {
		print_no_fault(section);
		return false;
	}
	sheet_paragraph(section->sheet, TONE_LEAD, "What went wrong: %s.", section->text);
	*section->text = '\0';
	return true;
}

void report_print_problems(struct sheet *sheet, const struct report *report, const struct limit_list *limits,
			   enum report_depth depth)
{
	struct section section = { sheet, report, depth, "" };

	if (!print_lead(&section, limits))
		return;
	/* In a terminal the list follows its lead without a blank line. */
	sheet->in_list = sheet->style == SHEET_TEXT;
	print_command(&section);
	if (report->problems.ending.breaks_off)
		sheet_item(
			sheet, TONE_BAD,
			"The log was never closed: the machine froze or lost power, wavetop was killed, or this is a copy of a log in progress. After a reboot, see `journalctl -k -b -1`.");
	print_hangs(&section);
	print_times(&section, PROBLEM_RESET, TONE_BAD,
		    report->problems.hangs_watched
			    ? ""
			    : " See dmesg; `wavetop log --on-hang DIR` saves the evidence next time.");
	print_times(&section, PROBLEM_LOST, TONE_BAD, " See dmesg.");
	print_times(&section, PROBLEM_ECC, TONE_BAD, "");
	print_gaps(&section);
	print_times(&section, PROBLEM_DROP, TONE_WARNING, "");
	each_warning(&section, print_warning);
}
