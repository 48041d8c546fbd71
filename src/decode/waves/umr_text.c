#include "decode/waves/umr_text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LINE_MAX_BYTES 2048
#define COLUMNS_MAX 40
#define SLOT_COLUMNS 5
#define WORD_DIGITS 8
#define NO_REGISTER WAVE_REGISTER_COUNT
#define BLANKS " \t"

struct parser {
	struct wave_capture *capture;
	const struct asic_chip *named_chip;
	enum wave_register column[COLUMNS_MAX];
	size_t column_count;
	size_t vector_words, code_lines;

	bool in_wave;
	struct wave wave;
	struct code_listing code;
	int64_t ttmp[16];
	bool has_ttmps;
};

/* Copies the next line without colour codes, no-break spaces and the marks of quoted mail. NULL after the last. */
static const char *next_line(const char *text, char line[LINE_MAX_BYTES])
{
	size_t length = 0;

	if (!*text)
		return NULL;
	for (; *text && *text != '\n'; text++) {
		char c = *text;

		if (c == '\033' && text[1] == '[') {
			text += 1 + strspn(text + 2, "0123456789;");
			text += isalpha((unsigned char)text[1]) != 0;
			continue;
		}
		if (c == '\xc2' && text[1] == '\xa0') {
			c = ' ';
			text++;
		}
		if (length < LINE_MAX_BYTES - 1 && c != '\r' && (length || !strchr(BLANKS ">", c)))
			line[length++] = c;
	}
	line[length] = '\0';
	return text + (*text == '\n');
}

/* umr always prints eight digits, so fewer mean a truncated number. Moves *text past it. */
static int64_t take_word(const char **text)
{
	const char *digits = *text + strspn(*text, BLANKS ",");

	digits = text_after(digits, "0x") ?: digits;
	if (strspn(digits, "0123456789abcdefABCDEF") != WORD_DIGITS)
		return UNKNOWN;
	*text = digits + WORD_DIGITS;
	return (int64_t)strtoul(digits, NULL, 16);
}

/* Releases differ in prefixes, letter case and underscores: ixSQ_WAVE_GPR_ALLOC, GPRALLOC, Wave_Status. */
static void plain_name(char out[ASIC_NAME_MAX], const char *name, size_t length)
{
	static const char *const prefixes[] = { "ix", "reg", "sq", "wave" };
	size_t used = 0;

	for (size_t i = 0; i < length && used < ASIC_NAME_MAX - 1; i++)
		if (name[i] != '_')
			out[used++] = (char)tolower((unsigned char)name[i]);
	out[used] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = text_after(out, prefixes[i]);

		if (rest)
			memmove(out, rest, strlen(rest) + 1);
	}
}

static bool equal_ignoring_underscores(const char *plain, const char *name)
{
	for (; *name; name++)
		if (*name != '_' && *plain++ != tolower((unsigned char)*name))
			return false;
	return !*plain;
}

static enum wave_register register_named(const char *name, size_t length)
{
	char plain[ASIC_NAME_MAX] = "";
	enum wave_register reg = 0;

	plain_name(plain, name, length);
	while (reg < NO_REGISTER && !equal_ignoring_underscores(plain, wave_register_names[reg] + strlen("SQ_WAVE_")))
		reg++;
	return reg;
}

static void finish_wave(struct parser *parser)
{
	struct wave_capture *capture = parser->capture;
	struct wave *wave = &parser->wave;
	struct code_listing *code = &parser->code;

	if (!parser->in_wave)
		return;
	code->pc = vm_address((uint64_t)wave->reg[WAVE_PC_HI] << 32 | (uint32_t)wave->reg[WAVE_PC_LO]);

	const struct code_listing *same = wave_capture_find_code(capture, code->vmid, (int64_t)code->pc);

	if (code->count && !(same && same->line[0].address == code->line[0].address) &&
	    capture->wave_count < CAPTURE_WAVES_MAX) {
		parser->code_lines += code->count;
		wave_capture_add_listing(capture, code);
		*code = (struct code_listing){ 0 };
	}
	code_listing_clear(code);
	/* Before gfx9 there are 12, and they start later. Only then has a wave a TBA. */
	for (size_t i = 0; parser->has_ttmps && i < ARRAY_SIZE(parser->ttmp); i++)
		wave_set_scalar(wave, SCALARS_MAX - (wave->reg[WAVE_TBA_LO] == UNKNOWN ? 16u : 12u) + i,
				parser->ttmp[i]);
	wave_capture_add(capture, wave);
	parser->in_wave = parser->has_ttmps = false;
}

