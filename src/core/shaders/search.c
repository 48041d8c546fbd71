#include "core/shaders/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "core/queues/drm_clients.h"
#include "core/queues/kfd.h"
#include "core/shaders/ring_shaders.h"
#include "core/shaders/vmid_owner.h"

#define DISPATCHES_MAX 64 /* That one queue's waves are followed to. */

struct lookup {
	const struct gpu *gpu;
	const struct shader_search *search;
	const struct wave_request *request;
	struct fence_list fences;
	struct user_queues queues;
	int64_t *head; /* For each queue, as from aql_add_queue(). */
	struct launch_survey survey;
	struct gpu_memory *memory;
	struct vm_hub hub[VMID_COUNT]; /* Where each VMID's waves are. */
	struct vmid_owner owner[SHAPE_XCCS_MAX][VMID_COUNT];
	uint32_t owners_read[SHAPE_XCCS_MAX]; /* A bit for each VMID. */
	bool has_waves[VMID_COUNT], reassigned[VMID_COUNT];
};

static size_t read_memory(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	struct lookup *lookup = context;

	gpu_memory_choose_hub(lookup->memory, lookup->hub[vmid]);

	size_t got = gpu_memory_read(lookup->memory, vmid, address, buffer, size, err);

	gpu_memory_choose_hub(lookup->memory, (struct vm_hub){ 0 });
	return got;
}

static void note_vmids(struct lookup *lookup, struct wave_probe *probe, const struct wave_capture *capture)
{
	for (size_t i = 0; i < capture->wave_count; i++) {
		const struct wave *wave = &capture->wave[i];

		if (wave->vmid != UNKNOWN && !lookup->has_waves[wave->vmid]) {
			lookup->has_waves[wave->vmid] = true;
			lookup->hub[wave->vmid] = wave_hub(wave);
		}
		if (wave->vmid == UNKNOWN || lookup->owners_read[wave->slot.xcc] >> wave->vmid & 1)
			continue;
		lookup->owners_read[wave->slot.xcc] |= 1u << wave->vmid;
		gpu_memory_choose_hub(lookup->memory, wave_hub(wave));
		lookup->owner[wave->slot.xcc][wave->vmid] =
			vmid_owner_read(lookup->gpu, probe->registers, lookup->memory, (unsigned)wave->vmid);
	}
	gpu_memory_choose_hub(lookup->memory, (struct vm_hub){ 0 });
}

/* The processes of neighbouring XCCs are mostly the same, and naming one may take a walk through /proc. */
static void name_processes(const struct lookup *lookup, struct wave_capture *capture)
{
	for (size_t xcc = 0; xcc < SHAPE_XCCS_MAX; xcc++) {
		for (size_t vmid = 0; vmid < VMID_COUNT; vmid++) {
			struct vmid_owner owner = lookup->owner[xcc][vmid];

			if (xcc && same_page_tables(owner.root, lookup->owner[xcc - 1][vmid].root))
				capture->process[xcc][vmid] = capture->process[xcc - 1][vmid];
			else
				capture->process[xcc][vmid] = vmid_owner_name(lookup->gpu, owner, &lookup->queues);
		}
	}
}

/* Another process's packets may name the same addresses. */
static void check_owners(struct lookup *lookup)
{
	for (unsigned vmid = 0; vmid < VMID_COUNT; vmid++) {
		gpu_memory_choose_hub(lookup->memory, lookup->hub[vmid]);
		lookup->reassigned[vmid] = lookup->has_waves[vmid] &&
					   !gpu_memory_note_owner(lookup->memory, vmid, NULL) &&
					   !gpu_memory_same_owner(lookup->memory, vmid);
	}
	gpu_memory_choose_hub(lookup->memory, (struct vm_hub){ 0 });
}

