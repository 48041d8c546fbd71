/* The kernel's own reports: its log, and its devcoredump. */
#include <inttypes.h>
#include <string.h>

#include "base/display.h"
#include "base/text.h"
#include "decode/hang/record.h"
#include "output/hang/explain.h"

#define LABEL_WIDTH 11
#define LINE_WIDTH 99
#define EVENTS_AT_EACH_END 4

void explain_line(FILE *out, const char *label, const char *format, ...)
{
	char text[2048], lead[32];

	TEXT_FORMAT_ARGS(text, format);
	if (*text)
		display_wrap(out, LINE_WIDTH, text_format(lead, sizeof(lead), "  %-*s", LABEL_WIDTH - 2, label), text);
}

void explain_registers(FILE *out, const struct status_values *registers, const struct asic_chip *chip)
{
	char text[HANG_PHRASE_MAX];

	if (status_busy_blocks(text, registers, chip))
		explain_line(out, "Busy", "%s", text);
	if (status_stalls(text, registers, chip))
		explain_line(out, "Stalled", "%s", text);
}

static void print_culprit(FILE *out, const struct kernel_event *event)
{
	char text[HANG_PHRASE_MAX];

	if (culprit_describe(text, &event->culprit))
		explain_line(out, "Process", "%s", text);
	else if (event->fault.vmid == 0)
		explain_line(out, "Process", "probably the kernel or the firmware, as it is in VMID 0");
	else
		explain_line(out, "Process", "the log does not say");
}

static void print_fault(FILE *out, const struct kernel_event *event)
{
	const struct page_fault *fault = &event->fault;
	char text[HANG_PHRASE_MAX];

	explain_line(out, "What", "%s", fault_describe(text, fault));
	if (event->highest != event->lowest)
		explain_line(out, "Range", "from 0x%" PRIx64 " to 0x%" PRIx64, event->lowest, event->highest);
	text_copy(text, sizeof(text), fault->hub);
	if (fault->vmid != NOT_GIVEN)
		text_append(text, sizeof(text), "%sVMID %" PRId64, *text ? ", " : "", fault->vmid);
	if (fault->pasid != NOT_GIVEN)
		text_append(text, sizeof(text), "%sPASID %" PRId64, *text ? ", " : "", fault->pasid);
	explain_line(out, "Where", "%s", text);
	print_culprit(out, event);
}

static void print_timeout(FILE *out, const struct kernel_event *event)
{
	if (event->signaled != NOT_GIVEN && event->emitted != NOT_GIVEN)
		explain_line(out, "Stuck", "job %" PRIu32 " on ring %s, which had %" PRIu32 " pending",
			     (uint32_t)event->signaled + 1, event->ring, (uint32_t)(event->emitted - event->signaled));
	else
		explain_line(out, "Stuck", "a job on ring %s%s", event->ring,
			     event->soft_recovered ? "; killing its waves was enough, so there was no reset" : "");
	print_culprit(out, event);
}

static void print_reset(FILE *out, const struct kernel_event *event)
{
	static const char *const results[] = {
		[RESET_BEGUN] = "the log does not say how it ended",
		[RESET_RESUMING] = "the chip was reset, but the log does not say that the driver got it working again",
		[RESET_SUCCEEDED] = "it succeeded",
		[RESET_FAILED] = "it failed",
		[RESET_DISABLED] = "none was tried, as GPU recovery is disabled (amdgpu.gpu_recovery)",
	};

	explain_line(out, "Outcome", "%s%s%s%s", results[event->result],
		     *event->ring ? "; it was limited to ring " : "", event->ring,
		     event->vram_lost ? "; video memory was lost" : "");
}

static void print_event(FILE *out, const struct kernel_event *event)
{
	static const char *const titles[] = { "Page fault", "Timeout", "Reset" };
	static void (*const printers[])(FILE *, const struct kernel_event *) = { print_fault, print_timeout,
										 print_reset };

	fprintf(out, "%s%s%s%s%s (line %zu)", titles[event->kind], *event->gpu ? " on " : "", event->gpu,
		*event->time ? " at " : "", event->time, event->line);
	if (event->count > 1)
		fprintf(out, ", the first of %zu", event->count);
	fputc('\n', out);
	printers[event->kind](out, event);
}

static void print_log(FILE *out, const struct kernel_log *log)
{
	for (size_t i = 0; i < log->count; i++) {
		if (i == EVENTS_AT_EACH_END && log->count > 2 * EVENTS_AT_EACH_END + 1) {
			i = log->count - EVENTS_AT_EACH_END;
			fprintf(out, "... and %zu more, which --json lists; then:\n", i - EVENTS_AT_EACH_END);
		}
		print_event(out, &log->event[i]);
	}
	if (log->dropped)
		fprintf(out, "%zu later reports are left out, past the limit of %d.\n", log->dropped,
			KERNEL_EVENTS_MAX);
	if (log->damaged_line)
		fprintf(out, "Line %zu is cut off or damaged in a number, which is left out.\n", log->damaged_line);
}

