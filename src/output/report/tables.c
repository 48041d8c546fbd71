/* The tables of a report's first page: the frames, the cards, and who ran. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/frames/distribution.h"
#include "output/report/show.h"

#define PROCESSES_ON_A_PAGE 6
#define PROCESSES_IN_DETAIL 50
#define CELL_MAX 128
/* The terminal widths that all columns of the two tables need. */
#define CARDS_WIDTH 72
#define PROCESSES_WIDTH 100

enum card_cell {
	CARD_SLOT,
	CARD_NAME,
	CARD_BUSY,
	CARD_POWER,
	CARD_HEAT,
	CARD_VRAM,
	CARD_ENERGY,
	CARD_WORK,
	CARD_CELLS
};

enum { PROCESS_CARDS = 5, PROCESS_CONTAINER };

void report_print_frames(struct sheet *sheet, const struct pacing *pacing)
{
	char text[6][FIGURE_MAX];

	if (!(pacing->frames > 0))
		return;
	sheet_heading(sheet, "Frames");
	sheet_table_begin(sheet, "rrrrrR", (const char *[]){ "Mean", "1% low", "p99", "Slowest", "Hitches", "Frames" });
	sheet_table_row(sheet, TONE_PLAIN,
			(const char *[]){ figure_text(text[0], pacing->mean_fps, 1, false, "fps"),
					  figure_text(text[1], pacing->low_1_fps, 1, false, "fps"),
					  figure_text(text[2], pacing->p99_ms, 1, false, "ms"),
					  figure_text(text[3], pacing->max_ms, 1, false, "ms"),
					  figure_text(text[4], pacing->hitches, 0, false, ""),
					  figure_text(text[5], pacing->frames, 0, false, "") });
	sheet_table_end(sheet);
	if (sheet->style == SHEET_HTML)
		distribution_draw(sheet->stream, &(struct distribution_run){ "Frames", 0, pacing }, 1);
}

/* Of the first metric that the card has. */
static struct statistics statistics_of(const struct card_report *card, enum metric_id id, enum metric_id otherwise)
{
	int column = card->totals->columns->column_of[totals_either(card->totals, id, otherwise)];

	return column < 0 ? (struct statistics){ .mean = NAN, .max = NAN } : card->statistics[column];
}

static const char *short_name(const struct card *card)
{
	const char *name = text_after(card->name, "AMD ") ?: card->name;

	return text_after(name, "Radeon R") ? name + strlen("Radeon ") : text_after(name, "Instinct ") ?: name;
}

static bool is_narrower(const struct sheet *sheet, int width)
{
	return sheet->style == SHEET_TEXT && sheet_width(sheet) < width;
}

static void print_card(struct sheet *sheet, const struct card_report *card, double scale_j)
{
	char text[CARD_CELLS][FIGURE_MAX];
	double coverage;

	sheet_table_row(
		sheet, TONE_PLAIN,
		(const char *[]){
			is_narrower(sheet, CARDS_WIDTH) ? report_card_label(card->card) : card->card->gpu,
			short_name(card->card),
			figure_text(text[CARD_BUSY], statistics_of(card, METRIC_GPU_BUSY, METRIC_DRIVER_BUSY).mean, 0,
				    false, "%"),
			figure_text(text[CARD_POWER], statistics_of(card, METRIC_POWER_GPU, METRIC_ENERGY_GPU).mean, 0,
				    false, "W"),
			figure_text(text[CARD_HEAT], statistics_of(card, METRIC_TEMP_JUNCTION, METRIC_TEMP_EDGE).max, 0,
				    false, "°C"),
			figure_memory(text[CARD_VRAM], statistics_of(card, METRIC_VRAM_USED, METRIC_VRAM_USED).max),
			figure_energy(text[CARD_ENERGY], totals_energy(card->totals, &coverage), scale_j),
			findings_main_verdict(&card->findings) });
}

