#include "decode/code/listing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "decode/code/opcode.h"

#define PROGRAM_ALIGNMENT 256 /* The PGM_LO registers drop the low 8 bits. */
#define BATCH_STARTS (DISASSEMBLER_BATCH_WORDS - INSTRUCTION_WORDS_MAX + 1)

void code_listing_add(struct code_listing *listing, uint64_t address, const uint32_t *words, size_t count,
		      const char *text)
{
	struct code_line *line = ARRAY_APPEND(listing->line, listing->count, listing->capacity);

	line->address = address;
	line->word_count = MIN(count, INSTRUCTION_WORDS_MAX);
	memcpy(line->word, words, line->word_count * sizeof(*words));
	line->text = text ? memory_strdup(text) : NULL;
}

static int by_address(const void *key, const void *item)
{
	uint64_t wanted = *(const uint64_t *)key, address = ((const struct code_line *)item)->address;

	return (wanted > address) - (wanted < address);
}

const struct code_line *code_listing_find(const struct code_listing *listing, uint64_t address)
{
	if (!listing->count || address < listing->line[0].address ||
	    address > listing->line[listing->count - 1].address)
		return NULL;
	return bsearch(&address, listing->line, listing->count, sizeof(*listing->line), by_address);
}

static void drop_first_lines(struct code_listing *listing, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		free(listing->line[i].text);
	listing->count -= count;
	memmove(listing->line, listing->line + count, listing->count * sizeof(*listing->line));
}

void code_listing_clear(struct code_listing *listing)
{
	drop_first_lines(listing, listing->count);
	free(listing->line);
	free(listing->problem);
	*listing = (struct code_listing){ 0 };
}

/* ---- finding an instruction boundary ---- */

/* The words that could be read just before a PC. */
struct preceding_words {
	uint64_t address;
	uint32_t *word;
	size_t count;
	bool after_gap; /* The memory before them is unreadable, so no instruction starts there. */
};

static struct preceding_words read_preceding_words(const struct code_source *source, unsigned vmid, uint64_t pc,
						   size_t bytes)
{
	uint64_t lowest = pc - MIN(pc, bytes);
	struct preceding_words run = { .address = pc, .word = memory_new(pc - lowest, 1), .after_gap = lowest == 0 };
	struct error ignored;

	while (run.address > lowest) {
		uint64_t from = MAX(lowest, (run.address - 1) / VM_PAGE_BYTES * VM_PAGE_BYTES);
		size_t size = run.address - from;

		if (vm_read(&source->memory, vmid, from, (char *)run.word + (from - lowest), size, &ignored) < size) {
			run.after_gap = true;
			break;
		}
		run.address = from;
	}
	run.count = (pc - run.address) / 4;
	memmove(run.word, (char *)run.word + (run.address - lowest), run.count * 4);
	return run;
}

/* next[i] is where the instruction at word i ends, if decoding on from there lands exactly on the PC; else 0. */
static size_t *link_instructions(struct disassembler *disassembler, const struct preceding_words *run)
{
	size_t *next = memory_new(run->count + 1, sizeof(*next)), lowest = run->count;
	char text[INSTRUCTION_TEXT_MAX];

	next[run->count] = SIZE_MAX;
	for (size_t i = run->count; i-- > 0 && lowest - i <= INSTRUCTION_WORDS_MAX;) {
		size_t batch = i / BATCH_STARTS * BATCH_STARTS, left = run->count - i;

		if (left == 1 || i - batch == BATCH_STARTS - 1)
			disassembler_prepare(disassembler, run->word + batch, run->count - batch);

		/* An instruction that LLVM does not know counts too, or its tail would pass for the only reading. */
		size_t length = disassembler_decode(disassembler, run->word + i, left, text)
					?: disassembler_length(disassembler, run->word + i, left);

		if (length && length <= left && next[i + length]) {
			next[i] = i + length;
			lowest = i;
		}
	}
	return next;
}

/* One of any INSTRUCTION_WORDS_MAX consecutive words starts an instruction. So where the decodings from all of them
 * converge is a real instruction boundary. */
