/* The kernel's devcoredump. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/hang/dump_job.h"
#include "decode/hang/record.h"

#include "output/hang/explain.h"

#define SHADERS_SHOWN 6

void explain_registers(struct sheet *out, const struct status_values *registers, const struct asic_chip *chip)
{
	char text[HANG_PHRASE_MAX];

	if (status_is_all_ones(registers)) {
		explain_line(
			out, "Busy",
			"unknown: the status registers read as all ones, so the block was off or the card was lost");
		return;
	}
	if (status_busy_blocks(text, registers, chip))
		explain_line(out, "Busy", "%s", text);
	if (status_stalls(text, registers, chip))
		explain_line(out, "Stalled", "%s", text);
}

/* Each hub has its own VMIDs, and a fault in VMID 0 is the kernel's or the firmware's, whatever the job. */
static bool can_compare_vmids(const struct coredump *dump, int64_t job_vmid)
{
	enum asic_packet_format format;
	bool is_decoded = ring_format(&dump->ring, &format), in_mmhub = !strcmp(dump->fault.hub, "mmhub");

	if (*dump->fault.hub && in_mmhub != (!is_decoded || ring_hub(&dump->ring, dump->chip).multimedia))
		return false;
	return job_vmid != NOT_GIVEN && dump->fault.vmid > 0;
}

void explain_dump_fault(struct sheet *out, const struct coredump *dump, int64_t job_vmid)
{
	bool can_compare = can_compare_vmids(dump, job_vmid);
	char text[HANG_PHRASE_MAX];

	if (dump->has_fault && can_compare && job_vmid != dump->fault.vmid)
		explain_line(out, "Fault",
			     "none in this job's VMID, %" PRId64 "; the card's last page fault was in VMID %" PRId64,
			     job_vmid, dump->fault.vmid);
	else if (dump->has_fault)
		explain_line(out, "Fault", "%s (the card's last page fault, which %smay be older than the hang)",
			     fault_describe(text, &dump->fault), can_compare ? "is in this job's VMID but " : "");
	else if (dump->fault.status == 0)
		explain_line(out, "Fault", "no page fault was recorded");
}

void explain_dump_damage(struct sheet *out, const struct coredump *dump, const char *name)
{
	if (dump->damaged_line)
		explain_line(
			out, "Note",
			"line %zu of %s is not the next word of a ring or buffer, so the rest of that is not decoded",
			dump->damaged_line, name);
	if (*dump->cut_in)
		explain_line(out, "Note", "%s is cut off at line %zu, in %s", name, dump->lines, dump->cut_in);
}

static void print_cause(struct sheet *out, const struct coredump *dump)
{
	struct culprit process = dump->culprit;
	const char *ring = dump->ring.fences.name;
	char text[HANG_PHRASE_MAX], owner[HANG_PHRASE_MAX + 8] = "", fault[HANG_PHRASE_MAX] = "";

	process.tid = NOT_GIVEN;
	if (culprit_describe(text, &process))
		text_format(owner, sizeof(owner), " of %s", text);
	if (dump->has_fault && dump->fault.has_address && can_compare_vmids(dump, dump->vmid) &&
	    dump->vmid == dump->fault.vmid)
		text_format(fault, sizeof(fault), ", probably after a page fault at 0x%" PRIx64, dump->fault.address);
	explain_cause(out, "%s%s%s%s%s%s%s.", text_ends_with(dump->kernel, "-sim") ? "SIMULATED  " : "",
		      *ring || *owner ? "A job" : "The dump names no job", owner, *ring ? " on ring " : "", ring,
		      *ring || *owner ? " timed out" : "", fault);
}

static void print_title(struct sheet *out, const struct coredump *dump)
{
	char text[HANG_PHRASE_MAX] = "A devcoredump";

	if (dump->chip)
		text_append(text, sizeof(text), " of a %s (%s)", dump->chip->name, dump->chip->isa);
	if (*dump->kernel)
		text_append(text, sizeof(text), " under kernel %s", dump->kernel);
	if (*dump->time)
		text_append(text, sizeof(text), ", %.*s s after boot", (int)strcspn(dump->time, "."), dump->time);
	explain_title(out, "%s", text);
}

static void print_process(struct sheet *out, const struct coredump *dump)
{
	char text[HANG_PHRASE_MAX];

	if (culprit_describe(text, &dump->culprit))
		explain_line(out, "Process", "%s%s", text,
			     dump->culprit.tid == NOT_GIVEN ? "; that may be the id of one of its threads" : "");
	else if (dump->pasid == 0 && *dump->ring.fences.name)
		explain_line(out, "Process", "none: the job is the kernel's own");
	else
		explain_line(out, "Process", "the dump names no process");
}

static void print_packet(struct sheet *out, const struct dump_job *job)
{
	const struct dump_packet *packet = &job->packet;
	size_t count = packet->is_wait ? job->waits : job->launches;
	const char *kind = packet->is_wait ? "waits" : "draws and dispatches";

	if (count > 1 && packet->last_fetched)
		explain_line(
			out, "Packet",
			"%s, probably the last to be fetched: number %zu of %zu %s. An earlier one may be the one that hung",
			packet->text, packet->number, count, kind);
	else if (count > 1)
		explain_line(out, "Packet", "one of %zu %s, the first being %s", count, kind, packet->text);
	else
		explain_line(out, "Packet", "%s", packet->text);
	if (*job->damage)
		explain_line(out, "Damage", "%s", job->damage);
}