void explain_kernel_log(FILE *out, const struct saved_file *input)
{
	struct kernel_log log;

	kernel_log_parse(input->data, &log);
	if (input->json) {
		struct json_object *document = json_new_document();

		json_set(document, "kind", json_new_text("kernel_log"));
		json_set(document, "events", kernel_log_to_json(&log));
		json_set(document, "events_left_out", json_given_number((int64_t)log.dropped));
		json_set(document, "damaged_line",
			 log.damaged_line ? json_given_number((int64_t)log.damaged_line) : NULL);
		json_print(out, document);
	} else {
		print_log(out, &log);
	}
	kernel_log_clear(&log);
}

void explain_dump_fault(FILE *out, const struct coredump *dump)
{
	char text[HANG_PHRASE_MAX];

	if (dump->has_fault)
		explain_line(out, "Fault", "%s (the card's last page fault, which may be older than the hang)",
			     fault_describe(text, &dump->fault));
	else if (dump->fault.has_address && !(*dump->cut_in && !dump->registers.count))
		explain_line(out, "Fault", "no page fault was recorded");
}

void explain_dump_damage(FILE *out, const struct coredump *dump, const char *name)
{
	if (dump->damaged_line)
		explain_line(out, "Note", "line %zu of %s is not the next word of ring %s, so that ring is not decoded",
			     dump->damaged_line, name, dump->ring.fences.name);
	if (*dump->cut_in)
		explain_line(out, "Note", "%s is cut off at line %zu, in %s", name, dump->lines, dump->cut_in);
}

static void print_dump_position(FILE *out, const struct coredump *dump)
{
	const struct ring_capture *ring = &dump->ring;
	int64_t low = status_get(&dump->registers, "CP_IB1_BASE_LO"),
		high = status_get(&dump->registers, "CP_IB1_BASE_HI");
	struct hang_job job = { 0 };
	struct asic asic;

	if (text_after(ring->fences.name, "gfx") && low > 0 && high != NOT_GIVEN)
		explain_line(out, "Where", "the command processor last fetched the buffer at 0x%" PRIx64,
			     (uint64_t)(high & 0xffff) << 32 | (uint64_t)low);
	if (!dump->has_pointers)
		return;
	asic_init(&asic, dump->chip);
	hang_job_read_ring(&job, ring, &asic);
	explain_line(out, "Ring",
		     "read pointer %u, write pointer %u%s%s (when the dump was read, maybe after the reset)",
		     ring->rptr, ring->wptr, *job.buffer ? ", in a job that calls " : "", job.buffer);
}

static void print_dump(FILE *out, const struct coredump *dump)
{
	char text[HANG_PHRASE_MAX];

	fputs("A devcoredump", out);
	if (dump->chip)
		fprintf(out, " of a %s (%s)", dump->chip->name, dump->chip->isa);
	if (*dump->kernel)
		fprintf(out, " under kernel %s", dump->kernel);
	if (*dump->time)
		fprintf(out, ", %.*s s after boot", (int)strcspn(dump->time, "."), dump->time);
	fputs(text_ends_with(dump->kernel, "-sim") ? "  SIMULATED\n" : "\n", out);
	if (*dump->ring.fences.name)
		explain_line(out, "Stuck", "a job on ring %s timed out", dump->ring.fences.name);
	else
		explain_line(out, "Stuck", "the dump names no ring");
	if (culprit_describe(text, &dump->culprit))
		explain_line(out, "Process", "%s; that may be the id of one of its threads", text);
	else
		explain_line(out, "Process", "the dump names no process");
	explain_dump_fault(out, dump);
	print_dump_position(out, dump);
	explain_registers(out, &dump->registers, dump->chip);
	if (!dump->chip && dump->registers.count)
		explain_line(out, "Note", "the chip is unknown, so the registers are not decoded: --gfx names one");
	if (dump->vram_lost)
		explain_line(out, "Outcome", "the GPU was reset, and video memory was lost");
	explain_dump_damage(out, dump, "the dump");
}

/* A bug report often has the kernel's log beside the dump. A reset alone may be the dump's own last line. */
static void drop_if_only_resets(struct kernel_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		if (log->event[i].kind != KERNEL_RESET)
			return;
	kernel_log_clear(log);
}

void explain_coredump(FILE *out, const struct saved_file *input)
{
	struct coredump dump;
	struct kernel_log log = { 0 };

	coredump_parse(input->data, input->chip, &dump);
	if (strstr(input->data, "amdgpu ") || strstr(input->data, "*ERROR*"))
		kernel_log_parse(input->data, &log);
	drop_if_only_resets(&log);
	if (input->json) {
		struct json_object *document = json_new_document();

		json_set(document, "kind", json_new_text("devcoredump"));
		coredump_to_json(document, &dump);
		json_set(document, "events", kernel_log_to_json(&log));
		json_print(out, document);
	} else {
		print_dump(out, &dump);
		print_log(out, &log);
	}
	kernel_log_clear(&log);
	coredump_clear(&dump);
}