static void start_wave(struct parser *parser, struct wave_slot slot)
{
	finish_wave(parser);
	parser->wave = wave_blank(slot);
	parser->in_wave = true;
	for (size_t i = 0; i < ARRAY_SIZE(parser->ttmp); i++)
		parser->ttmp[i] = UNKNOWN;
}

static bool is_slot_line(const char *line, struct wave_slot *slot)
{
	const char *after = wave_slot_parse(line, slot);

	return after && !after[strspn(after, BLANKS ":")];
}

static bool is_column_header(const char *line)
{
	return text_after(line, "SE") && strstr(line, "SIMD") && strstr(line, "WAVE#") && strstr(line, "PC_LO");
}

static void read_column_header(struct parser *parser, const char *line)
{
	parser->column_count = 0;
	for (size_t length; (length = strcspn(line, BLANKS)) && parser->column_count < COLUMNS_MAX;) {
		parser->column[parser->column_count++] = register_named(line, length);
		line += length + strspn(line + length, BLANKS);
	}
}

static bool read_columns(struct parser *parser, const char *line)
{
	uint8_t part[SLOT_COLUMNS];

	for (size_t i = 0; i < SLOT_COLUMNS; i++) {
		size_t digits = strspn(line, "0123456789"), blanks = strspn(line + digits, BLANKS);

		if (!digits || digits > 2 || !blanks)
			return false;
		part[i] = (uint8_t)strtoul(line, NULL, 10);
		line += digits + blanks;
	}
	start_wave(parser, (struct wave_slot){ 0, part[0], part[1], part[2], part[3], part[4] });
	for (size_t i = SLOT_COLUMNS; i < parser->column_count; i++) {
		int64_t value = take_word(&line);

		if (parser->column[i] != NO_REGISTER)
			parser->wave.reg[parser->column[i]] = value;
	}
	return true;
}

/* "NAME: 00000000 | ..." and "NAME[00000000]:". A register comes before any field of the same name. */
static void read_registers(struct wave *wave, const char *line)
{
	for (; line; line = strchr(line, '|')) {
		line += strspn(line, BLANKS "|");

		size_t length = strcspn(line, ":[|");
		const char *rest = line + length + (line[length] == ':' || line[length] == '[');
		int64_t value = take_word(&rest);
		enum wave_register reg = value == UNKNOWN ? NO_REGISTER : register_named(line, length);

		if (reg != NO_REGISTER && wave->reg[reg] == UNKNOWN)
			wave->reg[reg] = value;
	}
}

/* "12..15] = { a, b, c, d }", or "12] = { a b ... }". Returns how many values there are. */
static size_t read_row(const char *text, size_t *first, int64_t values[LANES_MAX])
{
	char *end;
	size_t count = 0;

	*first = strtoul(text, &end, 10);
	if (end == text || *first >= VGPRS_MAX || !(text = strchr(end, '{')))
		return 0;
	for (text++; count < LANES_MAX && (values[count] = take_word(&text)) != UNKNOWN;)
		count++;
	return count;
}

static void read_scalars(struct parser *parser, const char *text, bool ttmps)
{
	int64_t values[LANES_MAX];
	size_t first, count = read_row(text, &first, values);

	for (size_t i = 0; i < count; i++)
		if (!ttmps)
			wave_set_scalar(&parser->wave, first + i, values[i]);
		else if (first + i < ARRAY_SIZE(parser->ttmp))
			parser->ttmp[first + i] = values[i];
	parser->has_ttmps |= ttmps;
}