static void read_queues(struct lookup *lookup, struct wave_probe *probe, struct wave_capture *capture)
{
	bool asked = lookup->search->scope == SCOPE_QUEUES;
	struct user_queues *shown = &capture->queues;
	char name[QUEUE_NAME_MAX];
	struct error err;

	if (user_queues_locate(lookup->gpu, probe->registers, lookup->owners_read[0], &lookup->queues, &err))
		wave_capture_note(capture, "%s", err.text);
	for (size_t i = 0; i < lookup->queues.count; i++) {
		struct user_queue *queue = &lookup->queues.queue[i];
		bool has_descriptor = queue->driver == QUEUE_KGD || queue->engine == QUEUE_COMPUTE;

		if (!asked && (queue->vmid == UNKNOWN || !lookup->has_waves[queue->vmid]))
			continue;
		user_queue_name(name, queue);
		if (has_descriptor &&
		    user_queue_read(lookup->gpu, probe->registers, queue, &capture->shaders, &lookup->head[i], &err))
			wave_capture_note(capture, "%s: %s", name, err.text);
		else if (queue->vmid == UNKNOWN && user_queue_has_work(queue))
			wave_capture_note(capture, "%s, has work but no VMID: it is waiting to be scheduled", name);
		if (asked || user_queue_has_work(queue))
			*ARRAY_APPEND(shown->queue, shown->count, shown->capacity) = *queue;
	}
}

/* The job cannot finish while its waves are halted, so its packets are guaranteed to be valid here. */
static void read_packets(void *context, struct wave_probe *probe, struct gpu_memory *memory,
			 struct wave_capture *capture)
{
	struct lookup *lookup = context;
	const struct shader_search *search = lookup->search;
	struct vm_reader reader = { read_memory, lookup };

	lookup->memory = memory;
	note_vmids(lookup, probe, capture);
	if (!capture->wave_count && search->scope != SCOPE_QUEUES)
		return;
	if (search->scope == SCOPE_BUFFER)
		lookup->survey = launches_in_buffer(&capture->shaders, &lookup->gpu->asic, search->buffer, &reader);
	if (search->scope == SCOPE_ALL || search->scope == SCOPE_RING)
		lookup->survey = shader_jobs_read(lookup->gpu, probe->registers, search->ring, &lookup->fences,
						  &capture->shaders);
	if (lookup->queues.count)
		read_queues(lookup, probe, capture);
	check_owners(lookup);
}

static void after_scan(void *context, struct wave_probe *probe, struct gpu_memory *memory, struct wave_capture *capture)
{
	const struct wave_hooks *hooks = &((struct lookup *)context)->request->hooks;

	read_packets(context, probe, memory, capture);
	if (hooks->scanned)
		hooks->scanned(hooks->context, probe, memory, capture);
}

/* KFD's queues are all on the first compute engine. */
static bool is_from_queue(const struct lookup *lookup, const struct wave_model *model, const struct wave *wave,
			  const struct user_queue *queue)
{
	return queue->pipe != UNKNOWN && wave->vmid == queue->vmid &&
	       (wave->slot.xcc == queue->xcc ||
		same_page_tables(lookup->owner[wave->slot.xcc][wave->vmid].root, queue->root)) &&
	       wave_field(model, wave, FIELD_ME) == 1 && wave_field(model, wave, FIELD_PIPE) == queue->pipe &&
	       wave_field(model, wave, FIELD_QUEUE) == queue->slot;
}

