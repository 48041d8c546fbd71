/* The summary, the map and the code. */
#include "output/waves/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "decode/waves/words.h"

#define SUMMARY_GROUPS_MAX 20
#define TERMINAL_GROUPS_MAX 10 /* So that the summary fits 24 rows. */
#define PROCESSES_SHOWN_MAX 4
#define WORDS_IN_A_COLUMN 3
#define WIDTH_FOR_WORDS 100

static void print_source(FILE *out, const struct wave_capture *capture)
{
	const struct asic_chip *chip = capture->model.asic.chip;
	char duration[NUMBER_TEXT_MAX];

	if (capture->simulated)
		fputs("SIMULATED  ", out);
	if (*capture->gpu)
		fprintf(out, "%s  %s  ", capture->gpu, capture->name);
	if (capture->chip_assumed)
		fprintf(out, "read as %s, going by its registers (--gfx names another chip)", chip->isa);
	else
		fputs(chip->isa, out);
	if (*capture->time)
		fprintf(out, "  %s", capture->time);
	if (capture->halt_ns)
		fprintf(out, "  halted for %s", number_format_duration(duration, capture->halt_ns));
	fputc('\n', out);
	if (capture->resumed)
		fputs("The waves were halted only to be read, and run again.\n", out);
}

/* Each VMID's process, in the order of their largest groups. */
static void print_processes(FILE *out, const struct wave_capture *capture)
{
	struct {
		int pid;
		int64_t vmid;
	} shown[PROCESSES_SHOWN_MAX];
	char text[PHRASE_MAX];
	size_t count = 0;

	for (const struct wave_group *group = capture->group; group < capture->group + capture->group_count; group++) {
		for (const struct wave *wave = group->wave; wave < group->wave + group->count; wave++) {
			const struct wave_process *process = wave_capture_process(capture, wave);
			size_t at = 0;

			while (process && at < count && (shown[at].pid != process->pid || shown[at].vmid != wave->vmid))
				at++;
			if (!process || at < count)
				continue;
			if (count == PROCESSES_SHOWN_MAX) {
				fputs("; and others\n", out);
				return;
			}
			fprintf(out, "%s%s (VMID %" PRId64 ")",
				count ? "; " : "Process: ", wave_words_process(text, process), wave->vmid);
			shown[count].pid = process->pid;
			shown[count++].vmid = wave->vmid;
		}
	}
	if (count)
		fputc('\n', out);
}

static void print_exception_count(FILE *out, const struct wave_capture *capture)
{
	const struct wave *first = NULL;
	const char *words[EXCEPTIONS_MAX];
	char slot[SLOT_NAME_MAX], text[PHRASE_MAX];
	size_t count = 0;

	for (size_t i = 0; i < capture->wave_count; i++)
		if (wave_exceptions(&capture->model, &capture->wave[i], words) > 0 && count++ == 0)
			first = &capture->wave[i];
	if (first)
		fprintf(out, "\nWaves with traps or exceptions: %zu. The first is %s: %s.\n", count,
			wave_capture_slot_name(slot, capture, first),
			wave_words_exceptions(text, &capture->model, first));
}

static void print_summary(FILE *out, const struct wave_capture *capture, size_t groups_max)
{
	char text[PHRASE_MAX], wait[WAIT_TEXT_MAX], count[NUMBER_TEXT_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX];
	size_t shown = MIN(capture->group_count, groups_max), left = capture->wave_count;

	fprintf(out, "%s\n", wave_words_headline(text, capture));
	print_source(out, capture);
	print_processes(out, capture);
	if (shown)
		fprintf(out, "\n%6s  %4s  %-14s  %-20s  %s\n", "WAVES", "VMID", "PC", "WAITING FOR", "INSTRUCTION");
	for (size_t i = 0; i < shown; i++) {
		const struct wave_group *group = &capture->group[i];

		fprintf(out, "%6s  %4s  %-14s  %-20s  %s\n", wave_words_count(count, group->count),
			wave_words_decimal(vmid, group->vmid), wave_words_hex(pc, group->pc),
			wave_wait_label(wait, group->waits), wave_words_instruction(text, group));
		left -= group->count;
	}
	if (left)
		fprintf(out, "%6s  in %zu more groups\n", wave_words_count(count, left), capture->group_count - shown);
	print_exception_count(out, capture);
}

void waves_print_summary(FILE *out, const struct wave_capture *capture)
{
	print_summary(out, capture, SUMMARY_GROUPS_MAX);
}

/* umr's text does not say what the card has, so the map also reaches as far as the waves do. */
static struct wave_shape extent_of(const struct wave_capture *capture)
{
	struct wave_shape shape = capture->shape;