/* The packet's own first. */
static void print_shaders(struct sheet *out, const struct shader_map *map)
{
	size_t shown = 0;

	for (size_t i = 0; i < 2 * map->count && shown < SHADERS_SHOWN; i++) {
		const struct shader *shader = map->shader[i < map->count ? i : i - map->count];

		if (shader->used == (i < map->count))
			explain_line(out, shown++ ? "" : "Shader", "%s shader at %u@0x%" PRIx64 "%s%s",
				     shader_stage_names[shader->stage] ?: "a", shader->vmid, shader->start,
				     shader->low_bits_only ? " (its top bits are assumed)" : "",
				     shader->used ? "" : ", elsewhere in the job");
	}
	if (shown < map->count)
		explain_line(out, "", "and %zu more, which --json lists", map->count - shown);
}

static void print_buffers(struct sheet *out, const struct coredump *dump, const struct dump_job *job)
{
	for (const struct dump_buffer *buffer = dump->buffer; buffer < dump->buffer + dump->buffer_count; buffer++)
		explain_line(out, buffer == dump->buffer ? "Buffer" : "", "%u@0x%" PRIx64 ".0x%zx%s",
			     (unsigned)MAX(dump->vmid, 0), buffer->address, 4 * buffer->size,
			     !buffer->count		    ? ", whose words are not in the dump"
			     : buffer->count < buffer->size ? ", of which the dump has a part"
							    : "");
	if (job->missing)
		explain_line(out, "", "and %zu that these call, which the kernel does not dump%s", job->missing,
			     job->goes_on ? ": the job goes on there, and may have hung there" : "");
	if (!dump->buffer_count && dump->pasid > 0 && !*dump->cut_in)
		explain_line(out, "Note",
			     "the job's buffers are not in the dump: its process had exited, or the file is cut off");
}

static void print_position(struct sheet *out, const struct coredump *dump)
{
	const struct ring_capture *ring = &dump->ring;
	struct hang_job job = { 0 };
	struct asic asic;

	if (coredump_fetched_buffer(dump))
		explain_line(out, "Where", "the command processor last fetched the buffer at 0x%" PRIx64,
			     coredump_fetched_buffer(dump));
	if (!dump->has_pointers)
		return;
	asic_init(&asic, dump->chip);
	if (!dump->buffer_count)
		hang_job_read_ring(&job, ring, &asic);
	/* The kernels that give a PASID copy the rings at the timeout. */
	explain_line(out, "Ring", "read pointer %u, write pointer %u%s%s%s", ring->rptr, ring->wptr,
		     *job.buffer ? ", probably in a job that calls " : "", job.buffer,
		     dump->pasid == NOT_GIVEN ? " (when the dump was read, maybe after the reset)" : "");
}

static void print_dump(struct sheet *out, const struct coredump *dump, const struct dump_job *job)
{
	print_cause(out, dump);
	print_title(out, dump);
	print_process(out, dump);
	explain_dump_fault(out, dump, dump->vmid);
	print_packet(out, job);
	print_shaders(out, &job->shaders);
	print_buffers(out, dump, job);
	print_position(out, dump);
	explain_registers(out, &dump->registers, dump->chip);
	if (!dump->chip && (dump->registers.count || dump->buffer_count))
		explain_line(out, "Note",
			     "the chip is unknown, so registers and packets are not decoded: --gfx names one");
	if (!*dump->ring.fences.name && dump->pasid == 0 && !*dump->cut_in)
		explain_line(out, "Note",
			     "the reset did not come from a job's timeout: the kernel's log has its source");
	if (dump->vram_lost)
		explain_line(out, "Outcome", "the GPU was reset, and video memory was lost");
	explain_dump_damage(out, dump, "the dump");
}

/* A bug report often has the kernel's log beside the dump. A reset alone may be the dump's own last line. */
static void drop_if_only_resets(struct kernel_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		if (log->event[i].kind != KERNEL_RESET || log->event[i].scope)
			return;
	kernel_log_clear(log);
}

void explain_coredump(FILE *out, const struct saved_file *input)
{
	struct sheet sheet = explain_sheet(out, input);
	struct coredump dump;
	struct dump_job job;
	struct kernel_log log = { 0 };

	coredump_parse(input->data, input->chip, &dump);
	dump_job_read(&dump, &job);
	if (strstr(input->data, "amdgpu ") || strstr(input->data, "*ERROR*") || strstr(input->data, "radv"))
		kernel_log_parse(input->data, &log);
	drop_if_only_resets(&log);
	if (input->json) {
		struct json_object *document = json_new_document();

		json_set(document, "kind", json_new_text("devcoredump"));
		coredump_to_json(document, &dump);
		dump_job_to_json(document, &job);
		json_set(document, "events", kernel_log_to_json(&log));
		json_print(out, document);
	} else {
		print_dump(&sheet, &dump, &job);
		if (log.count)
			explain_events(&sheet, &log);
	}
	kernel_log_clear(&log);
	dump_job_clear(&job);
	coredump_clear(&dump);
}