static void read_vector(struct parser *parser, const char *text)
{
	struct wave *wave = &parser->wave;
	int64_t values[LANES_MAX];
	size_t index, count = read_row(text, &index, values), had = wave->vector_count;

	if (!count)
		return;
	if (parser->vector_words >= CAPTURE_VECTOR_WORDS_MAX) {
		wave_capture_note(parser->capture, "there are more than %d VGPR values: the rest are left out",
				  CAPTURE_VECTOR_WORDS_MAX);
		return;
	}
	wave_reserve_vectors(wave, (unsigned)index + 1, count == 32 && strchr(text, '}') ? 32 : LANES_MAX);
	parser->vector_words += (wave->vector_count - had) * wave->vector_lanes;
	memcpy(wave->vector + index * wave->vector_lanes, values, MIN(count, wave->vector_lanes) * sizeof(*values));
}

/* "9@0x7fb2a8ff9a00 + 0x8 ] = 0xbe8000c1 s_mov_b32 s0, -1". An instruction's further words have ";;" for text. Early
 * releases have no offset and no text. */
static void read_code(struct parser *parser, char *text)
{
	struct code_listing *code = &parser->code;
	struct code_line *last = code->count ? &code->line[code->count - 1] : NULL;
	unsigned long vmid = strtoul(text, &text, 0);
	uint64_t address = *text == '@' ? strtoull(text + 1, &text, 16) : 0;
	char *offset = strchr(text, '+'), *equals = strchr(text, '=');
	const char *rest = equals ? equals + 1 : "";
	int64_t value = take_word(&rest);
	uint32_t word = (uint32_t)value;

	if (!equals || value == UNKNOWN || vmid >= VMID_COUNT || parser->code_lines + code->count >= CAPTURE_LINES_MAX)
		return;
	address = vm_address(address + (offset && offset < equals ? strtoull(offset + 1, NULL, 16) : 0));
	if (last && address != last->address + 4 * last->word_count)
		return;
	code->vmid = (unsigned)vmid;
	text = text_trim(equals + (rest - equals));
	if (last && text_after(text, ";;") && last->word_count < INSTRUCTION_WORDS_MAX)
		last->word[last->word_count++] = word;
	else
		code_listing_add(code, address, &word, 1, islower((unsigned char)*text) ? text : NULL);
}

/* "gfx1201.regCOMPUTE_PGM_RSRC1(...)" and "vega10.mmSPI_SHADER_..." name the chip. */
static bool read_chip(struct parser *parser, const char *line)
{
	size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyz0123456789_");
	char name[32];

	if (!length || line[length] != '.')
		return false;
	text_format(name, sizeof(name), "%.*s", (int)length, line);
	parser->named_chip = parser->named_chip ?: asic_chip_by_name(name);
	return true;
}

static void read_line(struct parser *parser, char *line)
{
	struct wave_slot slot;
	const char *rest;

	if (is_slot_line(line, &slot))
		start_wave(parser, slot);
	else if (is_column_header(line))
		read_column_header(parser, line);
	else if ((parser->column_count && read_columns(parser, line)) || !parser->in_wave)
		return;
	else if ((rest = text_after(line + strspn(line, "*" BLANKS), "pgm[")))
		read_code(parser, line + (rest - line));
	else if ((rest = text_after(line, "SGPRS[")))
		read_scalars(parser, rest, false);
	else if ((rest = text_after(line, "TTMP[")))
		read_scalars(parser, rest, true);
	else if ((rest = text_after(line, "[")))
		read_vector(parser, rest);
	else if (!read_chip(parser, line))
		read_registers(&parser->wave, line);
}