	for (size_t i = 0; i < capture->wave_count; i++) {
		struct wave_slot slot = capture->wave[i].slot;

		shape.xccs = CLAMP(slot.xcc + 1u, shape.xccs, SHAPE_XCCS_MAX);
		shape.engines = CLAMP(slot.se + 1u, shape.engines, SHAPE_ENGINES_MAX);
		shape.arrays = CLAMP(slot.sh + 1u, shape.arrays, SHAPE_ARRAYS_MAX);
		shape.units = CLAMP(slot.unit + 1u, shape.units, SHAPE_UNITS_MAX);
	}
	return shape;
}

static void print_array(FILE *out, const struct wave_capture *capture, const struct wave_shape *shape,
			struct wave_slot array)
{
	unsigned waves[SHAPE_UNITS_MAX] = { 0 };
	char name[SLOT_NAME_MAX];

	for (size_t i = 0; i < capture->wave_count; i++) {
		struct wave_slot slot = capture->wave[i].slot;

		if (slot.xcc == array.xcc && slot.se == array.se && slot.sh == array.sh && slot.unit < SHAPE_UNITS_MAX)
			waves[slot.unit]++;
	}
	wave_slot_name(name, &capture->model, array, shape->xccs > 1);
	*strstr(name, capture->model.layout->wgps ? ".wgp" : ".cu") = '\0';
	fprintf(out, "  %-13s", name);
	for (unsigned unit = 0; unit < shape->units; unit++)
		if (waves[unit])
			fprintf(out, " %3u", waves[unit]);
		else
			fputs(array.xcc == 0 && shape->fused[array.se][array.sh] >> unit & 1 ? "   x" : "   .", out);
	fputc('\n', out);
}

void waves_print_occupancy(FILE *out, const struct wave_capture *capture)
{
	const struct wave_layout *layout = capture->model.layout;
	struct wave_shape shape = extent_of(capture);

	fprintf(out, "Waves on each %s, of at most %u (. none%s)\n  %-13s", layout->wgps ? "WGP" : "CU",
		SIMDS_PER_UNIT * layout->slots_per_simd, capture->shape.units ? ", x fused off" : "", "");
	for (unsigned unit = 0; unit < shape.units; unit++)
		fprintf(out, " %3u", unit);
	fputc('\n', out);
	for (unsigned i = 0; i < shape.xccs * shape.engines * shape.arrays; i++) {
		struct wave_slot array = { .xcc = (uint8_t)(i / shape.arrays / shape.engines),
					   .se = (uint8_t)(i / shape.arrays % shape.engines),
					   .sh = (uint8_t)(i % shape.arrays) };

		print_array(out, capture, &shape, array);
	}
}

void waves_print_line(FILE *out, const struct code_line *line, const char *mark, int width)
{
	char words[INSTRUCTION_WORDS_MAX * 9 + 1] = "", text[INSTRUCTION_TEXT_MAX];

	for (size_t i = 0; i < line->word_count; i++)
		text_append(words, sizeof(words), "%s%08x", i ? " " : "", line->word[i]);
	fprintf(out, "%s 0x%" PRIx64 "  ", mark, line->address);
	if (line->text && width && width < WIDTH_FOR_WORDS)
		fprintf(out, "%s\n", text_clean(text, sizeof(text), line->text));
	else if (line->text)
		fprintf(out, "%-*s %s\n", WORDS_IN_A_COLUMN * 9, words, text_clean(text, sizeof(text), line->text));
	else
		fprintf(out, "%s\n", words);
}

static void print_no_code(FILE *out, const struct wave_group *group)
{
	char text[PHRASE_MAX];

	if (group->code && group->code->problem)
		fprintf(out, "   ? %s\n", text_clean(text, sizeof(text), group->code->problem));
	else if (group->pc == UNKNOWN || group->vmid == UNKNOWN)
		fputs("   ? the PC or the VMID is unknown\n", out);
	else
		fputs(group->code ? "   ? no instruction begins at the PC\n"
				  : "   ? the capture has no code for this PC\n",
		      out);
}

/* With `others`, the PCs of all groups are marked, each with its number of waves. */
static void print_listing(FILE *out, const struct wave_group *group, const struct wave_format *format,
			  const struct wave_capture *others)
{
	bool whole = format->whole_shaders;
	const struct code_listing *code = group->code;
	size_t at = (size_t)(group->line - code->line), *waves = memory_new(code->count, sizeof(*waves));
	size_t first = whole ? 0 : at - MIN(at, CODE_CONTEXT_LINES);
	size_t end = whole ? code->count : MIN(code->count, at + CODE_CONTEXT_LINES + 1);
	char mark[NUMBER_TEXT_MAX], count[NUMBER_TEXT_MAX];

	for (size_t i = 0; others && i < others->group_count; i++)
		if (others->group[i].code == code && others->group[i].line)
			waves[others->group[i].line - code->line] = others->group[i].count;
	if (whole && !code->has_start)
		fputs("   (the program may begin earlier)\n", out);
	for (size_t i = first; i < end; i++) {
		*mark = '\0';
		if (others)
			text_append(mark, sizeof(mark), "%6s ", waves[i] ? wave_words_count(count, waves[i]) : "");
		text_append(mark, sizeof(mark), "%s", i == at || waves[i] ? "=>" : "  ");
		waves_print_line(out, &code->line[i], mark, format->width);
	}
	if (whole && !code->has_end)
		fputs("   (the program may go on)\n", out);
	free(waves);
}