static size_t convergence_point(const size_t *next, size_t first, size_t count)
{
	size_t reach = first;

	for (size_t i = first; i < count; i++) {
		if (i >= first + INSTRUCTION_WORDS_MAX - 1 && i >= reach && next[i])
			return i;
		reach = MAX(reach, next[i]);
	}
	return count;
}

/* The earliest certain instruction boundary at most `bytes` before the PC. Sets *no_earlier if no code precedes it. */
static uint64_t find_boundary(const struct code_source *source, unsigned vmid, uint64_t pc, size_t bytes,
			      bool *no_earlier)
{
	struct preceding_words run = read_preceding_words(source, vmid, pc, bytes);
	size_t first = 0;

	*no_earlier = run.after_gap;
	if (source->disassembler) {
		size_t *next = link_instructions(source->disassembler, &run);

		while (!next[first])
			first++;
		*no_earlier |= first >= INSTRUCTION_WORDS_MAX;

		/* Data before a program may decode as code too, but the program is aligned. */
		size_t sure = convergence_point(next, first, run.count), aligned = first;

		while (aligned < sure && (run.address + aligned * 4) % PROGRAM_ALIGNMENT)
			aligned++;
		first = *no_earlier && next[aligned] ? aligned : sure;
		free(next);
	}
	free(run.word);
	return run.address + first * 4;
}

/* ---- decoding forward ---- */

struct cursor {
	const struct code_source *source;
	struct code_listing *listing;
	uint64_t address;
	uint64_t furthest_target; /* Of the branches so far: the program goes at least that far. */
	uint64_t prepared_from, prepared_end; /* The disassembler has these addresses' instructions ready. */
	bool ended; /* The last line, ignoring padding, ended a program. */
	struct error err;
};

/* Stays within the page, so as to fetch none that the listing does not need. */
static void prepare(struct cursor *at)
{
	uint32_t words[DISASSEMBLER_BATCH_WORDS];
	size_t bytes = MIN(sizeof(words), VM_PAGE_BYTES - at->address % VM_PAGE_BYTES);
	struct error ignored;

	if (at->address >= at->prepared_from && at->address < at->prepared_end)
		return;
	bytes = vm_read(&at->source->memory, at->listing->vmid, at->address, words, bytes, &ignored);
	disassembler_prepare(at->source->disassembler, words, bytes / 4);
	at->prepared_from = at->address;
	at->prepared_end = at->address + MIN(bytes, 4 * BATCH_STARTS);
}

/* Returns the line's length in words. `text` is empty if they are not decoded. */
static size_t decode(struct cursor *at, const uint32_t *words, size_t count, char text[INSTRUCTION_TEXT_MAX])
{
	struct disassembler *disassembler = at->source->disassembler;

	*text = '\0';
	if (!disassembler)
		return 1;
	prepare(at);

	size_t length = disassembler_decode(disassembler, words, count, text)
				?: disassembler_length(disassembler, words, count);

	return CLAMP(length, 1, count);
}

/* Adds the next line. False if memory ends. */
static bool step(struct cursor *at, struct opcode *opcode)
{
	const struct code_source *source = at->source;
	uint32_t words[INSTRUCTION_WORDS_MAX];
	char text[INSTRUCTION_TEXT_MAX];
	size_t count = vm_read(&source->memory, at->listing->vmid, at->address, words, sizeof(words), &at->err) / 4;

	if (!count)
		return false;

	size_t length = decode(at, words, count, text);

	*opcode = opcode_decode(source->gfx_major, words[0]);
	/* Without a disassembler, these may be another instruction's operand; then more code follows. */
	if (!source->disassembler && (opcode->kind == OPCODE_END || opcode->kind == OPCODE_PADDING) && count > 1 &&
	    (at->address + 4) % PROGRAM_ALIGNMENT) {
		enum opcode_kind after = opcode_decode(source->gfx_major, words[1]).kind;

		if (after != OPCODE_PADDING && after != OPCODE_NOP)
			opcode->kind = OPCODE_OTHER;
	}
	if (opcode->kind == OPCODE_BRANCH && opcode->branch_bytes > 0)
		at->furthest_target = MAX(at->furthest_target, at->address + (uint64_t)opcode->branch_bytes);
	if (opcode->kind == OPCODE_END || opcode->kind == OPCODE_PADDING)
		at->ended = at->furthest_target <= at->address;
	else if (opcode->kind != OPCODE_NOP)
		at->ended = false;
	code_listing_add(at->listing, at->address, words, length, *text ? text : NULL);
	at->address += length * 4;
	return true;
}

