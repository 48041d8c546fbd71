#include "decode/hang/kernel_line.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define TASK_NAME_MAX 17 /* TASK_COMM_LEN, and a space. */
#define PAGE_SHIFT 12

struct reading {
	const struct kernel_line *line;
	struct kernel_event *event;
	bool damaged;
};

void kernel_line_take(struct kernel_line *line, const char *text)
{
	const char *next = line_take(text, line->text);

	line->own = strlen(line->text);
	if (next && line->own) {
		line->text[line->own] = ' ';
		line_take(next, line->text + line->own + 1);
	}
}

/* What follows the marker, if that begins at or after `from` and in the line itself. */
static const char *find_from(const struct reading *reading, const char *from, const char *marker)
{
	const char *found = strstr(from, marker);

	return found && found < reading->line->text + reading->line->own ? found + strlen(marker) : NULL;
}

static const char *find(const struct reading *reading, const char *marker)
{
	return find_from(reading, reading->line->text, marker);
}

/* The kernel zero-pads these, so truncation can be detected. */
static bool whole_hex(struct reading *reading, const char *text, size_t digits, uint64_t *value)
{
	bool whole = line_number(text, 16, value, NULL) == digits;

	reading->damaged |= !whole;
	return whole;
}

/* NOT_GIVEN also if the number ends the text, since it may be truncated. */
static int64_t terminated_number(const char *text, const char *label)
{
	const char *end;
	uint64_t value;

	return line_number(line_after(text, label), 10, &value, &end) && *end && value <= UINT32_MAX ? (int64_t)value
												     : NOT_GIVEN;
}

static bool read_fault(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *rest = find(reading, "page fault (src_id:");
	const char *hub = strstr(reading->line->text, "[gfxhub") ?: strstr(reading->line->text, "[mmhub");

	if (!rest)
		return find(reading, "GPU fault detected:");
	if (hub && hub < rest)
		line_copy(fault->hub, sizeof(fault->hub), hub + 1, hub + strcspn(hub, "] "));
	fault->vmid = MAX(terminated_number(rest, " vmid:"), terminated_number(rest, " vm_id:"));
	fault->pasid = MAX(terminated_number(rest, " pasid:"), terminated_number(rest, " pas_id:"));
	return true;
}

/* In "ring NAME VERB": copies the name, and returns what follows. */
static const char *find_ring(struct reading *reading, const char *before, const char *verb)
{
	for (const char *name = reading->line->text; (name = find_from(reading, name, before));) {
		const char *end = strchrnul(name, ' '), *rest = text_after(end, verb);

		if (rest && end - name < (ptrdiff_t)sizeof(reading->event->ring)) {
			line_copy(reading->event->ring, sizeof(reading->event->ring), name, end);
			return rest;
		}
	}
	return NULL;
}

static bool read_timeout(struct reading *reading)
{
	struct kernel_event *event = reading->event;
	const char *rest = find_ring(reading, "ring ", " timeout,");

	if (!rest)
		return find_ring(reading, "ring ", " stalled for more than"); /* radeon's wording. */
	event->soft_recovered = text_after(rest, " but soft recovered");
	if (!event->soft_recovered) {
		event->signaled = terminated_number(rest, "signaled seq=");
		event->emitted = line_number_after(rest, "emitted seq=", 10);
	}
	return true;
}

/* "NAME pid N", where the name may be empty or have spaces. Returns what follows. */
static const char *read_task(const char *text, char *name, size_t size, int64_t *id)
{
	const char *label = memmem(text, strnlen(text, TASK_NAME_MAX + 5), " pid ", 5), *end;
	uint64_t value;

	if (!label || !line_number(label + 5, 10, &value, &end) || value > INT32_MAX)
		return NULL;
	line_copy(name, size, text, label);
	*id = value ? (int64_t)value : NOT_GIVEN;
	return end;
}

static bool read_process(struct reading *reading)
{
	for (const char *at = reading->line->text; (at = find_from(reading, at, "rocess"));) {
		struct culprit culprit = CULPRIT_UNKNOWN;
		const char *rest = *at == ' ' ? read_task(at, culprit.name, sizeof(culprit.name), &culprit.pid) : NULL;

		if (rest && (rest = text_after(rest, " thread"))) {
			read_task(rest, culprit.thread, sizeof(culprit.thread), &culprit.tid);
			reading->event->culprit = culprit;
			return true;
		}
	}
	return false;
}

static bool read_address(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *page = find(reading, "VM_CONTEXT1_PROTECTION_FAULT_ADDR");
	const char *bytes = find(reading, "in page starting at address");
	uint64_t value;

	if (!page && !bytes) {
		/* The wording of early gfx9 drivers. */
		const char *rest = find(reading, "at address 0x") ?: find(reading, "at page 0x"), *end;

		if (line_number(rest, 16, &value, &end) != 16 || !text_after(end, " from ") || !find(reading, "amdgpu"))
			return false;
		bytes = rest;
	}
	if (whole_hex(reading, page ?: bytes, page ? 8 : 16, &value)) {
		fault->address = page ? value << PAGE_SHIFT : value;
		fault->has_address = true;
	}
	return true;
}