void waves_print_code(FILE *out, const struct wave_group *group, const struct wave_format *format)
{
	if (group->line)
		print_listing(out, group, format, NULL);
	else
		print_no_code(out, group);
}

static void print_groups_code(FILE *out, const struct wave_capture *capture, size_t groups,
			      const struct wave_format *format)
{
	size_t *shown_with = memory_new(capture->listing_count, sizeof(*shown_with));
	char count[NUMBER_TEXT_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], wait[PHRASE_MAX];

	for (size_t i = 0; i < MIN(groups, capture->group_count); i++) {
		const struct wave_group *group = &capture->group[i];
		size_t *shown =
			group->line && format->whole_shaders ? &shown_with[group->code - capture->listing] : NULL;

		wave_words_wait(wait, group->waits);
		fprintf(out, "\nGroup %zu: %s wave%s at %s@%s%s%s\n", i + 1, wave_words_count(count, group->count),
			group->count == 1 ? "" : "s", wave_words_decimal(vmid, group->vmid),
			wave_words_hex(pc, group->pc), *wait ? ", " : "", wait);
		waves_print_place(out, capture, group);
		waves_print_descriptors(out, "The first wave's ", capture, group, group->wave);
		if (shown && !*shown) {
			print_listing(out, group, format, capture);
			*shown = i + 1;
			continue;
		}
		if (shown)
			fprintf(out, "   (the whole program is under group %zu)\n", *shown);
		waves_print_code(out, group, &(struct wave_format){ .width = format->width });
	}
	free(shown_with);
}

static void print_all_waves(FILE *out, const struct wave_capture *capture, const struct wave_format *format)
{
	for (size_t i = 0; i < capture->group_count; i++)
		for (size_t wave = 0; wave < capture->group[i].count && !ferror(out); wave++) {
			fputc('\n', out);
			waves_print_wave_state(out, capture, &capture->group[i], &capture->group[i].wave[wave]);
			waves_print_wave_registers(out, capture, &capture->group[i].wave[wave], format);
		}
}

void waves_print(FILE *out, const struct wave_capture *capture, const struct wave_format *format)
{
	waves_print_summary(out, capture);
	waves_print_shaders(out, capture, format->bits);
	waves_print_queues(out, &capture->queues);
	if (!capture->wave_count)
		return;
	fputc('\n', out);
	waves_print_occupancy(out, capture);
	print_groups_code(out, capture, SIZE_MAX, format);
	print_all_waves(out, capture, format);
}

static void print_brief(FILE *out, const struct wave_capture *capture, const struct wave_format *format)
{
	waves_print_summary(out, capture);
	waves_print_shaders(out, capture, format->bits);
	waves_print_queues(out, &capture->queues);
	print_groups_code(out, capture, 1, format);
}

/* From the details up to the summary, which a terminal then keeps in sight. */
static void print_summary_last(FILE *out, const struct wave_capture *capture, const struct wave_format *format,
			       bool each_wave)
{
	if (each_wave)
		print_all_waves(out, capture, format);
	if (capture->wave_count) {
		fputc('\n', out);
		waves_print_occupancy(out, capture);
	}
	print_groups_code(out, capture, SIZE_MAX, format);
	waves_print_shaders(out, capture, format->bits);
	waves_print_queues(out, &capture->queues);
	if (capture->wave_count || capture->shaders.count || capture->queues.count)
		fputc('\n', out);
	print_summary(out, capture, TERMINAL_GROUPS_MAX);
}

void waves_show(FILE *out, const struct wave_capture *capture, const struct wave_format *format, bool json)
{
	if (!json && !format->summary && isatty(fileno(out))) {
		bool each_wave = format->each_wave || format->bits;

		print_summary_last(out, capture, format, each_wave);
		if (capture->wave_count && !each_wave)
			fputs("\nShaders and code are above. `wavetop waves --regs all` adds each wave.\n", out);
		fflush(out);
		notes_say(&capture->notes, "");
		return;
	}
	notes_say(&capture->notes, "");
	if (json) {
		struct json_object *document = wave_capture_to_json(capture, format->summary ? 0 : format->regs);

		if (format->summary)
			json_object_object_del(document, "waves");
		json_print(out, document);
	} else if (format->summary) {
		print_brief(out, capture, format);
	} else {
		waves_print(out, capture, format);
	}
}