/* Each generation's driver returns a different set of registers. */
static const struct asic_chip *chip_of_generation(const struct wave_capture *capture)
{
	bool has[WAVE_REGISTER_COUNT] = { false }, wide_pc = false;

	for (size_t i = 0; i < capture->wave_count; i++) {
		for (size_t reg = 0; reg < WAVE_REGISTER_COUNT; reg++)
			has[reg] |= capture->wave[i].reg[reg] != UNKNOWN;
		wide_pc |= capture->wave[i].reg[WAVE_PC_HI] > 0xff;
	}
	if (has[WAVE_HW_ID1])
		return asic_chip_by_name(has[WAVE_INST_DW0]			  ? "gfx1030"
					 : has[WAVE_TRAPSTS] || !has[WAVE_IB_STS] ? "gfx1100"
										  : "gfx1201");
	return has[WAVE_HW_ID] ? asic_chip_by_name(has[WAVE_TBA_LO] && !wide_pc ? "gfx803" : "gfx900") : NULL;
}

static int choose_model(struct wave_capture *capture, const struct asic_chip *given, const struct asic_chip *named,
			struct error *err)
{
	const struct asic_chip *likely = chip_of_generation(capture), *chip = given ?: named ?: likely;

	if (!capture->wave_count)
		return error_set(err, -EBADMSG, "has no wave in it: it should be what `umr --waves` prints");
	if (!chip)
		return error_set(err, -EBADMSG,
				 "has too few of a wave's registers to tell the chip: name it with --gfx");
	if (given && likely && MAX(given->gfx_major, 8) != likely->gfx_major)
		wave_capture_note(capture, "the registers look like those of gfx%d, but are read as %s, as --gfx says",
				  likely->gfx_major, given->isa);
	capture->chip_assumed = !given && !named;
	return wave_model_init(&capture->model, chip, err);
}

/* Drops invalid waves, and keeps only the first of duplicate slots. */
static void filter_waves(struct wave_capture *capture)
{
	const struct wave_model *model = &capture->model;
	size_t kept = 0, repeated = 0, invalid = 0, partial = 0;

	for (size_t i = 0; i < capture->wave_count; i++) {
		struct wave *wave = &capture->wave[i];
		bool cut = wave->reg[WAVE_M0] == UNKNOWN && wave->reg[WAVE_IB_STS] == UNKNOWN, again = false;
		bool valid = wave_settle(model, wave) == SLOT_WAVE;

		for (size_t earlier = 0; valid && !again && earlier < kept; earlier++)
			again = !wave_slot_compare(capture->wave[earlier].slot, wave->slot);
		repeated += again;
		invalid += !valid;
		partial += valid && !again && cut;
		if (!valid || again || !wave_is_halted(model, wave))
			wave_forget_gprs(wave);
		if (valid && !again)
			capture->wave[kept++] = *wave;
	}
	capture->wave_count = kept;
	if (repeated)
		wave_capture_note(
			capture,
			"slots are repeated (%zu in all), as in the text of several runs: only the first of each is shown",
			repeated);
	if (invalid)
		wave_capture_note(capture, "slots whose status shows no wave are left out (%zu in all)", invalid);
	if (partial)
		wave_capture_note(capture, "the text is cut short or damaged: waves lack registers (%zu in all)",
				  partial);
}

bool umr_text_recognise(const char *text)
{
	char line[LINE_MAX_BYTES] = "";
	struct wave_slot slot;

	while ((text = next_line(text, line)))
		if (is_slot_line(line, &slot) || is_column_header(line))
			return true;
	return false;
}

int umr_text_read(const char *text, const struct asic_chip *chip, struct wave_capture *out, struct error *err)
{
	struct parser parser = { .capture = out };
	char line[LINE_MAX_BYTES] = "";

	*out = (struct wave_capture){ 0 };
	while ((text = next_line(text, line)))
		read_line(&parser, line);
	finish_wave(&parser);

	int ret = choose_model(out, chip, parser.named_chip, err);

	if (ret) {
		wave_capture_clear(out);
		return ret;
	}
	filter_waves(out);
	wave_capture_group(out);
	return 0;
}