static void print_energy_notes(struct sheet *sheet, const struct report *report)
{
	char text[2048] = "", left_out[128];

	for (size_t i = 0; i < report->card_count; i++) {
		const struct card_report *card = report->card[i];
		const char *of = report->card_count > 1 ? " of GPU " : "",
			   *label = *of ? report_card_label(card->card) : "";
		double coverage;

		if (isnan(totals_energy(card->totals, &coverage)))
			continue;
		if (card->card->apu)
			text_append(text, sizeof(text), "The energy%s%s includes the CPU. ", of, label);
		if (*totals_energy_left_out(card->totals, left_out, sizeof(left_out)))
			text_append(text, sizeof(text), "The energy%s%s leaves out %s. ", of, label, left_out);
	}
	if (*text)
		sheet_paragraph(sheet, TONE_QUIET, "%s", text_trim(text));
}

void report_print_cards(struct sheet *sheet, const struct report *report)
{
	bool is_whole, has_several = report->card_count > 1, has_names = false;
	double total_j = report_energy_j(report, &is_whole);
	char total[FIGURE_MAX], layout[] = "llrrrrrl";

	for (size_t i = 0; i < report->card_count; i++)
		has_names |= *report->card[i]->card->name != '\0';
	if (!*report->busiest->card->gpu)
		layout[CARD_SLOT] = '-';
	if (!has_names || (layout[CARD_SLOT] != '-' && is_narrower(sheet, CARDS_WIDTH)))
		layout[CARD_NAME] = '-';
	/* A terminal has them beside the timeline, and a single card has its findings. */
	if (!has_several || sheet->style == SHEET_TEXT)
		layout[CARD_WORK] = '-';
	sheet_heading(sheet, has_several ? "Cards" : "Card");
	sheet_table_begin(sheet, layout,
			  (const char *[]){ "GPU", "Name", "Busy", "Power", "Peak temp", "Peak VRAM", "Energy",
					    "For the longest time" });
	for (size_t i = 0; i < report->card_count; i++)
		print_card(sheet, report->card[i], total_j);
	if (has_several && !isnan(total_j))
		sheet_table_row(sheet, TONE_PLAIN,
				(const char *[]){ is_whole ? "Total" : "At least", "", "", "", "", "",
						  figure_energy(total, total_j, total_j), "" });
	sheet_table_end(sheet);
	print_energy_notes(sheet, report);
}

static char *format_cards(char out[CELL_MAX], const struct report *report, uint64_t cards)
{
	int count = __builtin_popcountll(cards);

	if (!count)
		return text_copy(out, CELL_MAX, "");
	if (count > 1)
		return text_format(out, CELL_MAX, "%d cards", count);
	return text_copy(out, CELL_MAX, report_card_label(&report->info->card[__builtin_ctzll(cards)]));
}

static const char *mark_of(const struct process_usage *process, double value)
{
	return isnan(value) ? "" : process->untimed_s > 0 ? ">" : process->estimated ? "~" : "";
}

static void print_process(struct sheet *sheet, const struct report *report, const struct process_usage *process)
{
	char pid[16] = "", cards[CELL_MAX], gpu_time[CELL_MAX], energy[CELL_MAX], figure[FIGURE_MAX];
	char name[sizeof(process->name) + sizeof(process->container) + 4];
	bool is_whole;

	text_copy(name, sizeof(name), process->name);
	if (*process->container && is_narrower(sheet, PROCESSES_WIDTH))
		text_append(name, sizeof(name), " %s", process->container);
	if (process->pid)
		text_format(pid, sizeof(pid), "%d", process->pid);
	text_format(gpu_time, sizeof(gpu_time), "%s%s", mark_of(process, process->gpu_s),
		    figure_duration(figure, process->gpu_s));
	text_format(energy, sizeof(energy), "%s%s", process->untimed_s > 0 ? mark_of(process, process->energy_j) : "",
		    figure_energy(figure, process->energy_j, report_energy_j(report, &is_whole)));
	sheet_table_row(sheet, TONE_PLAIN,
			(const char *[]){ pid, name, gpu_time, energy, figure_memory(figure, process->peak_vram_mib),
					  format_cards(cards, report, process->cards), process->container });
}

