/* A profile for other programs: JSON, and folded stacks. */
#include <inttypes.h>
#include <math.h>

#include "decode/profile/profile.h"
#include "decode/shaders/map_json.h"
#include "decode/waves/capture_json.h"

static struct json_object *new_count(size_t count)
{
	return json_object_new_int64((int64_t)count);
}

static struct json_object *new_rounded(double value)
{
	return json_new_number(round(value * 1e4) / 1e4);
}

static void set_share(struct json_object *object, const struct profile *profile, const struct hits *hits)
{
	struct share share = hits_share(hits, &profile->all);

	json_set(object, "pct", new_rounded(share.pct));
	json_set(object, "error_pct", new_rounded(share.error_pct));
	json_set(object, "samples", new_count(hits->samples));
}

static void set_count(struct json_object *object, const struct profile *profile, const struct profile_count *count)
{
	double part;

	set_share(object, profile, &count->hits);
	json_set(object, "waiting_for", wave_wait_to_json(profile_main_wait(count, &part)));

	struct json_object *list = json_set(object, "waits", json_object_new_array_ext(1));

	for (unsigned waits = 0; waits < WAIT_SETS; waits++) {
		if (count->wait_weight[waits] > 0) {
			struct json_object *item = json_push(list, json_object_new_object());

			json_set(item, "waiting_for", wave_wait_to_json(waits));
			json_set(item, "pct", new_rounded(100 * count->wait_weight[waits] / profile->all.weight));
		}
	}
}

static void set_owner(struct json_object *object, const struct profile_space *space)
{
	json_set(object, "vmid", new_count(space->vmid));
	wave_process_to_json(object, space->process.pid ? &space->process : NULL);
}

static void set_header(struct json_object *document, const struct profile *profile)
{
	const struct wave_capture *about = &profile->about;

	json_set(document, "kind", json_new_text("profile"));
	json_set(document, "gpu", json_new_text(about->gpu));
	json_set(document, "name", json_new_text(about->name));
	json_set(document, "gfx", json_new_text(about->model.asic.chip->isa));
	json_set(document, "simulated", json_object_new_boolean(about->simulated));
	json_set(document, "time", json_new_text(about->time));
	json_set(document, "duration_s", new_rounded(seconds_of(profile->duration_ns)));
	json_set(document, "reads", new_count(profile->reads));
	json_set(document, "samples", new_count(profile->all.samples));
	json_set(document, "mean_waves", new_rounded(profile_mean_waves(profile)));
	json_set(document, "halts", new_count(profile->halts));
	json_set(document, "halt_s", json_new_number(seconds_of(about->halt_ns)));

	json_set(document, "notes", json_new_notes(&about->notes));
}

struct json_object *profile_to_json(const struct profile *profile)
{
	struct json_object *document = json_new_document(), *list, *item;
	unsigned waits[WAIT_SETS];

	set_header(document, profile);
	list = json_set(document, "waits", json_object_new_array());
	for (size_t i = 0, count = profile_waits(profile, waits); i < count; i++) {
		item = json_push(list, json_object_new_object());
		json_set(item, "waiting_for", wave_wait_to_json(waits[i]));
		set_share(item, profile, &profile->wait[waits[i]]);
	}
	list = json_set(document, "shaders", json_object_new_array());
	for (size_t i = 0; i < profile->shader_count; i++) {
		const struct profile_shader *row = &profile->shader[i];

		item = json_push(list, json_object_new_object());
		set_owner(item, &profile->space[row->space]);
		json_set(item, "start", NULL);
		if (row->shader)
			shader_to_json(item, &profile->space[row->space].shaders, row->shader);
		set_count(item, profile, &row->count);
	}
	list = json_set(document, "instructions", json_object_new_array());
	for (size_t i = 0; i < profile->spot_count; i++) {
		const struct profile_spot *spot = &profile->spot[i];

		item = json_push(list, json_object_new_object());
		set_owner(item, &profile->space[spot->space]);
		json_set(item, "pc", json_new_hex(spot->pc));
		json_set(item, "instruction", json_new_text(spot->instruction));
		json_set(item, "word", json_given_hex(spot->word));
		set_count(item, profile, &spot->count);
		shader_place_to_json(item, spot->place);
		json_set(item, "shader", new_count(spot->shader)); /* Code in no known shader has a row too. */
	}
	return document;
}

static void print_frame(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc(*text == ';' ? ',' : *text, out);
	fputc(';', out);
}

static void print_stack(FILE *out, const struct profile *profile, const struct profile_spot *spot)
{
	const struct shader *shader = spot->place.shader;
	char text[SHADER_PHRASE_MAX];

	fprintf(out, "%sVMID %u;", profile->about.simulated ? "SIMULATED;" : "", profile->space[spot->space].vmid);
	if (shader)
		fprintf(out, "%s%sshader 0x%" PRIx64 ";", shader_stage_names[shader->stage] ?: "",
			shader->stage ? " " : "", shader->start);
	else
		print_frame(out, "unknown shader");
	if (spot->place.symbol)
		print_frame(out, spot->place.symbol->name);
	/* Flame graphs sort by name, so offsets of one width put the instructions in their order. */
	fprintf(out, "%s0x%05" PRIx64 " ", shader ? "+" : "", spot->pc - (shader ? shader->start : 0));
	print_frame(out, profile_words_instruction(text, spot));
}

/* Samples differ in weight, so the counts are shares of their number, rounded so as to add up to it. */
void profile_print_folded(FILE *out, const struct profile *profile)
{
	char text[WAIT_TEXT_MAX];
	long long printed = 0;
	double sum = 0;

	for (size_t i = 0; i < profile->spot_count; i++) {
		for (unsigned waits = 0; waits < WAIT_SETS; waits++) {
			sum += profile->spot[i].count.wait_weight[waits];

			long long count = llround(sum / profile->all.weight * (double)profile->all.samples) - printed;

			if (count <= 0)
				continue;
			print_stack(out, profile, &profile->spot[i]);
			fprintf(out, "%s %lld\n", waits ? wave_wait_text(text, waits) ?: "unknown wait" : "not waiting",
				count);
			printed += count;
		}
	}
}
