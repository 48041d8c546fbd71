#include "decode/shaders/words.h"

#include <inttypes.h>

#include "base/text.h"
#include "decode/waves/words.h"

#define APPEND(out, ...) text_append(out, SHADER_PHRASE_MAX, __VA_ARGS__)

static char *append_kind(char *out, const struct shader *shader)
{
	return APPEND(out, "%s%sshader", shader_stage_names[shader->stage] ?: "", shader->stage ? " " : "");
}

char *shader_words_title(char out[SHADER_PHRASE_MAX], const struct shader_map *map, const struct shader *shader)
{
	const struct code_symbol *symbol = shader_map_symbol(map, shader->vmid, shader->start);

	*out = '\0';
	append_kind(out, shader);
	if (symbol)
		APPEND(out, " %s", symbol->name);
	APPEND(out, " at %u@0x%" PRIx64, shader->vmid, shader->start);
	return shader->size == UNKNOWN ? APPEND(out, ", of unknown size")
				       : APPEND(out, ", %" PRId64 " bytes", shader->size);
}

static void append_queue(char *out, const struct launch *launch)
{
	char index[NUMBER_TEXT_MAX], queue[NUMBER_TEXT_MAX];

	if (launch->fact[LAUNCH_INDEX] == UNKNOWN)
		APPEND(out, ", in");
	else
		APPEND(out, ", packet %s %s", wave_words_decimal(index, launch->fact[LAUNCH_INDEX]),
		       launch->exact		    ? "of"
		       : launch->job == JOB_RUNNING ? "at the head of"
		       : launch->job == JOB_QUEUED  ? "waiting in"
						    : "already taken from");
	APPEND(out, " queue %s of %s%spid %" PRId64, wave_words_decimal(queue, launch->fact[LAUNCH_QUEUE]),
	       launch->source, *launch->source ? ", " : "", launch->fact[LAUNCH_PID]);
}

char *shader_words_launch(char out[SHADER_PHRASE_MAX], const struct shader *shader)
{
	const struct launch *launch = &shader->launch;

	if (!*text_copy(out, SHADER_PHRASE_MAX, launch->packet))
		return out;
	if (launch->fact[LAUNCH_ADDRESS] != UNKNOWN)
		APPEND(out, " at %u@0x%" PRIx64, shader->vmid, launch->fact[LAUNCH_ADDRESS]);
	if (launch->fact[LAUNCH_PID] != UNKNOWN)
		append_queue(out, launch);
	else if (launch->fact[LAUNCH_FENCE] != UNKNOWN)
		APPEND(out, ", in the %s job %" PRId64 " of %s", job_state_name(launch->job),
		       launch->fact[LAUNCH_FENCE], launch->source);
	else
		APPEND(out, ", in %s", launch->source);
	return out;
}

static void append_extent(char *out, const char *label, const int64_t extent[3])
{
	char number[NUMBER_TEXT_MAX];

	for (size_t i = 0; i < 3; i++)
		APPEND(out, "%s%s", i ? " x " : label, wave_words_decimal(number, extent[i]));
}

char *shader_words_extent(char out[SHADER_PHRASE_MAX], const struct launch *launch)
{
	int64_t vertices = launch->fact[LAUNCH_VERTICES], instances = launch->fact[LAUNCH_INSTANCES];

	*out = '\0';
	if (vertices != UNKNOWN)
		APPEND(out, "%" PRId64 " %s", vertices, vertices == 1 ? "vertex" : "vertices");
	if (vertices != UNKNOWN && instances != UNKNOWN)
		APPEND(out, ", %" PRId64 " instance%s", instances, instances == 1 ? "" : "s");
	if (launch->grid[0] != UNKNOWN)
		append_extent(out, "grid ", launch->grid);
	if (launch->grid[0] == UNKNOWN && launch->groups[0] != UNKNOWN) {
		append_extent(out, "", launch->groups);
		APPEND(out, " work-groups");
	} else if (launch->workgroup[0] != UNKNOWN) {
		append_extent(out, *out ? " in work-groups of " : "work-groups of ", launch->workgroup);
	}
	return out;
}

char *shader_words_place(char out[SHADER_PHRASE_MAX], struct shader_place place)
{
	*out = '\0';
	if (place.symbol)
		APPEND(out, "%s+0x%" PRIx64, place.symbol->name, place.pc - place.symbol->start);
	if (!place.shader || (place.symbol && place.fit != FIT_OUTSIDE))
		return out;
	if (place.fit != FIT_INSIDE)
		APPEND(out, "%s%s ", *out ? ", " : "", place.fit == FIT_OUTSIDE ? "outside" : "probably");
	APPEND(append_kind(out, place.shader), " 0x%" PRIx64, place.shader->start);
	return place.fit == FIT_OUTSIDE ? out : APPEND(out, "+0x%" PRIx64, place.pc - place.shader->start);
}