/* Lists up to the PC, and drops what belongs to earlier programs. */
static void list_before(struct cursor *at, uint64_t pc)
{
	struct code_listing *listing = at->listing;
	struct opcode opcode;
	size_t first = 0;

	while (at->address < pc && step(at, &opcode)) {
		bool padding = opcode.kind == OPCODE_PADDING && at->source->disassembler;

		if (at->ended && (padding || at->address % PROGRAM_ALIGNMENT == 0)) {
			first = listing->count;
			listing->has_start = true;
		}
	}
	drop_first_lines(listing, at->address == pc ? first : listing->count);
	at->address = pc;
	at->ended = false;
}

static void list_to_end(struct cursor *at, size_t lines_max)
{
	uint64_t limit = at->address + CODE_WHOLE_BYTES;
	struct opcode opcode;

	for (size_t lines = 0; !at->ended && lines < lines_max && at->address < limit && step(at, &opcode);)
		lines++;
	at->listing->has_end = at->ended;
}

static bool begin(struct cursor *at, unsigned vmid, uint64_t pc)
{
	uint32_t word;

	*at->listing = (struct code_listing){ .vmid = vmid, .pc = pc };
	at->address = pc;
	if (pc % 4 || pc != vm_address_in(true, pc))
		error_format(&at->err, -EINVAL, "%u@0x%" PRIx64 " cannot be an instruction's address", vmid, pc);
	else if (vm_read(&at->source->memory, vmid, pc, &word, sizeof(word), &at->err) == sizeof(word))
		return true;
	at->listing->problem = memory_strdup(at->err.text);
	return false;
}

void code_list_around(const struct code_source *source, unsigned vmid, uint64_t pc, bool whole,
		      struct code_listing *out)
{
	struct cursor at = { .source = source, .listing = out };

	if (!begin(&at, vmid, pc))
		return;
	for (size_t bytes = CODE_NEAR_BYTES;; bytes *= 4) {
		bool no_earlier;

		drop_first_lines(out, out->count);
		at.furthest_target = 0;
		at.address = find_boundary(source, vmid, pc, bytes, &no_earlier);
		out->has_start = no_earlier && at.address % PROGRAM_ALIGNMENT == 0;
		list_before(&at, pc);
		/* An earlier branch could show that this apparent start only follows an early exit. */
		if (!whole || no_earlier || bytes >= CODE_WHOLE_BYTES ||
		    (out->has_start && out->count * INSTRUCTION_WORDS_MAX * 4 * 2 < bytes && bytes > CODE_NEAR_BYTES))
			break;
	}
	if (!whole && out->count > CODE_CONTEXT_LINES) {
		drop_first_lines(out, out->count - CODE_CONTEXT_LINES);
		out->has_start = false;
	}
	list_to_end(&at, whole ? SIZE_MAX : CODE_CONTEXT_LINES + 1);
}

void code_list_from(const struct code_source *source, unsigned vmid, uint64_t start, size_t size,
		    struct code_listing *out)
{
	struct cursor at = { .source = source, .listing = out };
	struct opcode opcode;

	if (!begin(&at, vmid, start))
		return;
	out->has_start = true;
	if (!size) {
		list_to_end(&at, SIZE_MAX);
		return;
	}
	while (at.address - start < MIN(size, 2 * CODE_WHOLE_BYTES) && step(&at, &opcode))
		continue;
	out->has_end = at.address - start >= size;
}
