#include "decode/hang/kernel/report_line.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define TASK_NAME_MAX 17 /* TASK_COMM_LEN, and a space. */
#define PAGE_SHIFT 12
#define GFX6_STATUS_VMID 0x1e000000

struct reading {
	const struct kernel_line *line;
	struct kernel_event *event;
	bool damaged;
};

/* What follows the marker, if that begins at or after `from` and in the line itself. */
static const char *find_from(const struct reading *reading, const char *from, const char *marker)
{
	const char *found = strstr(from, marker);

	return found && found < reading->line->text + reading->line->own ? found + strlen(marker) : NULL;
}

/* As in `dmesg | grep "GPU reset begin!"`, but not in a value of JSON. */
static bool opens_quotation(const struct kernel_line *line, const char *at)
{
	return !*line->gpu && !*line->time && at - line->text >= 3 && strchr("\"'`", at[-1]) && at[-2] == ' ' &&
	       at[-3] != ':';
}

static const char *find(const struct reading *reading, const char *marker)
{
	const char *rest = find_from(reading, reading->line->text, marker);

	return rest && !opens_quotation(reading->line, rest - strlen(marker)) ? rest : NULL;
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

/* RADV and ROCm do not pad their numbers, so one is whole only if something follows it. */
static bool terminated_hex(struct reading *reading, const char *text, uint64_t *value)
{
	const char *end;
	bool whole = line_number(text, 16, value, &end) && *end && *end != 'x';

	reading->damaged |= !whole;
	return whole;
}

static bool read_program_fault(struct reading *reading)
{
	struct kernel_event *event = reading->event;
	const char *rocm = find(reading, "Memory access fault by GPU node");
	const char *address = find(reading, "GPUVM fault detected at address") ?: find(reading, "Failing VM page:");

	if (!rocm && !address)
		return false;
	event->from_program = true;
	event->fault.has_address =
		terminated_hex(reading, address ?: line_after(rocm, "on address"), &event->fault.address);
	if (rocm && strstr(rocm, "on address (nil)")) {
		event->fault.has_address = true;
		reading->damaged = false;
	}
	if (rocm && strstr(rocm, "Reason: Page not present"))
		event->fault.permissions = PERMISSION_VALID;
	if (rocm && strstr(rocm, "Write access to a read-only page")) {
		event->fault.access = FAULT_WRITE;
		event->fault.permissions = PERMISSION_WRITE;
	}
	return true;
}

static bool read_fault(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *rest = find(reading, "page fault (src_id:");
	const char *hub = strstr(reading->line->text, "[gfxhub") ?: strstr(reading->line->text, "[mmhub");

	if (!rest)
		return find(reading, "GPU fault detected:") || read_program_fault(reading);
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

	if (rest && text_after(rest, " emitted fence")) /* The video scheduler's, which is not a job. */
		return false;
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
	if (whole_hex(reading, page ?: bytes, page ? 8 : 16, &value) && value != (page ? UINT32_MAX : UINT64_MAX)) {
		fault->address = page ? value << PAGE_SHIFT : value;
		fault->has_address = true;
	}
	return true;
}

static bool read_status(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *old = find(reading, "VM_CONTEXT1_PROTECTION_FAULT_STATUS");
	const char *rest = old ?: find(reading, "VM_L2_PROTECTION_FAULT_STATUS:") ?:
				  find(reading, "VM_L2_PROTECTION_FAULT_STATUS_LO32:");
	uint64_t value;

	if (!rest)
		return false;

	/* Only RADV has a colon and a space before the number. */
	const char *unpadded = old ? text_after(rest, ": ") : text_after(rest, " ");

	if (!(unpadded ? terminated_hex(reading, unpadded, &value) : whole_hex(reading, rest, 8, &value)) ||
	    value > UINT32_MAX)
		return true;

	enum fault_layout layout = old ? FAULT_GFX6 : FAULT_GFX9;

	/* RADV gives gfx9's status the older name. A program's VMID is never 0, as it then would be. */
	if (old && unpadded && !(value & GFX6_STATUS_VMID))
		layout = FAULT_GFX9;
	/* gfx12.0's mmhub has this name too, but no number. */
	if (find(reading, "STATUS_LO32:") && (find(reading, "GCVM_") || strpbrk(fault->hub, "0123456789")))
		layout = FAULT_GFX12_1;
	fault_set_status(fault, (uint32_t)value, layout);
	return true;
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

/* The kernel prints the status's fields even when it is 0, or all ones. */
static bool fields_are_valid(const struct page_fault *fault)
{
	return fault->status && fault->status != UINT32_MAX;
}

static bool read_client(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *old = find(reading, "VM fault (0x"), *radv = find(reading, "CLIENT_ID: (");
	const char *name = radv ?: find(reading, "Faulty UTCL2 client ID:");
	const char *end = name ? strstr(name, radv ? ") 0x" : " (0x") : NULL;

	if (old && fault->status != UINT32_MAX)
		read_old_summary(fault, old);
	else if (end && fields_are_valid(fault) && strncasecmp(name + (*name == ' '), "unknown", 7))
		line_copy(fault->client, sizeof(fault->client), name, end);
	return old || name;
}

static bool read_permissions(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *rest = find(reading, "PERMISSION_FAULTS: 0x");
	uint64_t value;

	if (line_number(rest, 16, &value, NULL) && fields_are_valid(fault) && fault->permissions == NOT_GIVEN)
		fault->permissions = (int64_t)(value & 15);
	return rest;
}

static bool read_access(struct reading *reading)
{
	struct page_fault *fault = &reading->event->fault;
	const char *rest = text_after(reading->line->text + reading->line->body, "RW: 0x");

	if (rest && (*rest == '0' || *rest == '1') && fields_are_valid(fault) && !fault->access)
		fault->access = *rest == '1' ? FAULT_WRITE : FAULT_READ;
	return rest;
}

/* "Starting gfx_v8_0 IP block soft reset", and likewise its result. */
static bool find_block(struct reading *reading, const char *before)
{
	struct kernel_event *event = reading->event;

	if (!find_ring(reading, before, " IP block soft reset"))
		return false;
	text_copy(event->block, sizeof(event->block), event->ring);
	*event->ring = '\0';
	event->scope = SCOPE_BLOCK;
	return true;
}

static bool find_ring_reset(struct reading *reading, const char *before, const char *verb)
{
	if (!find_ring(reading, before, verb))
		return false;
	reading->event->scope = SCOPE_RING;
	return true;
}

static bool read_reset_begin(struct reading *reading)
{
	const char *rest = find(reading, "GPU reset begin!") ?: find(reading, "GPU jobs stop begin!");

	if (!rest)
		return find_ring_reset(reading, "Starting ", " ring reset") || find_block(reading, "Starting ");
	reading->event->scope = SCOPE_GPU;
	if (text_after(rest, ". Source:"))
		reading->event->source = line_number_after(rest, "Source:", 10);
	return true;
}

static bool read_method(struct reading *reading)
{
	static const char *const methods[] = { "MODE1", "MODE2", "BACO", "PCI", "Link" };
	const char *body = reading->line->text + reading->line->body;

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		const char *rest = text_after(body, methods[i]);

		if (rest && (text_after(rest, " reset") || text_after(rest, " CONFIG reset")))
			return text_copy(reading->event->method, sizeof(reading->event->method), methods[i]);
	}
	return false;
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
	if (text_after(counted, ") succeeded") || find_ring_reset(reading, "Ring ", " reset succeeded") ||
	    find_block(reading, "Successful "))
		reading->event->result = RESET_SUCCEEDED;
	/* "..., trying to resume": amdgpu still has most of the reset to do; radeon logs no more unless it fails. */
	else if (find(reading, "GPU reset succeeded"))
		reading->event->result = find(reading, "radeon ") ? RESET_SUCCEEDED : RESET_RESUMING;
	else if (text_after(counted, ") failed") || find(reading, "GPU reset end with ret = -") ||
		 (find(reading, "radeon ") && find(reading, "GPU reset failed")) ||
		 find(reading, "GPU Recovery Failed") || find_ring_reset(reading, "Ring ", " reset fail") ||
		 find_block(reading, "Failed "))
		reading->event->result = RESET_FAILED;
	else if (find(reading, "GPU recovery disabled."))
		reading->event->result = RESET_DISABLED;
	else
		return false;
	if (!reading->event->scope && reading->event->result != RESET_DISABLED)
		reading->event->scope = SCOPE_GPU;
	return true;
}

/* amdgpu sends this only once it has recovered (drm_drv.c). */
static bool read_wedged(struct reading *reading)
{
	const char *rest = find(reading, "device wedged, ");

	if (!rest)
		return false;
	if (text_after(rest, "but ") || text_after(rest, "needs recovery"))
		reading->event->result = *rest == 'b' ? RESET_SUCCEEDED : RESET_FAILED;
	return reading->event->wedged = true;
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
		[PART_PERMISSIONS] = read_permissions,
		[PART_ACCESS] = read_access,
		[PART_RESET_BEGIN] = read_reset_begin,
		[PART_METHOD] = read_method,
		[PART_VRAM_LOST] = read_vram_lost,
		[PART_RESET_END] = read_reset_end,
		[PART_WEDGED] = read_wedged,
	};
	struct reading reading = { line, event, false };
	bool found = readers[part](&reading);

	*damaged |= reading.damaged;
	return found;
}
