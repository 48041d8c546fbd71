#include "decode/profile/attribute.h"

/* The hottest are tried first, so only the coldest stay unknown. */
#define MISSES_MAX 2048
#define LINES_MAX (1 << 20)

static void name_spots(struct profile *profile, const struct code_source *sources, const struct code_objects *objects)
{
	size_t named = 0;

	if (!objects || !objects->count || !profile->spot_count)
		return;
	/* Two passes: one matched function gives the load address of its whole file. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0, misses = 0; i < profile->spot_count && misses < MISSES_MAX; i++) {
			const struct profile_spot *spot = &profile->spot[i];
			struct profile_space *space = &profile->space[spot->space];
			enum symbol_match match = code_objects_place(objects, &sources[spot->space].memory, space->vmid,
								     spot->pc, &space->shaders);

			named += match != SYMBOL_NONE;
			misses += match != SYMBOL_FOUND;
			if (match == SYMBOL_AMBIGUOUS && pass)
				wave_capture_note(&profile->about, SYMBOLS_AMBIGUOUS_NOTE);
		}
	}
	if (!named)
		wave_capture_note(&profile->about, SYMBOLS_MISSING_NOTE, profile->about.model.asic.chip->isa);
}

static void add_unlaunched(struct profile_space *space, uint64_t start, uint64_t size)
{
	struct shader blank = shader_blank(space->vmid, start, STAGE_UNKNOWN);
	struct shader *shader = shader_map_add(&space->shaders, &blank);

	if (shader && shader->size < (int64_t)size) {
		shader->size = (int64_t)size;
		shader->measured = shader->used = true;
	}
}

/* Returns how many lines it disassembled. */
static size_t infer_shader(struct profile_space *space, const struct code_source *source, uint64_t pc)
{
	struct code_listing listing;

	code_list_around(source, space->vmid, pc, true, &listing);

	size_t lines = listing.count;

	if (lines && listing.has_start && listing.has_end) {
		const struct code_line *last = &listing.line[lines - 1];

		add_unlaunched(space, listing.line->address,
			       last->address + 4 * last->word_count - listing.line->address);
	}
	code_listing_clear(&listing);
	return lines;
}

void profile_attribute(struct profile *profile, const struct code_source *sources, const struct code_objects *objects)
{
	size_t lines = 0;

	profile_sort_spots(profile);
	name_spots(profile, sources, objects);
	for (size_t i = 0; i < profile->spot_count; i++) {
		const struct profile_spot *spot = &profile->spot[i];
		struct profile_space *space = &profile->space[spot->space];
		struct shader_place place =
			shader_map_claim(&space->shaders, &sources[spot->space], space->vmid, spot->pc);

		if (!place.fit && place.symbol)
			add_unlaunched(space, place.symbol->start, place.symbol->size);
		else if (!place.fit && spot->word != UNKNOWN && lines < LINES_MAX)
			lines += infer_shader(space, &sources[spot->space], spot->pc);
	}
	for (size_t i = 0; i < profile->space_count; i++)
		shader_map_prune(&profile->space[i].shaders);
	profile_rank(profile);
}