/* A wave's registers are believed only if they name a dispatch, and a work-group in its grid. */
static void follow_waves(const struct lookup *lookup, const struct queue_memory *from, struct wave_capture *capture)
{
	struct aql_dispatch dispatch[DISPATCHES_MAX];
	int64_t slot[DISPATCHES_MAX];
	size_t count = 0;

	for (size_t i = 0; i < capture->wave_count; i++) {
		struct wave_origin origin = wave_read_origin(&capture->model, &capture->wave[i]);
		size_t at = 0;

		if (origin.packet == UNKNOWN || !is_from_queue(lookup, &capture->model, &capture->wave[i], from->queue))
			continue;
		while (at < count && slot[at] != origin.packet)
			at++;
		if (at == DISPATCHES_MAX)
			continue;
		if (at == count) {
			slot[count++] = origin.packet;
			dispatch[at] = aql_add_slot(&capture->shaders, &lookup->gpu->asic, from->queue, &from->reader,
						    (uint64_t)origin.packet);
		}
		origin.packet = dispatch[at].index;
		if (origin.packet != UNKNOWN && origin.workgroup[0] < dispatch[at].groups[0] &&
		    origin.workgroup[1] < dispatch[at].groups[1] && origin.workgroup[2] < dispatch[at].groups[2])
			capture->wave[i].origin = origin;
	}
}

static void read_origins(void *context, struct wave_probe *probe, struct gpu_memory *memory,
			 struct wave_capture *capture)
{
	struct lookup *lookup = context;
	bool has_ttmps = false;

	(void)memory;
	for (size_t i = 0; i < capture->wave_count; i++)
		has_ttmps |= capture->wave[i].scalar != NULL;
	for (size_t i = 0; has_ttmps && i < lookup->queues.count; i++) {
		const struct user_queue *queue = &lookup->queues.queue[i];
		struct queue_memory from;

		if (lookup->head[i] == UNKNOWN || !kfd_waves_name_dispatch(lookup->gpu->host, queue->gpu_id))
			continue;
		queue_memory_open(&from, lookup->gpu, probe->registers, queue);
		follow_waves(lookup, &from, capture);
		queue_memory_close(&from);
	}
}

/* The kernel of the packet that the wave names, or NULL. */
static struct shader *named_dispatch(const struct shader_map *map, const struct user_queue *queue,
				     const struct wave *wave)
{
	for (size_t i = 0; wave->origin.packet != UNKNOWN && i < map->count; i++) {
		const int64_t *fact = map->shader[i]->launch.fact;

		if (fact[LAUNCH_INDEX] == wave->origin.packet && fact[LAUNCH_PID] == queue->pid &&
		    fact[LAUNCH_QUEUE] == queue->id)
			return map->shader[i];
	}
	return NULL;
}

/* The kernel that the queue's other waves are in, or else the one at its head. */
static struct shader *dispatch_of(const struct shader_map *map, const struct user_queue *queue, int64_t head)
{
	struct shader *found = NULL;

	for (size_t i = 0; head != UNKNOWN && i < map->count; i++) {
		struct shader *shader = map->shader[i];
		const int64_t *fact = shader->launch.fact;
		bool at_head = shader->start == (uint64_t)head;

		if (shader->vmid != queue->vmid)
			continue;
		if (at_head && shader->used)
			return shader;
		if ((at_head && !found) ||
		    (shader->used && fact[LAUNCH_PID] == queue->pid && fact[LAUNCH_QUEUE] == queue->id))
			found = shader;
	}
	return found;
}

static void place_unmatched_waves(const struct lookup *lookup, struct wave_capture *capture,
				  const struct code_source *code)
{
	for (size_t i = 0; i < lookup->queues.count; i++) {
		const struct user_queue *queue = &lookup->queues.queue[i];
		struct shader *shader = dispatch_of(&capture->shaders, queue, lookup->head[i]);

		if (!shader)
			continue;
		shader_measure(&capture->shaders, shader, code);
		shader->used |= lookup->search->scope == SCOPE_QUEUES;
		for (size_t n = 0; n < capture->group_count; n++) {
			const struct wave_group *group = &capture->group[n];

			if (group->pc != UNKNOWN && is_from_queue(lookup, &capture->model, group->wave, queue) &&
			    !shader_map_find(&capture->shaders, group->vmid, group->pc).fit) {
				struct shader *kernel = named_dispatch(&capture->shaders, queue, group->wave) ?: shader;

				shader_measure(&capture->shaders, kernel, code);
				shader_add_stray(kernel, (uint64_t)group->pc);
			}
		}
	}
}

