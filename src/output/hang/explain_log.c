/* A kernel log: the summary of its main incident, and then its events. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/hang/kernel/incident.h"
#include "output/hang/explain.h"

#define PENDING_MAX 0xffff /* More comes from a number that is cut off. */
#define INCIDENTS_SHOWN 5

/* How much is shown of the main incident's start and end. Of the other events, the first of each kind is. */
static const struct extent {
	size_t first, last, others, quotes;
} text_extent = { 9, 3, 12, EVENT_QUOTES_MAX }, markdown_extent = { 4, 2, 2, 2 };

static void print_culprit(struct sheet *out, const struct kernel_event *event)
{
	char text[HANG_PHRASE_MAX];

	if (culprit_describe(text, &event->culprit))
		explain_line(out, "Process", "%s", text);
	else if (event->from_program)
		explain_line(out, "Process", "the program that printed this");
	else if (event->fault.vmid == 0)
		explain_line(out, "Process", "probably the kernel or the firmware, as it is in VMID 0");
	else
		explain_line(out, "Process", "the log does not say");
}

static void print_fault(struct sheet *out, const struct kernel_event *event)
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

static void print_timeout(struct sheet *out, const struct kernel_event *event)
{
	bool has_fences = event->signaled != NOT_GIVEN && event->emitted != NOT_GIVEN;
	uint32_t pending = (uint32_t)(event->emitted - event->signaled);

	if (has_fences && !pending)
		explain_line(
			out, "Stuck",
			"a job on ring %s, which had finished when the kernel logged this: it was too slow, or its interrupt was lost",
			event->ring);
	else if (has_fences && pending <= PENDING_MAX)
		explain_line(out, "Stuck", "job %" PRIu32 " on ring %s, which had %" PRIu32 " pending",
			     (uint32_t)event->signaled + 1, event->ring, pending);
	else
		explain_line(out, "Stuck", "a job on ring %s%s", event->ring,
			     event->soft_recovered ? "; killing its waves was enough, so there was no reset" : "");
	print_culprit(out, event);
}

static void print_reset(struct sheet *out, const struct kernel_event *event)
{
	static const char *const results[] = {
		[RESET_BEGUN] = "the log does not say how it ended",
		[RESET_RESUMING] = "the chip was reset, but the log does not say that the driver got it working again",
		[RESET_SUCCEEDED] = "it succeeded",
		[RESET_FAILED] = "it failed",
		[RESET_DISABLED] = "none was tried, as GPU recovery is disabled (amdgpu.gpu_recovery)",
	};

	if (event->scope == SCOPE_RING)
		explain_line(out, "What", "a ring reset, of %s alone", event->ring);
	else if (event->scope == SCOPE_BLOCK)
		explain_line(out, "What", "a soft reset of the block %s", event->block);
	else if (event->scope == SCOPE_GPU)
		explain_line(out, "What", "a reset of the whole GPU%s%s", *event->method ? ", by " : "", event->method);
	else if (event->wedged)
		explain_line(out, "What",
			     "the kernel reported the device as wedged, which it does after any kind of reset");
	explain_line(out, "Source", "%s", kernel_reset_source(event) ?: "");
	explain_line(out, "Outcome", "%s%s", results[event->result], event->vram_lost ? "; video memory was lost" : "");
}

static void print_message(struct sheet *out, const struct kernel_event *event, size_t quotes)
{
	char text[HANG_PHRASE_MAX];

	explain_line(out, "What", "%s", event->topic->clause);
	if (out->style != SHEET_MARKDOWN)
		explain_line(out, "Meaning", "%s", event->topic->meaning);
	for (size_t i = 0; i < MIN(event->quote_count, quotes); i++)
		explain_line(out, i ? "" : "Log", "%s", event->quote[i]);
	if (culprit_describe(text, &event->culprit))
		explain_line(out, "Process", "%s", text);
}

/* " on 0000:03:00.0 at 640.25 (line 2)" */
static char *describe_place(char out[HANG_PHRASE_MAX], const struct kernel_event *event)
{
	return text_format(out, HANG_PHRASE_MAX, "%s%s%s%s (line %zu)", *event->gpu ? " on " : "", event->gpu,
			   *event->time ? " at " : "", event->time, event->line);
}

