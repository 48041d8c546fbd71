/* One wave's registers as text. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/waves/descriptor.h"
#include "decode/waves/words.h"
#include "output/waves/print.h"

#define DEFAULT_WIDTH 100
#define REGISTER_COLUMNS 34
#define WORDS_IN_A_ROW 8
#define WORD_TEXT_MAX 12

static char *word_text(char out[WORD_TEXT_MAX], int64_t value)
{
	return value == UNKNOWN ? text_copy(out, WORD_TEXT_MAX, "?")
				: text_format(out, WORD_TEXT_MAX, "%08x", (unsigned)value);
}

static void print_fields(FILE *out, const struct wave_model *model, enum wave_register id, uint32_t value, int width)
{
	struct asic_register reg;
	int column = 0;

	if (!asic_find_register(&model->asic, wave_register_names[id], &reg) || reg.field_count < 2)
		return;
	for (size_t i = 0; i < reg.field_count; i++) {
		struct asic_field field = asic_field_at(&reg, i);
		char text[ASIC_NAME_MAX + NUMBER_TEXT_MAX];

		text_format(text, sizeof(text), "  %s=%u", field.name, asic_field_value(field, value));
		if (!column || column + (int)strlen(text) > width) {
			fputs(column ? "\n    " : "    ", out);
			column = 4;
		}
		column += fprintf(out, "%s", text);
	}
	fputc('\n', out);
}

static void print_registers(FILE *out, const struct wave_model *model, const struct wave *wave, bool bits, int width)
{
	int columns = bits ? 1 : MAX(width / REGISTER_COLUMNS, 1), printed = 0;
	char text[WORD_TEXT_MAX];

	for (enum wave_register reg = 0; reg < WAVE_REGISTER_COUNT; reg++) {
		if (!wave_model_has(model, reg) && wave->reg[reg] == UNKNOWN)
			continue;
		fprintf(out, "  %-22s %8s%s", wave_register_names[reg], word_text(text, wave->reg[reg]),
			++printed % columns ? "" : "\n");
		if (bits && wave->reg[reg] != UNKNOWN)
			print_fields(out, model, reg, (uint32_t)wave->reg[reg], width);
	}
	if (printed % columns)
		fputc('\n', out);
}

static void print_scalars(FILE *out, const struct wave *wave, const char *prefix, size_t first, size_t count)
{
	char label[NUMBER_TEXT_MAX], text[WORD_TEXT_MAX];

	for (size_t row = 0; row < count; row += WORDS_IN_A_ROW) {
		fprintf(out, "  %-5s", text_format(label, sizeof(label), "%s%zu", prefix, row));
		for (size_t i = row; i < MIN(count, row + WORDS_IN_A_ROW); i++)
			fprintf(out, " %8s", word_text(text, wave_scalar(wave, first + i)));
		fputc('\n', out);
	}
}

static void print_sgprs(FILE *out, const struct wave_model *model, const struct wave *wave)
{
	int64_t count = wave_sgpr_count(model, wave);
	char low[WORD_TEXT_MAX], high[WORD_TEXT_MAX];

	print_scalars(out, wave, "s", 0, count == UNKNOWN ? SGPRS_MAX : (size_t)count);
	fprintf(out, "  vcc_lo %s", word_text(low, wave_scalar(wave, VCC_INDEX)));
	if (wave_lanes(model, wave) != 32)
		fprintf(out, "  vcc_hi %s", word_text(high, wave_scalar(wave, VCC_INDEX + 1)));
	fputc('\n', out);
}

static bool all_alike(const int64_t *lanes, size_t count)
{
	return !memcmp(lanes, lanes + 1, (count - 1) * sizeof(*lanes));
}

static void print_vgpr(FILE *out, const char *name, const int64_t *lanes, unsigned count, uint64_t exec, int width)
{
	unsigned in_a_row = width >= DEFAULT_WIDTH - 4 ? WORDS_IN_A_ROW : WORDS_IN_A_ROW / 2;
	char text[WORD_TEXT_MAX], label[NUMBER_TEXT_MAX];

	if (all_alike(lanes, count)) {
		fprintf(out, "  %-9s %8s  in all lanes\n", name, word_text(text, lanes[0]));
		return;
	}
	for (unsigned lane = 0; lane < count; lane++) {
		bool active = exec >> lane & 1, last = lane % in_a_row == in_a_row - 1;

		if (lane % in_a_row == 0)
			fprintf(out, "  %-9s", text_format(label, sizeof(label), "%s[%u]", name, lane));
		fprintf(out, "%c%8s%s", active ? ' ' : '(', word_text(text, lanes[lane]),
			!active ? ")"
			: last	? ""
				: " ");
		if (last)
			fputc('\n', out);
	}
}

static void print_vgprs(FILE *out, const struct wave_model *model, const struct wave *wave, int width)
{
	int64_t offset = wave_field(model, wave, FIELD_ACCV_OFFSET);
	unsigned first_accumulator = offset == UNKNOWN ? VGPRS_MAX : ((unsigned)offset + 1) * 4;
	char name[NUMBER_TEXT_MAX];
	uint64_t exec;

	if (!wave_exec(model, wave, &exec)) {
		fputs("  VGPRs by lane; which lanes are active is unknown\n", out);
		exec = UINT64_MAX;
	} else {
		fprintf(out, "  VGPRs by lane; %d of %u are active%s\n", __builtin_popcountll(exec), wave->vector_lanes,
			(unsigned)__builtin_popcountll(exec) < wave->vector_lanes ? ", the others are in (parentheses)"
										  : "");
	}
	for (unsigned i = 0; i < wave->vector_count; i++) {
		text_format(name, sizeof(name), "%c%u", i < first_accumulator ? 'v' : 'a',
			    i < first_accumulator ? i : i - first_accumulator);
		print_vgpr(out, name, wave->vector + i * wave->vector_lanes, wave->vector_lanes, exec, width);
	}
}

static void print_gprs(FILE *out, const struct wave_model *model, const struct wave *wave, unsigned regs, int width)
{
	unsigned first_ttmp = model->layout->first_ttmp;

	if (!wave_is_halted(model, wave)) {
		if (regs & (REGS_SCALAR | REGS_VECTOR))
			fputs("  GPRs ?  (only a halted wave's can be read)\n", out);
		return;
	}
	if (regs & REGS_SCALAR && wave->scalar)
		print_sgprs(out, model, wave);
	else if (regs & REGS_SCALAR)
		fputs("  SGPRs ?  (not read)\n", out);
	if (regs & REGS_SYSTEM && wave->scalar)
		print_scalars(out, wave, "ttmp", first_ttmp, SCALARS_MAX - first_ttmp);
	if (regs & REGS_VECTOR && wave->vector)
		print_vgprs(out, model, wave, width);
	else if (regs & REGS_VECTOR && wave_vgpr_count(model, wave) == 0)
		fputs("  VGPRs: none are allocated\n", out);
	else if (regs & REGS_VECTOR)
		fprintf(out, "  VGPRs ?  (%s)\n",
			model->layout->vgprs_readable ? "not read" : "the driver cannot read them before gfx9");
}

void waves_print_descriptors(FILE *out, const char *lead, const struct wave_capture *capture,
			     const struct wave_group *group, const struct wave *wave)
{
	struct descriptor found[WAVE_DESCRIPTORS_MAX];
	char text[DESCRIPTOR_TEXT_MAX], name[NUMBER_TEXT_MAX];

	for (size_t i = 0, count = wave_descriptors(&capture->model, wave, group->code, found); i < count; i++) {
		text_clean(name, sizeof(name), found[i].user->text);
		fprintf(out, "  %s%.*s: %s\n", lead, (int)strcspn(name, " "), name,
			descriptor_text(text, &found[i], wave->vmid));
	}
}

void waves_print_wave_state(FILE *out, const struct wave_capture *capture, const struct wave_group *group,
			    const struct wave *wave)
{
	const struct wave_model *model = &capture->model;
	char slot[SLOT_NAME_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], lanes[NUMBER_TEXT_MAX];
	char exec[NUMBER_TEXT_MAX], text[PHRASE_MAX], wait[PHRASE_MAX];

	fprintf(out, "%s  %s\n", wave_capture_slot_name(slot, capture, wave),
		wave->ended ? "ended while it was read" : wave_words_state(model, wave));
	fprintf(out, "  VMID %s  PC %s  EXEC %s  %s lanes\n", wave_words_decimal(vmid, wave->vmid),
		wave_words_hex(pc, wave->pc), wave_words_exec(exec, model, wave),
		wave_words_decimal(lanes, wave_lanes(model, wave)));
	wave_words_wait(wait, wave_waits_for(model, wave, group->code));
	fprintf(out, "  At %s%s%s\n", wave_words_instruction(text, group), *wait ? ", " : "", wait);
	waves_print_descriptors(out, "", capture, group, wave);
	waves_print_place(out, capture, group);
	if (*wave_words_process(text, wave_capture_process(capture, wave)))
		fprintf(out, "  Process: %s\n", text);
	if (*wave_words_origin(text, &wave->origin))
		fprintf(out, "  Dispatch: %s\n", text);
	fprintf(out, "  Exceptions: %s%s\n", wave_words_exceptions(text, model, wave),
		wave_may_hide_exceptions(model, wave) ? " (DX10_CLAMP hides some floating-point ones)" : "");
}

void waves_print_wave_registers(FILE *out, const struct wave_capture *capture, const struct wave *wave,
				const struct wave_format *format)
{
	int width = format->width ?: DEFAULT_WIDTH;

	if (format->regs & REGS_SYSTEM || format->bits)
		print_registers(out, &capture->model, wave, format->bits, width);
	print_gprs(out, &capture->model, wave, format->regs, width);
}