static bool has_pc(const struct wave_group *group)
{
	return group->vmid != UNKNOWN && group->pc != UNKNOWN;
}

static void name_groups(struct wave_capture *capture, const struct code_objects *objects,
			const struct vm_reader *memory)
{
	size_t named = 0;

	if (!objects || !objects->count || !capture->group_count)
		return;
	/* Two passes: one matched function gives the load address of its whole file. */
	for (size_t i = 0; i < 2 * capture->group_count; i++) {
		const struct wave_group *group = &capture->group[i % capture->group_count];
		enum symbol_match match = has_pc(group) && group->line
						  ? code_objects_place(objects, memory, (unsigned)group->vmid,
								       (uint64_t)group->pc, &capture->shaders)
						  : SYMBOL_NONE;

		named += match != SYMBOL_NONE;
		if (match == SYMBOL_AMBIGUOUS && i >= capture->group_count)
			wave_capture_note(capture, SYMBOLS_AMBIGUOUS_NOTE);
	}
	if (!named)
		wave_capture_note(capture, SYMBOLS_MISSING_NOTE, capture->model.asic.chip->isa);
}

/* Once the shader's start is known, list it from there instead of searching back from the PC. */
static void relist(struct wave_capture *capture, const struct wave_group *group, const struct shader *shader,
		   const struct code_source *code)
{
	struct code_listing *old = &capture->listing[group->code - capture->listing], fresh;
	const struct code_line *last = &old->line[old->count - 1];

	if (old->line[0].address <= shader->start || last->address - shader->start >= (uint64_t)shader->size) {
		old->has_start |= old->line[0].address == shader->start;
		return;
	}
	code_list_from(code, shader->vmid, shader->start, (size_t)shader->size, &fresh);
	fresh.pc = old->pc;
	if (!code_listing_find(&fresh, old->pc)) {
		code_listing_clear(&fresh);
		return;
	}
	code_listing_clear(old);
	*old = fresh;
	wave_capture_group(capture);
}

static void explain(const struct lookup *lookup, struct wave_capture *capture)
{
	const struct shader_search *search = lookup->search;
	size_t lost = 0;

	for (size_t i = 0; i < capture->group_count; i++)
		if (!shader_map_find(&capture->shaders, capture->group[i].vmid, capture->group[i].pc).fit)
			lost += capture->group[i].count;
	if (!lost || search->scope == SCOPE_NONE)
		return;
	if (*lookup->survey.fault)
		wave_capture_note(capture, "not all packets could be read: %s", lookup->survey.fault);
	if (capture->shaders.overflowed)
		wave_capture_note(capture, "the packets name more than %d shaders: the rest are left out", SHADERS_MAX);
	if (search->scope != SCOPE_ALL)
		wave_capture_note(
			capture,
			"%zu of %zu waves are in no shader that %s starts: plain `wavetop waves` looks everywhere",
			lost, capture->wave_count,
			search->scope == SCOPE_RING	? "an unfinished job of the ring"
			: search->scope == SCOPE_BUFFER ? "the buffer"
							: "such a queue");
}

static void place_waves(void *context, struct wave_probe *probe, struct gpu_memory *memory,
			struct wave_capture *capture)
{
	struct lookup *lookup = context;
	const struct asic_chip *chip = capture->model.asic.chip;
	struct code_source code[2] = { { { read_memory, lookup }, NULL, chip->gfx_major } }; /* 32 lanes, and 64. */

