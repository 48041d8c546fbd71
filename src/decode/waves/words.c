#include "decode/waves/words.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

char *wave_words_count(char out[NUMBER_TEXT_MAX], size_t count)
{
	if (count < 1000)
		return text_format(out, NUMBER_TEXT_MAX, "%zu", count);
	return text_format(out, NUMBER_TEXT_MAX, "%zu,%03zu", count / 1000, count % 1000);
}

char *wave_words_hex(char out[NUMBER_TEXT_MAX], int64_t value)
{
	return value == UNKNOWN ? text_copy(out, NUMBER_TEXT_MAX, "?")
				: text_format(out, NUMBER_TEXT_MAX, "0x%" PRIx64, value);
}

char *wave_words_decimal(char out[NUMBER_TEXT_MAX], int64_t value)
{
	return value == UNKNOWN ? text_copy(out, NUMBER_TEXT_MAX, "?")
				: text_format(out, NUMBER_TEXT_MAX, "%" PRId64, value);
}

char *wave_words_exec(char out[NUMBER_TEXT_MAX], const struct wave_model *model, const struct wave *wave)
{
	uint64_t exec;

	if (!wave_exec(model, wave, &exec))
		return text_copy(out, NUMBER_TEXT_MAX, "?");
	return text_format(out, NUMBER_TEXT_MAX, "0x%0*" PRIx64, wave_lanes(model, wave) == 32 ? 8 : 16, exec);
}

char *wave_words_wait(char out[PHRASE_MAX], unsigned waits)
{
	char text[WAIT_TEXT_MAX];

	if (!waits || waits & WAIT_UNKNOWN)
		return text_copy(out, PHRASE_MAX, waits ? "" : "running");
	return text_format(out, PHRASE_MAX, "waiting for %s", wave_wait_text(text, waits));
}

char *wave_words_instruction(char out[PHRASE_MAX], const struct wave_group *group)
{
	if (group->line && !group->line->text)
		return text_format(out, PHRASE_MAX, "word 0x%08x", group->line->word[0]);
	return text_clean(out, INSTRUCTION_TEXT_MAX, wave_group_instruction(group) ?: "?");
}

char *wave_words_exceptions(char out[PHRASE_MAX], const struct wave_model *model, const struct wave *wave)
{
	const char *words[EXCEPTIONS_MAX];
	int64_t count = wave_exceptions(model, wave, words);

	text_copy(out, PHRASE_MAX, count == UNKNOWN ? "?" : count ? "" : "none");
	for (int64_t i = 0; i < count; i++)
		text_append(out, PHRASE_MAX, "%s%s", i ? ", " : "", words[i]);
	return out;
}

const char *wave_words_state(const struct wave_model *model, const struct wave *wave)
{
	if (wave->ended || wave_is_halted(model, wave))
		return wave->ended ? "ended" : "halted";
	return wave_field(model, wave, FIELD_HALT) == UNKNOWN ? "?" : "running";
}

char *wave_words_process(char out[PHRASE_MAX], const struct wave_process *process)
{
	if (!process)
		return text_copy(out, PHRASE_MAX, "");
	return text_format(out, PHRASE_MAX, "%s%spid %d", process->name, *process->name ? ", " : "", process->pid);
}

char *wave_words_origin(char out[PHRASE_MAX], const struct wave_origin *origin)
{
	const int64_t *group = origin->workgroup;

	*out = '\0';
	if (origin->packet == UNKNOWN)
		return out;
	text_append(out, PHRASE_MAX, "packet %" PRId64, origin->packet);
	if (group[0] != UNKNOWN)
		text_append(out, PHRASE_MAX, ", work-group (%" PRId64 ", %" PRId64 ", %" PRId64 ")", group[0], group[1],
			    group[2]);
	if (origin->wave_in_group != UNKNOWN)
		text_append(out, PHRASE_MAX, ", wave %" PRId64, origin->wave_in_group);
	return out;
}

/* Empty for a whole scan. */
static char *say_what_is_missing(char out[PHRASE_MAX], const struct wave_capture *capture)
{
	size_t slots = wave_shape_slots(&capture->shape, &capture->model);
	char read[NUMBER_TEXT_MAX], all[NUMBER_TEXT_MAX];

	if (capture->unread_slots)
		return text_format(out, PHRASE_MAX, "Scan cut short: only %s of %s slots were read. ",
				   wave_words_count(read, slots - MIN(slots, capture->unread_slots)),
				   wave_words_count(all, slots));
	if (capture->lost_waves)
		return text_format(out, PHRASE_MAX, "Capture cut short: only %s of %s waves are left. ",
				   wave_words_count(read, capture->wave_count),
				   wave_words_count(all, capture->wave_count + capture->lost_waves));
	return text_copy(out, PHRASE_MAX, "");
}

char *wave_words_headline(char out[PHRASE_MAX], const struct wave_capture *capture)
{
	const struct wave_group *group = capture->group;
	char count[NUMBER_TEXT_MAX], all[NUMBER_TEXT_MAX], place[PHRASE_MAX], wait[PHRASE_MAX];
	const char *found = *say_what_is_missing(out, capture) ? " found" : "";

	if (!capture->group_count)
		return text_append(out, PHRASE_MAX, "No waves%s.", found);
	wave_words_count(all, capture->wave_count);
	if (capture->wave_count > 1 && group->count == 1)
		return text_append(out, PHRASE_MAX, "%s waves%s, each at a different instruction.", all, found);
	if (capture->wave_count == 1)
		text_append(out, PHRASE_MAX, "The only wave%s is", found);
	else if (group->count == capture->wave_count)
		text_append(out, PHRASE_MAX, "%s %s waves%s are", *found ? "The" : "All", all, found);
	else
		text_append(out, PHRASE_MAX, "%s of %s waves%s are", wave_words_count(count, group->count), all, found);
	if (wave_group_instruction(group))
		wave_words_instruction(place, group);
	else
		wave_words_hex(place, group->pc);
	wave_words_wait(wait, group->waits);
	return text_append(out, PHRASE_MAX, " at %s%s%s.", place, *wait ? ", " : "", wait);
}
