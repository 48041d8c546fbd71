/* Shaders, with the draws and dispatches that started them, as text. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/shaders/words.h"
#include "decode/waves/words.h"
#include "output/waves/print.h"

#define ARGUMENTS_IN_A_ROW 8

static void print_register(FILE *out, const struct asic *asic, const struct shader_register *value, bool bits)
{
	struct asic_register reg;

	fprintf(out, "    %-24s %08x\n", value->name, value->value);
	if (!bits || !asic_find_register(asic, value->name, &reg))
		return;
	for (size_t i = 0; i < reg.field_count; i++) {
		struct asic_field field = asic_field_at(&reg, i);

		fprintf(out, "%s  %s=%u%s", i % 4 ? "" : "    ", field.name, asic_field_value(field, value->value),
			i % 4 == 3 || i + 1 == reg.field_count ? "\n" : "");
	}
}

static void print_kernel(FILE *out, const struct launch *launch)
{
	const int64_t *fact = launch->fact;
	char a[NUMBER_TEXT_MAX], b[NUMBER_TEXT_MAX], c[NUMBER_TEXT_MAX];

	fprintf(out, "    descriptor at %s; %s bytes of LDS, %s of scratch for each work-item\n",
		wave_words_hex(a, fact[LAUNCH_DESCRIPTOR]), wave_words_decimal(b, fact[LAUNCH_LDS_BYTES]),
		wave_words_decimal(c, fact[LAUNCH_SCRATCH_BYTES]));
	if (!fact[LAUNCH_ARGUMENTS]) {
		fputs("    no arguments\n", out);
		return;
	}
	fprintf(out, "    arguments at %s, %s bytes%s\n", wave_words_hex(a, fact[LAUNCH_ARGUMENTS]),
		wave_words_decimal(b, fact[LAUNCH_ARGUMENT_BYTES]), launch->argument_count ? ":" : ", unreadable");
	for (size_t i = 0; i < launch->argument_count; i++) {
		if (i % ARGUMENTS_IN_A_ROW == 0)
			fprintf(out, "      +0x%02zx", 4 * i);
		fprintf(out, " %08x%s", launch->argument[i],
			(i + 1) % ARGUMENTS_IN_A_ROW && i + 1 < launch->argument_count ? "" : "\n");
	}
}

void waves_print_launch(FILE *out, const struct asic *asic, const struct shader *shader, bool bits)
{
	const struct launch *launch = &shader->launch;
	char text[SHADER_PHRASE_MAX];

	if (*shader_words_launch(text, shader))
		fprintf(out, "    %s\n", text);
	if (shader->entry != UNKNOWN)
		fprintf(out, "    %sreached by a jump from the program at 0x%" PRIx64 ", where that packet starts\n",
			shader->entry_guessed ? "probably " : "", shader->entry);
	if (launch->exact)
		fputs("    (the waves' own registers name this packet)\n", out);
	if (launch->late)
		fputs("    (from a later job: the waves' own job finished before the ring was read)\n", out);
	if (launch->fact[LAUNCH_COUNT] > 1 && !launch->exact)
		fprintf(out, "    the first of %" PRId64 " there that start this shader\n", launch->fact[LAUNCH_COUNT]);
	if (*shader_words_extent(text, launch))
		fprintf(out, "    %s\n", text);
	if (launch->fact[LAUNCH_DESCRIPTOR] != UNKNOWN)
		print_kernel(out, launch);
	for (size_t i = 0; i < shader->reg_count; i++)
		print_register(out, asic, &shader->reg[i], bits);
}

void waves_print_place(FILE *out, const struct wave_capture *capture, const struct wave_group *group)
{
	struct shader_place place = shader_map_find(&capture->shaders, group->vmid, group->pc);
	char text[SHADER_PHRASE_MAX];

	if (*shader_words_place(text, place))
		fprintf(out, "  In: %s%s\n", text,
			place.fit == FIT_OUTSIDE ? "; this code is of uncertain alignment" : "");
}

struct tally {
	size_t index, waves, outside;
};

static int most_first(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return (a->waves < b->waves) - (a->waves > b->waves) ?: (a->index > b->index) - (a->index < b->index);
}

void waves_print_shaders(FILE *out, const struct wave_capture *capture, bool bits)
{
	const struct shader_map *map = &capture->shaders;
	char count[NUMBER_TEXT_MAX], text[SHADER_PHRASE_MAX];
	size_t lost = 0;

	if (!map->count)
		return;

	struct tally *tally = memory_new(map->count, sizeof(*tally));

	for (size_t i = 0; i < map->count; i++)
		tally[i].index = i;
	for (size_t i = 0; i < capture->group_count; i++) {
		const struct wave_group *group = &capture->group[i];
		struct shader_place place = shader_map_find(map, group->vmid, group->pc);

		*(place.shader ? &tally[place.index].waves : &lost) += group->count;
		if (place.fit == FIT_OUTSIDE)
			tally[place.index].outside += group->count;
	}
	qsort(tally, map->count, sizeof(*tally), most_first);
	fputs("\nShaders\n", out);
	for (size_t i = 0; i < map->count; i++) {
		const struct shader *shader = map->shader[tally[i].index];

		fprintf(out, "  %s wave%s: %s\n", wave_words_count(count, tally[i].waves),
			tally[i].waves == 1 ? "" : "s", shader_words_title(text, map, shader));
		if (tally[i].outside)
			fprintf(out, "    %s of them outside it, as in a function that it calls\n",
				wave_words_count(count, tally[i].outside));
		waves_print_launch(out, &capture->model.asic, shader, bits);
	}
	if (lost)
		fprintf(out, "  %s wave%s: no draw or dispatch was found\n", wave_words_count(count, lost),
			lost == 1 ? "" : "s");
	free(tally);
}

void waves_print_queues(FILE *out, const struct user_queues *queues)
{
	char vmid[NUMBER_TEXT_MAX], read[NUMBER_TEXT_MAX], write[NUMBER_TEXT_MAX], pending[NUMBER_TEXT_MAX],
		name[QUEUE_NAME_MAX];

	if (queues->count)
		fprintf(out, "\nUser queues\n  %-11s  %4s  %8s  %8s  %-12s  %s\n", "TYPE", "VMID", "READ", "WRITE",
			"UNFINISHED", "QUEUE");
	for (size_t i = 0; i < queues->count; i++) {
		const struct user_queue *queue = &queues->queue[i];
		int64_t count = user_queue_pending(queue);

		wave_words_decimal(pending, count);
		if (count > 0)
			text_append(pending, sizeof(pending), " %s%s", queue->aql ? "packet" : "word",
				    count == 1 ? "" : "s");
		fprintf(out, "  %s %-7s  %4s  %8s  %8s  %-12s  %s\n", queue_driver_names[queue->driver],
			queue_engine_names[queue->engine], wave_words_decimal(vmid, queue->vmid),
			wave_words_decimal(read, queue->read_index), wave_words_decimal(write, queue->write_index),
			pending, user_queue_name(name, queue));
	}
}
