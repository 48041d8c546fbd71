#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "decode/profile/profile.h"
#include "decode/waves/words.h"

char *profile_words_headline(char out[SHADER_PHRASE_MAX], const struct profile *profile)
{
	char place[SHADER_PHRASE_MAX], wait[PHRASE_MAX], pc[NUMBER_TEXT_MAX];
	const struct profile_spot *spot = profile->spot;
	double part;

	if (!profile->spot_count)
		return text_copy(out, SHADER_PHRASE_MAX, "No waves were found.");
	wave_words_wait(wait, profile_main_wait(&spot->count, &part));
	return text_format(out, SHADER_PHRASE_MAX, "Waves spend %.*f%% of their time at %s%s%s%s.",
			   profile_share(profile, &spot->count).pct < 10, profile_share(profile, &spot->count).pct,
			   spot->instruction ? profile_words_instruction(place, spot)
					     : wave_words_hex(pc, (int64_t)spot->pc),
			   *wait ? ", " : "", *wait && part < 90 ? "most often " : "", wait);
}

char *profile_words_effort(char out[SHADER_PHRASE_MAX], const struct profile *profile)
{
	char duration[NUMBER_TEXT_MAX], mean[NUMBER_TEXT_MAX];

	text_format(out, SHADER_PHRASE_MAX, "%zu samples from %zu reads in %s", profile->all.samples, profile->reads,
		    number_format_duration(duration, profile->duration_ns));
	number_format(mean, profile_mean_waves(profile), profile_mean_waves(profile) < 10);
	if (profile->all.samples)
		text_append(out, SHADER_PHRASE_MAX, "; %s waves on average", mean);
	if (profile->halts)
		text_append(out, SHADER_PHRASE_MAX, "; halted %zu time%s, for %s in all", profile->halts,
			    profile->halts == 1 ? "" : "s", number_format_duration(duration, profile->about.halt_ns));
	return out;
}

char *profile_words_share(char out[NUMBER_TEXT_MAX], struct share share)
{
	/* An error is rounded up, so that none reads as 0. */
	return isnan(share.error_pct)
		       ? text_format(out, NUMBER_TEXT_MAX, "%5.1f%% %4s", share.pct, "?")
		       : text_format(out, NUMBER_TEXT_MAX, "%5.1f%% %4.1f", share.pct, ceil(10 * share.error_pct) / 10);
}

char *profile_words_wait(char out[SHADER_PHRASE_MAX], const struct profile_count *count)
{
	char text[WAIT_TEXT_MAX];
	double part;

	text_copy(out, SHADER_PHRASE_MAX, wave_wait_label(text, profile_main_wait(count, &part)));
	return part < 99.5 ? text_append(out, SHADER_PHRASE_MAX, " (%.0f%%)", part) : out;
}

char *profile_words_instruction(char out[SHADER_PHRASE_MAX], const struct profile_spot *spot)
{
	if (!spot->instruction && spot->word != UNKNOWN)
		return text_format(out, SHADER_PHRASE_MAX, "word 0x%08" PRIx64, spot->word);
	return text_clean(out, SHADER_PHRASE_MAX, spot->instruction ?: "?");
}

char *profile_words_shader(char out[SHADER_PHRASE_MAX], const struct profile *profile,
			   const struct profile_shader *shader)
{
	const struct profile_space *space = &profile->space[shader->space];
	char process[PHRASE_MAX];

	if (shader->shader)
		shader_words_title(out, &space->shaders, shader->shader);
	else
		text_format(out, SHADER_PHRASE_MAX, "code of VMID %u in no known shader", space->vmid);
	return space->process.pid
		       ? text_append(out, SHADER_PHRASE_MAX, " (%s)", wave_words_process(process, &space->process))
		       : out;
}

char *profile_words_offset(char out[NUMBER_TEXT_MAX], const struct profile_spot *spot)
{
	text_format(out, NUMBER_TEXT_MAX, "#%zu", spot->shader + 1);
	return spot->place.shader
		       ? text_append(out, NUMBER_TEXT_MAX, "+0x%" PRIx64, spot->pc - spot->place.shader->start)
		       : out;
}
