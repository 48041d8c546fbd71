/* What is at an address, as words or as code. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "output/memory/memory.h"
#include "output/waves/print.h"

#define WORDS_A_LINE 4

void words_print(FILE *out, uint64_t address, const uint32_t *words, size_t count)
{
	bool folded = false;

	for (size_t at = 0; at < count; at += WORDS_A_LINE) {
		const uint32_t *line = words + at;
		/* The last line is always shown, since it says where the words end. */
		bool repeats = at && at + WORDS_A_LINE < count &&
			       !memcmp(line, line - WORDS_A_LINE, WORDS_A_LINE * sizeof(*line));

		if (repeats && !folded)
			fputs("*\n", out);
		folded = repeats;
		if (repeats)
			continue;
		fprintf(out, "0x%" PRIx64 " ", address + 4 * at);
		for (size_t i = 0; i < MIN(WORDS_A_LINE, count - at); i++)
			fprintf(out, " %08x", line[i]);
		fputc('\n', out);
	}
}

void words_add_json(struct json_object *document, const uint32_t *words, size_t count)
{
	struct json_object *array = json_set(document, "words", json_object_new_array());

	for (size_t i = 0; i < count; i++)
		json_push(array, json_new_hex(words[i]));
}

void code_print(FILE *out, const struct code_listing *code)
{
	for (size_t i = 0; i < code->count; i++)
		waves_print_line(out, &code->line[i], "", 0);
}

void code_add_json(struct json_object *document, const struct code_listing *code)
{
	struct json_object *array = json_set(document, "instructions", json_object_new_array());

	for (const struct code_line *line = code->line; line < code->line + code->count; line++) {
		struct json_object *item = json_push(array, json_object_new_object());

		json_set(item, "address", json_new_hex(line->address));
		json_set(item, "instruction", json_new_text(line->text));
		words_add_json(item, line->word, line->word_count);
	}
}