	lookup->memory = memory;
	note_vmids(lookup, probe, capture);
	code[1] = code[0];
	for (size_t i = 0; capture->shaders.count && i < ARRAY_SIZE(code); i++)
		disassembler_open(chip->isa, i, &code[i].disassembler, NULL);
	name_groups(capture, lookup->search->objects, &code->memory);
	for (size_t i = 0; i < capture->group_count; i++) {
		const struct wave_group *group = &capture->group[i];

		if (!has_pc(group) || lookup->reassigned[group->vmid])
			continue;

		const struct code_source *source = &code[wave_lanes(&capture->model, group->wave) == 64];
		struct shader_place place =
			shader_map_claim(&capture->shaders, source, (unsigned)group->vmid, (uint64_t)group->pc);

		if (lookup->request->whole_shaders && place.fit == FIT_INSIDE && group->line)
			relist(capture, group, place.shader, source);
	}
	place_unmatched_waves(lookup, capture, code);
	shader_map_prune(&capture->shaders);
	for (size_t i = 0; i < capture->shaders.count; i++)
		code_objects_place(lookup->search->objects, &code->memory, capture->shaders.shader[i]->vmid,
				   capture->shaders.shader[i]->start, &capture->shaders);
	explain(lookup, capture);
	name_processes(lookup, capture);
	disassembler_close(code[0].disassembler);
	disassembler_close(code[1].disassembler);
}

static int prepare(struct lookup *lookup, struct error *err)
{
	const struct shader_search *search = lookup->search;
	int ret = 0;

	if (search->scope == SCOPE_RING)
		ret = shader_jobs_check_ring(lookup->gpu, search->ring, err);
	else if (search->scope == SCOPE_QUEUES)
		ret = user_queues_find(lookup->gpu, &search->queues, &lookup->queues, err);
	else if (search->scope == SCOPE_ALL)
		user_queues_find(lookup->gpu, &(struct queue_choice){ 0 }, &lookup->queues, NULL);
	lookup->head = memory_new(lookup->queues.count, sizeof(*lookup->head));
	for (size_t i = 0; i < lookup->queues.count; i++)
		lookup->head[i] = UNKNOWN;
	return ret;
}

static void note_fences(void *context, struct wave_probe *probe, struct gpu_memory *memory,
			struct wave_capture *capture)
{
	struct lookup *lookup = context;

	(void)probe, (void)memory, (void)capture;
	if (lookup->search->scope == SCOPE_ALL || lookup->search->scope == SCOPE_RING)
		fence_list_read(lookup->gpu, &lookup->fences);
}

int shader_inspect(const struct gpu *gpu, const struct wave_request *request, const struct shader_search *search,
		   struct wave_capture *capture, struct error *err)
{
	struct lookup lookup = { gpu, search, .request = request };
	struct wave_request hooked = *request;
	int ret = prepare(&lookup, err);

	*capture = (struct wave_capture){ 0 };
	hooked.hooks = (struct wave_hooks){ .starting = note_fences,
					    .scanned = after_scan,
					    .gprs_read = read_origins,
					    .listed = place_waves,
					    .context = &lookup };
	if (!ret)
		ret = wave_inspect(gpu, &hooked, capture, err);
	if (!ret && request->cancelled && request->cancelled(request->context))
		shader_map_prune(&capture->shaders);
	user_queues_clear(&lookup.queues);
	free(lookup.head);
	return ret;
}

static size_t read_listed(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	const struct wave_capture *capture = context;
	size_t best = 0;

	for (const struct code_listing *listing = capture->listing;
	     best < size && listing < capture->listing + capture->listing_count; listing++) {
		const struct code_line *line = NULL;
		size_t done = 0;

		for (uint64_t back = 0; listing->vmid == vmid && !line && back < INSTRUCTION_WORDS_MAX; back++)
			line = code_listing_find(listing, address - 4 * back);
		for (; line && line < listing->line + listing->count && done < size; line++)
			for (size_t word = (address + done - line->address) / 4;
			     word < line->word_count && done + 4 <= size; word++, done += 4)
				memcpy((char *)buffer + done, &line->word[word], 4);
		best = MAX(best, done);
	}
	if (best < size)
		error_format(err, -EFAULT, "the capture does not have this code");
	return best;
}

void shader_name_saved(struct wave_capture *capture, const struct code_objects *objects)
{
	name_groups(capture, objects, &(struct vm_reader){ read_listed, capture });
}
