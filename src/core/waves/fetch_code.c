/* The code at each group's PC. */

#include "base/memory.h"
#include "core/waves/inspect.h"

struct fetcher {
	struct wave_capture *capture;
	struct gpu_memory *memory;
	bool whole;
	struct disassembler *disassembler[2]; /* For 32 lanes and for 64. */
	bool tried[2];
	size_t lines;
	struct vm_hub hub; /* The current group's hub. */
	/* Per VMID: whether pages were fetched since its owner was last checked, and whether the owner changed. */
	bool unchecked[SHAPE_XCCS_MAX][VMID_COUNT], reassigned[VMID_COUNT];
};

static bool lacks_code(const struct wave_group *group)
{
	return !group->code && group->vmid != UNKNOWN && group->pc != UNKNOWN;
}

static size_t read_code(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	struct fetcher *fetcher = context;
	size_t before = gpu_memory_pages_fetched(fetcher->memory);

	gpu_memory_choose_hub(fetcher->memory, fetcher->hub);

	size_t got = gpu_memory_read(fetcher->memory, vmid, address, buffer, size, err);

	fetcher->unchecked[fetcher->hub.copy][vmid] |= gpu_memory_pages_fetched(fetcher->memory) != before;
	return got;
}

static void check_owners(struct fetcher *fetcher)
{
	for (unsigned xcc = 0; xcc < SHAPE_XCCS_MAX; xcc++) {
		gpu_memory_choose_hub(fetcher->memory, (struct vm_hub){ .copy = xcc });
		for (unsigned vmid = 0; vmid < VMID_COUNT; vmid++) {
			if (fetcher->unchecked[xcc][vmid] && !gpu_memory_same_owner(fetcher->memory, vmid))
				fetcher->reassigned[vmid] = true;
			fetcher->unchecked[xcc][vmid] = false;
		}
	}
	gpu_memory_choose_hub(fetcher->memory, (struct vm_hub){ 0 });
}

/* Loading LLVM takes long enough for a job to end and its memory to be reused, so the pages are fetched first. */
static void prefetch(struct fetcher *fetcher, const struct wave_group *group)
{
	uint64_t pc = (uint64_t)group->pc, places[] = { pc, pc - MIN(pc, CODE_NEAR_BYTES), pc + CODE_NEAR_BYTES };
	struct error ignored;
	uint32_t word;

	fetcher->hub = wave_hub(group->wave);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!read_code(fetcher, (unsigned)group->vmid, places[i], &word, sizeof(word), &ignored) && i == 0)
			return;
}

static struct disassembler *disassembler_for(struct fetcher *fetcher, const struct wave *wave)
{
	const struct wave_model *model = &fetcher->capture->model;
	bool wide = wave_lanes(model, wave) == 64;
	struct error err;

	if (!fetcher->tried[wide] && disassembler_open(model->asic.chip->isa, wide, &fetcher->disassembler[wide], &err))
		wave_capture_note(fetcher->capture, "code is shown as hex words: %s", err.text);
	fetcher->tried[wide] = true;
	return fetcher->disassembler[wide];
}

static void list_code(struct fetcher *fetcher, const struct wave_group *group)
{
	struct wave_capture *capture = fetcher->capture;
	bool whole = fetcher->whole && fetcher->lines < CAPTURE_LINES_MAX / 4;
	struct code_listing listing;

	if (fetcher->whole && wave_capture_find_code(capture, group->vmid, group->pc))
		return;
	if (whole != fetcher->whole)
		wave_capture_note(
			capture,
			"the shaders are too long to show all in full: the last have only the lines around the PC");

	struct code_source source = { { read_code, fetcher },
				      disassembler_for(fetcher, group->wave),
				      capture->model.asic.chip->gfx_major };

	fetcher->hub = wave_hub(group->wave);
	code_list_around(&source, (unsigned)group->vmid, (uint64_t)group->pc, whole, &listing);
	fetcher->lines += listing.count;
	wave_capture_add_listing(capture, &listing);
}

static void discard_code(struct code_listing *listing)
{
	struct code_listing empty = { .vmid = listing->vmid, .pc = listing->pc };

	code_listing_clear(listing);
	*listing = empty;
	listing->problem =
		memory_printf("VMID %u was reassigned to another process before its code was read", empty.vmid);
}

void wave_fetch_code(struct wave_capture *capture, struct gpu_memory *memory, bool whole_shaders)
{
	struct fetcher fetcher = { .capture = capture, .memory = memory, .whole = whole_shaders };
	size_t first_new = capture->listing_count;

	for (size_t i = 0; i < capture->group_count; i++)
		if (lacks_code(&capture->group[i]))
			prefetch(&fetcher, &capture->group[i]);
	check_owners(&fetcher);
	for (size_t i = 0; i < capture->group_count; i++)
		if (lacks_code(&capture->group[i]))
			list_code(&fetcher, &capture->group[i]);
	check_owners(&fetcher);
	for (size_t i = first_new; i < capture->listing_count; i++)
		if (fetcher.reassigned[capture->listing[i].vmid])
			discard_code(&capture->listing[i]);
	disassembler_close(fetcher.disassembler[0]);
	disassembler_close(fetcher.disassembler[1]);
	wave_capture_group(capture);
}
