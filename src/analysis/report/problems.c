#include "analysis/report/problems.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Shorter holes come from rounded times. */
#define GAP_MIN_S 0.1
#define SPARSE_INTERVALS_MIN 4

const char *const problem_kind_names[PROBLEM_KINDS] = { "hang", "reset", "lost", "ecc", "gap", "drop" };

static struct problem problem_at(const struct card *card, int64_t at_ns, const char *words)
{
	struct problem problem = { .card = card, .at_ns = at_ns, .seconds = NAN };

	text_clean(problem.words, sizeof(problem.words), words);
	return problem;
}

/* Returns NULL if it is only counted. */
static struct problem *keep(struct problems *problems, enum problem_kind kind, struct problem problem)
{
	struct problem_list *list = &problems->of[kind];

	list->count++;
	if (list->kept == PROBLEMS_OF_A_KIND_MAX)
		return NULL;
	*ARRAY_APPEND(list->problem, list->kept, list->capacity) = problem;
	return &list->problem[list->kept - 1];
}

static void split_folder(struct problem *hang, const char *text, char *words, size_t size)
{
	const char *saved = strstr(text, EVENT_SAVED_IN);

	text_clean(words, saved ? MIN(size, (size_t)(saved - text) + 1) : size, text);
	if (saved)
		text_clean(hang->folder, sizeof(hang->folder), saved + strlen(EVENT_SAVED_IN));
}

/* A job that ends after all was no hang. */
static void retract_hang(struct problems *problems, struct card_problems *seen)
{
	struct problem_list *hangs = &problems->of[PROBLEM_HANG];
	size_t number = seen->hang;

	hangs->count -= seen->has_hang;
	seen->has_hang = false;
	seen->hang = 0;
	if (!number)
		return;
	memmove(&hangs->problem[number - 1], &hangs->problem[number],
		(hangs->kept-- - number) * sizeof(struct problem));
	for (size_t i = 0; i < RUN_CARDS_MAX; i++)
		problems->card[i].hang -= problems->card[i].hang > number;
}

static void add_event(struct problems *problems, struct card_problems *seen, const struct event *event,
		      struct problem problem)
{
	struct problem_list *hangs = &problems->of[PROBLEM_HANG];

	if (event->kind == EVENT_HANG) {
		split_folder(&problem, event->words, problem.words, sizeof(problem.words));
		seen->hang = keep(problems, PROBLEM_HANG, problem) ? hangs->kept : 0;
		seen->has_hang = problems->hangs_watched = true;
	} else if (event->kind == EVENT_CAPTURE && seen->hang && strstr(event->words, EVENT_SAVED_IN)) {
		struct problem *hang = &hangs->problem[seen->hang - 1];

		split_folder(hang, event->words, hang->outcome, sizeof(hang->outcome));
	} else if (event->kind == EVENT_NO_HANG) {
		retract_hang(problems, seen);
	} else if (event->kind == EVENT_RESET) {
		if (!seen->reset_lacks_event)
			keep(problems, PROBLEM_RESET, problem);
		seen->reset_lacks_event = false;
	} else if (event->kind == EVENT_LOST && seen->state != STATE_LOST) {
		keep(problems, PROBLEM_LOST, problem);
	} else if (event->kind == EVENT_ECC) {
		keep(problems, PROBLEM_ECC, problem);
	}
}

/* For a log that has lost its events. */
static void add_state(struct problems *problems, struct card_problems *seen, const struct row *row,
		      struct problem problem)
{
	if (row->state == STATE_LOST && !events_count(&row->events, EVENT_LOST))
		keep(problems, PROBLEM_LOST, problem);
	seen->reset_lacks_event = row->state == STATE_RESET && !events_count(&row->events, EVENT_RESET);
	if (seen->reset_lacks_event)
		keep(problems, PROBLEM_RESET, problem);
}

static bool tells_of_loss(const struct event *event)
{
	return event->kind == EVENT_GAP || event->kind == EVENT_DISK_FULL || event->kind == EVENT_WRITE_ERROR;
}

/* The monotonic clock stands still while the machine sleeps, so then the dates tell. */
static double seconds_missing(const struct problems *problems, const struct row *row)
{
	double since_s = seconds_of(row->mono_ns) - seconds_of(problems->end_ns);

	if (row->time_ns && problems->end_time_ns && events_count(&row->events, EVENT_SUSPEND))
		since_s = fmax(since_s, seconds_of(row->time_ns) - seconds_of(problems->end_time_ns));
	return since_s - seconds_of(row->interval_ns);
}

static void add_gap(struct problems *problems, const struct row *row)
{
	const struct event *cause = NULL;
	double missing_s = problems->intervals ? seconds_missing(problems, row) : 0;

	for (const struct event *event = row->events.event; event < row->events.event + row->events.count; event++)
		if (!cause && (tells_of_loss(event) || event->kind == EVENT_SUSPEND || event->kind == EVENT_RESTART))
			cause = event;
	if (missing_s > fmax(GAP_MIN_S, seconds_of(row->interval_ns) / 2)) {
		struct problem gap =
			problem_at(NULL, problems->end_ns - problems->info->start_ns, cause ? cause->words : "");

		gap.seconds = missing_s;
		keep(problems, PROBLEM_GAP, gap);
		problems->gap_seconds += missing_s;
		problems->unexplained_gaps += !cause;
		if (missing_s > problems->longest_gap.seconds)
			problems->longest_gap = gap;
	} else if (cause && tells_of_loss(cause)) {
		keep(problems, PROBLEM_DROP,
		     problem_at(NULL, row->mono_ns - problems->info->start_ns,
				cause->kind == EVENT_GAP ? cause->words : cause->text));
	}
	problems->intervals++;
	problems->end_ns = row->mono_ns;
	problems->end_time_ns = row->time_ns;
}

void problems_add(struct problems *problems, const struct row *row, const struct card *card)
{
	struct card_problems *seen = &problems->card[card - problems->info->card];
	int64_t at_ns = row->mono_ns - problems->info->start_ns;

	if (!problems->intervals || row->mono_ns > problems->end_ns)
		add_gap(problems, row);
	if (row->state != seen->state)
		add_state(problems, seen, row, problem_at(card, at_ns, ""));
	for (const struct event *event = row->events.event; event < row->events.event + row->events.count; event++)
		add_event(problems, seen, event, problem_at(card, at_ns, event->words));
	seen->state = row->state;
}

void problems_finish(struct problems *problems)
{
	char missing[FIGURE_MAX];

	problems->ending = ending_read(problems->info);
	problems->hangs_watched |= problems->ending.hangs_watched;
	problems->is_sparse =
		problems->intervals >= SPARSE_INTERVALS_MIN && 2 * problems->unexplained_gaps >= problems->intervals;
	if (!problems->is_sparse)
		return;
	notes_add(
		&problems->info->warnings,
		"%s: the rows are further apart than interval_s says, and nothing tells resampling from filtering, so the duration and the energy leave out %s: if each row stands for the time since the last, remove the columns interval_s and energy.gpu_j",
		problems->info->name, figure_duration(missing, problems->gap_seconds));
}

void problems_clear(struct problems *problems)
{
	for (size_t i = 0; i < PROBLEM_KINDS; i++)
		free(problems->of[i].problem);
}

bool problems_command_failed(const struct problems *problems)
{
	const struct run_ending *ending = &problems->ending;

	return ending->timed_out || (ending->exit_status > 0 && ending->exit_status != EXIT_SIGNAL_BASE + SIGINT);
}