static bool read_status(struct reading *reading)
{
	const char *old = find(reading, "VM_CONTEXT1_PROTECTION_FAULT_STATUS");
	const char *rest = old ?: find(reading, "VM_L2_PROTECTION_FAULT_STATUS:") ?:
				  find(reading, "VM_L2_PROTECTION_FAULT_STATUS_LO32:");
	uint64_t value;

	if (rest && whole_hex(reading, rest, 8, &value))
		fault_set_status(&reading->event->fault, (uint32_t)value, old);
	return rest;
}

/* "VM fault (0x0c, vmid 5, pasid 7) at page 1194279, read from 'TC3' ...", up to gfx8. */
static void read_old_summary(struct page_fault *fault, const char *rest)
{
	const char *client = line_after(rest, " from '");
	int64_t page = terminated_number(rest, ") at page ");

	fault->vmid = terminated_number(rest, " vmid ");
	fault->pasid = terminated_number(rest, ", pasid ");
	if (page != NOT_GIVEN) {
		fault->address = (uint64_t)page << PAGE_SHIFT;
		fault->has_address = true;
	}
	if (strstr(rest, ", write from ") || strstr(rest, ", read from "))
		fault->access = strstr(rest, ", write from ") ? FAULT_WRITE : FAULT_READ;
	if (client && strchr(client, '\''))
		line_copy(fault->client, sizeof(fault->client), client, strchr(client, '\''));
}

static bool read_client(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *old = find(reading, "VM fault (0x"), *name = find(reading, "Faulty UTCL2 client ID:");
	const char *end = name ? strstr(name, " (0x") : NULL;

	if (old)
		read_old_summary(fault, old);
	/* With a status of 0, the kernel always names client 0. */
	else if (end && fault->status && !text_after(name, " unknown"))
		line_copy(fault->client, sizeof(fault->client), name, end);
	return old || name;
}

static bool read_reset_begin(struct reading *reading)
{
	return find(reading, "GPU reset begin!") || find_ring(reading, "Starting ", " ring reset");
}

static bool read_vram_lost(struct reading *reading)
{
	if (!find(reading, "VRAM is lost due to GPU reset"))
		return false;
	return reading->event->vram_lost = true;
}

static bool read_reset_end(struct reading *reading)
{
	const char *counted = find(reading, "GPU reset(");

	counted = counted ? counted + strspn(counted, "0123456789") : "";
	if (text_after(counted, ") succeeded") || find_ring(reading, "Ring ", " reset succeeded"))
		reading->event->result = RESET_SUCCEEDED;
	/* "..., trying to resume": amdgpu still has most of the reset to do; radeon logs no more unless it fails. */
	else if (find(reading, "GPU reset succeeded"))
		reading->event->result = find(reading, "radeon ") ? RESET_SUCCEEDED : RESET_RESUMING;
	else if (text_after(counted, ") failed") || find(reading, "GPU reset end with ret = -") ||
		 (find(reading, "radeon ") && find(reading, "GPU reset failed")) ||
		 find(reading, "GPU Recovery Failed") || find_ring(reading, "Ring ", " reset fail"))
		reading->event->result = RESET_FAILED;
	else if (find(reading, "GPU recovery disabled."))
		reading->event->result = RESET_DISABLED;
	else
		return false;
	return true;
}

bool kernel_line_read(const struct kernel_line *line, enum kernel_part part, struct kernel_event *event, bool *damaged)
{
	static bool (*const readers[PART_COUNT])(struct reading *) = {
		[PART_FAULT] = read_fault,
		[PART_TIMEOUT] = read_timeout,
		[PART_PROCESS] = read_process,
		[PART_ADDRESS] = read_address,
		[PART_STATUS] = read_status,
		[PART_CLIENT] = read_client,
		[PART_RESET_BEGIN] = read_reset_begin,
		[PART_VRAM_LOST] = read_vram_lost,
		[PART_RESET_END] = read_reset_end,
	};
	struct reading reading = { line, event, false };
	bool found = readers[part](&reading);

	*damaged |= reading.damaged;
	return found;
}

/* "[ 4778.915423] ..." from dmesg, or "Jan 02 08:41:55 host kernel: ..." from the journal. */
static void read_time(const struct kernel_line *line, char *time, size_t size)
{
	const char *text = line->text, *close = memchr(text, ']', MIN(line->own, size));
	const char *tag = memmem(text, line->own, " kernel:", 8);
	const char *host = tag ? memrchr(text, ' ', (size_t)(tag - text)) : NULL;

	if (*text == '[' && close && isdigit((unsigned char)close[-1]))
		line_copy(time, size, text + 1, close);
	else if (host)
		line_copy(time, size, text, host);
}

void kernel_line_origin(const struct kernel_line *line, struct kernel_event *event)
{
	const struct reading reading = { .line = line };
	const char *slot = find(&reading, "amdgpu 0") ?: find(&reading, "amdgpu ") ?: find(&reading, "radeon ");

	slot = slot && slot[-1] == '0' ? slot - 1 : slot;

	size_t length = slot ? strspn(slot, "0123456789abcdef:.") : 0;

	if (length > 12 && length <= sizeof(event->gpu) && slot[length - 1] == ':')
		line_copy(event->gpu, sizeof(event->gpu), slot, slot + length - 1);
	read_time(line, event->time, sizeof(event->time));
}