static void print_event(struct sheet *out, const struct kernel_event *event, size_t quotes)
{
	static const char *const titles[] = { "Page fault", "Timeout", "Reset" };
	char place[HANG_PHRASE_MAX];

	describe_place(place, event);
	if (event->count > 1)
		text_append(place, sizeof(place), ", the first of %zu%s", event->count,
			    event->kind == KERNEL_MESSAGE ? " messages" : "");
	explain_title(out, "%s%s", event->kind == KERNEL_MESSAGE ? event->topic->title : titles[event->kind], place);
	if (event->kind == KERNEL_FAULT)
		print_fault(out, event);
	else if (event->kind == KERNEL_TIMEOUT)
		print_timeout(out, event);
	else if (event->kind == KERNEL_RESET)
		print_reset(out, event);
	else
		print_message(out, event, quotes);
}

static void print_other_incidents(struct sheet *out, const struct kernel_log *log, const struct incident *chosen)
{
	char text[INCIDENT_TEXT_MAX], label[32], place[HANG_PHRASE_MAX];
	size_t count = 0, number = 0;

	for (struct incident each = { 0 }; incident_next(log, &each);)
		count += incident_is_serious(&each);
	if (count <= 1)
		return;
	explain_title(out, "That is the latest of %zu incidents,%s. The others%s:", count,
		      describe_place(place, chosen->cause), count - 1 > INCIDENTS_SHOWN ? " end with these" : "");
	for (struct incident each = { 0 }; incident_next(log, &each);)
		if (each.first != chosen->first && incident_is_serious(&each) && ++number + INCIDENTS_SHOWN >= count)
			explain_line(out, text_format(label, sizeof(label), "Line %zu ", each.first->line), "%s",
				     incident_describe(text, &each));
}

static bool is_first_of_kind(const struct kernel_log *log, const struct kernel_event *event)
{
	for (const struct kernel_event *old = log->event; old < event; old++)
		if (old->kind == event->kind && old->topic == event->topic)
			return false;
	return true;
}

void explain_events(struct sheet *out, const struct kernel_log *log)
{
	struct extent extent = out->style == SHEET_MARKDOWN ? markdown_extent : text_extent;
	struct incident chosen = incident_main(log);
	char text[INCIDENT_TEXT_MAX];
	size_t left_out = 0;

	explain_cause(out, "%s", incident_describe(text, &chosen));
	if (out->style != SHEET_MARKDOWN)
		explain_line(out, "Advice", "%s", incident_advice(&chosen) ?: "");
	explain_line(out, "Kernel", "%s", log->kernel);
	print_other_incidents(out, log, &chosen);
	for (const struct kernel_event *event = log->event; event < log->event + log->count; event++) {
		bool shown = log->count <= extent.first + extent.last || event == chosen.cause ||
			     (event >= chosen.first && event < chosen.end &&
			      ((size_t)(event - chosen.first) < extent.first ||
			       (size_t)(chosen.end - event) <= extent.last));

		if (!shown && extent.others && is_first_of_kind(log, event)) {
			extent.others--;
			shown = true;
		}
		if (shown)
			print_event(out, event, extent.quotes);
		left_out += !shown;
	}
	if (left_out)
		sheet_paragraph(out, TONE_PLAIN, "%zu more events are not shown: --json lists them.", left_out);
	if (log->dropped)
		sheet_paragraph(
			out, TONE_PLAIN,
			"%zu earlier events are left out, as only the last %d are kept: narrow the log, as with `journalctl -k -b -1`.",
			log->dropped, KERNEL_EVENTS_MAX);
	if (log->damaged_line)
		sheet_paragraph(out, TONE_PLAIN, "Line %zu is cut off or damaged in a number, which is left out.",
				log->damaged_line);
}

void explain_kernel_log(FILE *out, const struct saved_file *input, const struct kernel_log *log)
{
	struct sheet sheet = explain_sheet(out, input);

	if (!input->json) {
		explain_events(&sheet, log);
		return;
	}

	struct json_object *document = json_new_document();

	json_set(document, "kind", json_new_text("kernel_log"));
	incidents_to_json(document, log);
	json_set(document, "kernel", json_given_text(log->kernel));
	json_set(document, "events", kernel_log_to_json(log));
	json_set(document, "events_left_out", json_given_number((int64_t)log->dropped));
	json_set(document, "damaged_line", log->damaged_line ? json_given_number((int64_t)log->damaged_line) : NULL);
	json_print(out, document);
}