/* Those past the first `shown`, as one. */
static void print_others(struct sheet *sheet, const struct report *report, size_t shown)
{
	const struct usage_table *table = &report->who_ran.table;
	struct process_usage others = { .gpu_s = NAN, .energy_j = NAN, .peak_vram_mib = NAN };
	int64_t count = (int64_t)(table->count - shown) + table->other_count;

	if (!count)
		return;
	if (table->other_count)
		usage_add(&others, &table->others);
	for (size_t i = shown; i < table->count; i++)
		usage_add(&others, &table->process[i]);
	others.pid = 0;
	others.cards = 0;
	*others.container = '\0';
	text_format(others.name, sizeof(others.name), "%lld more", (long long)count);
	print_process(sheet, report, &others);
}

static void print_process_notes(struct sheet *sheet, const struct who_ran *who_ran)
{
	bool estimated = false, untimed = false;
	char text[512] = "";

	for (size_t i = 0; i < who_ran->table.count; i++) {
		untimed |= who_ran->table.process[i].untimed_s > 0;
		estimated |= who_ran->table.process[i].estimated;
	}
	if (estimated || untimed)
		text_format(text, sizeof(text), "The kernel does not time ROCm or user queues: %s%s%s. ",
			    estimated ? "~ is from the card's load" : "", estimated && untimed ? "; " : "",
			    untimed ? "time that several such processes shared is left out" : "");
	if (who_ran->unreadable)
		text_append(text, sizeof(text), "%d process%s could not be looked at: log as root to see all.",
			    who_ran->unreadable, who_ran->unreadable == 1 ? "" : "es");
	if (*text)
		sheet_paragraph(sheet, TONE_QUIET, "%s", text_trim(text));
}

/* Returns whether it lists each process by itself. */
static bool print_process_table(struct sheet *sheet, const struct report *report, size_t limit)
{
	const struct usage_table *table = &report->who_ran.table;
	size_t shown = table->count - 1 <= limit ? table->count : limit;
	char layout[] = "rlrrr--";

	/* The name wraps before the card is dropped, unless there is no room for both. */
	if (report->card_count > 1)
		layout[PROCESS_CARDS] = is_narrower(sheet, CARDS_WIDTH) ? 'L' : 'l';
	for (size_t i = 0; i < shown; i++)
		if (*table->process[i].container && !is_narrower(sheet, PROCESSES_WIDTH))
			layout[PROCESS_CONTAINER] = 'l';
	sheet_table_begin(
		sheet, layout,
		(const char *[]){ "PID", "Process", "GPU time", "Est. energy", "Peak VRAM", "GPU", "Container" });
	for (size_t i = 0; i < shown; i++)
		print_process(sheet, report, &table->process[i]);
	print_others(sheet, report, shown);
	sheet_table_end(sheet);
	return shown == table->count;
}

void report_print_processes(struct sheet *sheet, const struct report *report, enum report_depth depth)
{
	static const size_t limits[] = { PROCESSES_ON_A_PAGE, PROCESSES_IN_DETAIL, SIZE_MAX };

	if (!report->who_ran.recorded)
		return;
	sheet_heading(sheet, "Who ran");
	if (!report->who_ran.table.count) {
		sheet_paragraph(sheet, TONE_PLAIN, "No process was seen to use the GPU.");
	} else if (!print_process_table(sheet, report, limits[depth]) && depth == REPORT_PAGE &&
		   sheet->style == SHEET_HTML) {
		sheet_fold_begin(sheet, "More processes");
		print_process_table(sheet, report, PROCESSES_IN_DETAIL);
		sheet_fold_end(sheet);
	}
	print_process_notes(sheet, &report->who_ran);
}
