/* Finding the function that a PC is in by the code around it. */
#include <string.h>

#include "base/memory.h"
#include "decode/shaders/code_object.h"

#define WINDOW_BYTES 4096 /* What is compared on each side of the PC. */
#define MATCH_BYTES_MIN 16 /* The minimum matching bytes, unless the whole function is shorter. */
#define ALIGNMENT 256 /* Of every load address, since kernels need it. */
#define MATCHES_MAX 4096

struct window {
	uint64_t pc;
	size_t before, after;
	uint8_t bytes[2 * WINDOW_BYTES]; /* The PC is in the middle. */
};

static void read_window(const struct vm_reader *memory, unsigned vmid, uint64_t pc, struct window *window)
{
	struct error ignored;

	window->pc = pc;
	window->before = 0;
	window->after = vm_read(memory, vmid, pc, window->bytes + WINDOW_BYTES, WINDOW_BYTES, &ignored);
	for (size_t step = WINDOW_BYTES; window->after && step >= 4; step /= 2) {
		size_t reach = window->before + step;

		if (reach <= MIN(pc, WINDOW_BYTES) &&
		    vm_read(memory, vmid, pc - reach, window->bytes + WINDOW_BYTES - reach, step, &ignored) == step)
			window->before = reach;
	}
}

/* Whether the PC could be `offset` bytes into the function. */
static bool matches_at(const struct window *window, const struct code_function *function, uint64_t offset)
{
	size_t before = MIN(window->before, offset), after = MIN(window->after, function->size - offset);

	return before + after >= MIN(function->size, MATCH_BYTES_MIN) &&
	       !memcmp(window->bytes + WINDOW_BYTES, function->bytes + offset, after) &&
	       !memcmp(window->bytes + WINDOW_BYTES - before, function->bytes + offset - before, before);
}

/* Whether another function of the same file has been found where this load address would put it. */
static bool has_neighbour(const struct code_objects *objects, const struct code_function *function, uint64_t load,
			  unsigned vmid, const struct shader_map *map)
{
	const struct code_function *other = function, *end = objects->function + objects->count;

	while (other > objects->function && other[-1].object == function->object)
		other--;
	for (; map->symbol_count && other < end && other->object == function->object; other++) {
		const struct code_symbol *symbol = shader_map_symbol(map, vmid, load + other->address);

		if (symbol && symbol->start == load + other->address && symbol->size == other->size &&
		    !strncmp(symbol->name, other->name, SYMBOL_NAME_MAX - 4))
			return true;
	}
	return false;
}

struct match {
	const struct code_function *function;
	uint64_t start;
};

/* Templates give many functions the same code. Break ties by a start that a packet names, a page-aligned load address
 * (as ROCm's are), or the load address of the file's other functions. */
static int plausibility(const struct code_objects *objects, struct match match, unsigned vmid,
			const struct shader_map *map, bool ask_neighbours)
{
	const struct shader *shader = shader_map_find(map, vmid, (int64_t)match.start).shader;
	uint64_t load = match.start - match.function->address;

	return 4 * (shader && shader->start == match.start) +
	       2 * (ask_neighbours && has_neighbour(objects, match.function, load, vmid, map)) +
	       (load % VM_PAGE_BYTES == 0);
}

/* Aliases are the same bytes of the file, and a file for several chips may have the same function for each. */
static bool same_function(struct match a, struct match b)
{
	return a.start == b.start && (a.function->bytes == b.function->bytes ||
				      !strncmp(a.function->name, b.function->name, SYMBOL_NAME_MAX));
}

static size_t find_matches(const struct code_objects *objects, const struct window *window, struct match *matches)
{
	size_t count = 0;

	for (size_t i = 0; window->after && i < objects->count; i++) {
		const struct code_function *function = &objects->function[i];

		for (uint64_t offset = (window->pc - function->address) % ALIGNMENT;
		     offset < function->size && offset <= window->pc && count < MATCHES_MAX; offset += ALIGNMENT)
			if (function->bytes[offset] == window->bytes[WINDOW_BYTES] &&
			    matches_at(window, function, offset))
				matches[count++] = (struct match){ function, window->pc - offset };
	}
	return count;
}

enum symbol_match code_objects_place(const struct code_objects *objects, const struct vm_reader *memory, unsigned vmid,
				     uint64_t pc, struct shader_map *map)
{
	struct match matches[MATCHES_MAX], best = { 0 };
	struct window window;
	bool tied = false;
	int best_score = 0;

	if (!objects || !objects->count)
		return SYMBOL_NONE;
	if (shader_map_symbol(map, vmid, pc))
		return SYMBOL_FOUND;
	read_window(memory, vmid, pc, &window);

	size_t count = find_matches(objects, &window, matches);

	for (size_t i = 0; i < count; i++) {
		int score = plausibility(objects, matches[i], vmid, map, count > 1 && count <= 64);

		if (!best.function || score > best_score) {
			best = matches[i];
			best_score = score;
			tied = false;
		} else if (score == best_score) {
			tied |= !same_function(best, matches[i]);
		}
	}
	if (!best.function)
		return SYMBOL_NONE;
	if (tied || count == MATCHES_MAX)
		return SYMBOL_AMBIGUOUS;
	shader_map_add_symbol(map, vmid, best.start, best.function->size, best.function->name);
	return SYMBOL_FOUND;
}
