#include "decode/hang/coredump.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define TITLE "AMDGPU Device Coredump"
#define BUFFER_WORDS_MAX 0xfffff /* The largest INDIRECT_BUFFER. */

enum section { IN_HEADER, IN_CARD, IN_OTHER_REGISTERS, IN_GFX_REGISTERS, IN_RINGS, IN_BUFFERS };

struct parser {
	struct coredump *dump;
	const struct asic_chip *given_chip;
	enum section section;
	uint32_t gc_version;
	int64_t fault_status;
	bool ended, rings_ended;
	bool is_torn; /* This line is the last, and has no newline. */

	char ring[sizeof(((struct fence_ring *)0)->name)]; /* The ring whose words are being read. */
	int64_t ring_words, words_seen;
	bool is_wanted;
	struct dump_buffer *buffer; /* The one whose words are being read, or NULL. */
};

bool coredump_recognise(const char *text)
{
	return strstr(text, TITLE) || (strstr(text, "Ring timed out details") && strstr(text, "Ring Name:")) ||
	       strstr(text, "Protection fault status register:") || strstr(text, "Ring buffer information\n");
}

static void copy_rest(char *out, size_t size, const char *rest)
{
	if (rest)
		line_copy(out, size, rest, strchr(rest, '\0'));
}

/* "game TGID: 70 thread: render PID: 71". A name has 15 bytes at most, too few to hold both of the first labels. */
static bool read_process_and_thread(struct culprit *culprit, const char *rest, const char *last_label)
{
	for (const char *label = rest, *after; (label = strstr(label, " TGID: ")); label++) {
		uint64_t pid;

		if (line_number(label + strlen(" TGID: "), 10, &pid, &after) &&
		    (after = text_after(after, " thread:")) && after <= last_label) {
			line_copy(culprit->name, sizeof(culprit->name), rest, label);
			line_copy(culprit->thread, sizeof(culprit->thread), after, last_label);
			culprit->pid = line_number_after(label, "TGID:", 10) ?: NOT_GIVEN;
			culprit->tid = line_number_after(last_label, "PID:", 10) ?: NOT_GIVEN;
			return true;
		}
	}
	return false;
}

/* Linux 6.12 has only "game PID: 71". */
static void read_process(struct culprit *culprit, const char *rest)
{
	const char *label = strstr(rest, " PID:");

	/* The process controls its name, so only the last label is certainly the kernel's. */
	for (const char *later; label && (later = strstr(label + 1, " PID:"));)
		label = later;
	if (!label || read_process_and_thread(culprit, rest, label))
		return;
	line_copy(culprit->name, sizeof(culprit->name), rest, label);
	culprit->pid = line_number_after(label, "PID:", 10) ?: NOT_GIVEN;
}

/* "HWIP: GC[1][0]: v9.1.0.0.0" */
static uint32_t read_version(const char *line)
{
	const char *at = line_after(line, "]: v");
	uint32_t version = 0;
	uint64_t part;

	for (int i = 0; i < 3; i++, at += *at == '.') {
		if (!line_number(at, 10, &part, &at) || part > UINT8_MAX)
			return 0;
		version = version << 8 | (uint32_t)part;
	}
	return version;
}

static void read_fact(struct parser *parser, const char *line)
{
	struct coredump *dump = parser->dump;
	const char *rest;

	if (parser->section == IN_HEADER) {
		copy_rest(dump->kernel, sizeof(dump->kernel), text_after(line, "kernel:"));
		copy_rest(dump->time, sizeof(dump->time), text_after(line, "time:"));
		if (text_after(line, "pasid:"))
			dump->pasid = line_number_after(line, ":", 10);
		if (text_after(line, "vmid:") && dump->pasid && line_number_after(line, ":", 10) < VMID_COUNT)
			dump->vmid = line_number_after(line, ":", 10);
	}
	if ((rest = text_after(line, "process_name:")))
		read_process(&dump->culprit, rest);
	else if (text_after(line, "SOC Device id:"))
		dump->device_id = line_number_after(line, ":", 10);
	else if (text_after(line, "HWIP: GC[") && !parser->gc_version)
		parser->gc_version = read_version(line);
	else if (text_after(line, "IP Type:"))
		copy_rest(dump->ring.fences.name, sizeof(dump->ring.fences.name), line_after(line, "Ring Name:"));
	else if (*line == '[' && (rest = strstr(line, "] Page fault observed")))
		line_copy(dump->fault.hub, sizeof(dump->fault.hub), line + 1, rest);
	else if ((rest = text_after(line, "Faulty page starting at address:")))
		dump->fault.has_address = line_number(rest, 16, &dump->fault.address, NULL) == 16;
	else if (text_after(line, "Protection fault status register:") && !parser->is_torn)
		parser->fault_status = line_number_after(line, ":", 16);
}

/* "mmGRBM_STATUS 0xe5c83028" */
static void read_register(struct parser *parser, const char *line)
{
	const char *name = text_after(line, "mm") ?: text_after(line, "reg"), *end = strchr(line, ' ');
	char plain[sizeof(parser->dump->registers.value->name)];
	uint64_t value;

	/* The registers of each queue follow "num_mec:", "num_me:" or "num_xcc:". */
	if (text_after(line, "num_")) {
		parser->section = IN_OTHER_REGISTERS;
	} else if (name && line_number(end, 16, &value, NULL) == 8) {
		line_copy(plain, sizeof(plain), name, end);
		status_add(&parser->dump->registers, plain, (uint32_t)value);
	}
}

static void read_pointers(struct coredump *dump, const char *line)
{
	int64_t mask = line_number_after(line, "RB mask:", 16);
	uint64_t rptr, wptr;

	dump->has_pointers = mask > 0 && !(mask & (mask + 1)) &&
			     line_number(line_after(line, "Rptr:"), 16, &rptr, NULL) &&
			     line_number(line_after(line, "Wptr:"), 16, &wptr, NULL) && (uint32_t)rptr != UINT32_MAX;
	if (dump->has_pointers) {
		dump->ring.rptr = (uint32_t)rptr & (uint32_t)mask;
		dump->ring.wptr = dump->ring.driver_wptr = (uint32_t)wptr & (uint32_t)mask;
	}
}

static void read_word(struct parser *parser, const char *line)
{
	struct coredump *dump = parser->dump;
	uint64_t offset, word;
	const char *end;

	if (!line_number(line, 16, &offset, &end) || !line_number(end, 16, &word, NULL) || word > UINT32_MAX)
		return;
	if (parser->is_wanted && dump->ring.words && !dump->damaged_line) {
		if (parser->words_seen < parser->ring_words && offset == 4 * (uint64_t)parser->words_seen)
			dump->ring.words[parser->words_seen] = (uint32_t)word;
		else
			dump->damaged_line = dump->lines;
		/* A ring that is cut off is walked only if it has all the words up to its pointers. */
		if (parser->words_seen + 1 == parser->ring_words ||
		    (dump->ring.rptr <= dump->ring.wptr && parser->words_seen > dump->ring.wptr))
			dump->ring.word_count = (size_t)parser->ring_words;
		if (dump->damaged_line)
			dump->ring.word_count = 0;
	}
	parser->words_seen++;
}

static void read_ring_line(struct parser *parser, const char *line)
{
	struct ring_capture *ring = &parser->dump->ring;

	if (text_after(line, "0x")) {
		read_word(parser, line);
	} else if (text_after(line, "ring name:")) {
		copy_rest(parser->ring, sizeof(parser->ring), line_after(line, ":"));
		parser->is_wanted = !ring->words && !strcmp(parser->ring, ring->fences.name);
		parser->ring_words = NOT_GIVEN;
		parser->words_seen = 0;
	} else if (!strcmp(line, "Ring contents unavailable")) {
		parser->words_seen = parser->ring_words;
	} else if (text_after(line, "Rptr:") && parser->is_wanted && !ring->words && !parser->is_torn) {
		read_pointers(parser->dump, line);
	} else if (text_after(line, "Ring size in dwords:") && parser->ring_words == NOT_GIVEN) {
		parser->ring_words = line_number_after(line, ":", 10);
		if (parser->is_wanted && parser->dump->has_pointers &&
		    parser->ring_words > MAX(ring->rptr, ring->wptr) &&
		    parser->ring_words <= (int64_t)RING_FILE_MAX / 4)
			ring->words = memory_new((size_t)parser->ring_words, sizeof(*ring->words));
	}
}

/* The dump's own word comes before the user's. */
static const struct asic_chip *find_chip(const struct parser *parser)
{
	const struct asic_chip *chip = asic_chip_by_gc_version(parser->gc_version);
	int64_t id = parser->dump->device_id;

	if (!chip && id > 0 && id <= UINT16_MAX)
		chip = asic_chip_by_pci_id((uint16_t)id);
	return chip ?: parser->given_chip;
}

/* 0 if unknown. */
static uint32_t find_gc_version(const struct parser *parser)
{
	const struct asic_chip *chip = find_chip(parser);

	return chip ? chip->gc_version : parser->gc_version;
}

/* "IB #0 0xffff800100002000 14 dw" */
static void start_buffer(struct parser *parser, const char *line)
{
	struct coredump *dump = parser->dump;
	uint64_t number, address, size;
	const char *at;

	parser->section = IN_BUFFERS;
	parser->buffer = NULL;
	if (!line_number(line, 10, &number, &at) || !line_number(at, 16, &address, &at) ||
	    !line_number(at, 10, &size, &at) || !text_after(at, " dw") || size > BUFFER_WORDS_MAX ||
	    dump->buffer_count == DUMP_BUFFERS_MAX)
		return;
	address = vm_address_in(asic_has_wide_addresses(find_gc_version(parser)), address);
	if (!address)
		return;
	parser->buffer = &dump->buffer[dump->buffer_count++];
	*parser->buffer = (struct dump_buffer){ .address = address, .size = size };
}

static void read_buffer_word(struct parser *parser, const char *line)
{
	struct dump_buffer *buffer = parser->buffer;
	uint64_t word;

	if (!buffer || !*line || buffer->count == buffer->size)
		return;
	if (text_after(line, "0x") && line_number(line, 16, &word, NULL) == 8) {
		*ARRAY_APPEND(buffer->words, buffer->count, buffer->capacity) = (uint32_t)word;
	} else if (text_after(line, "0x") && !parser->is_torn) {
		parser->dump->damaged_line = parser->dump->damaged_line ?: parser->dump->lines;
		parser->buffer = NULL;
	}
}

static void read_line(struct parser *parser, const char *line)
{
	const char *ip = text_after(line, "IP: ");

	parser->rings_ended |= text_after(line, "VRAM lost check is skipped!") || text_after(line, "VRAM is lost");
	if (strstr(line, TITLE))
		parser->ended = parser->section != IN_HEADER || *parser->dump->time;
	else if (text_after(line, "VRAM is lost due to GPU reset"))
		parser->dump->vram_lost = true;
	else if (text_after(line, "IB #"))
		start_buffer(parser, line + strlen("IB #"));
	else if (parser->section == IN_BUFFERS)
		read_buffer_word(parser, line);
	else if (parser->section == IN_RINGS)
		read_ring_line(parser, line);
	else if (!strcmp(line, "Ring buffer information"))
		parser->section = IN_RINGS;
	else if (ip)
		parser->section = text_after(ip, "gfx_") ? IN_GFX_REGISTERS : IN_OTHER_REGISTERS;
	else if (parser->section == IN_GFX_REGISTERS)
		read_register(parser, line);
	else if (!strcmp(line, "SOC Information") || !strcmp(line, "Ring timed out details"))
		parser->section = IN_CARD;
	else
		read_fact(parser, line);
}

/* An old kernel's dump is only the header, so it looks the same as one truncated at the end of a line. */
static void note_cut(const struct parser *parser, bool ends_in_a_line)
{
	struct coredump *dump = parser->dump;
	const struct dump_buffer *buffer = parser->buffer;
	/* Linux 7.3 leaves out the rings that have no work. */
	bool may_have_no_ring = dump->pasid != NOT_GIVEN && !*dump->ring.fences.name;

	if (parser->section == IN_HEADER && (ends_in_a_line || !*dump->time))
		text_copy(dump->cut_in, sizeof(dump->cut_in), "the header");
	else if (parser->section == IN_CARD)
		text_copy(dump->cut_in, sizeof(dump->cut_in), "the part before the registers");
	else if (parser->section == IN_GFX_REGISTERS || parser->section == IN_OTHER_REGISTERS)
		text_copy(dump->cut_in, sizeof(dump->cut_in), "the registers");
	else if (parser->section == IN_RINGS && *parser->ring &&
		 (parser->ring_words <= 0 || parser->words_seen < parser->ring_words))
		text_format(dump->cut_in, sizeof(dump->cut_in), "ring %s", parser->ring);
	else if (parser->section == IN_RINGS && !*parser->ring && !parser->rings_ended && !may_have_no_ring)
		text_copy(dump->cut_in, sizeof(dump->cut_in), "the rings");
	else if (parser->section == IN_BUFFERS &&
		 (buffer ? buffer->count < buffer->size && (buffer->count || ends_in_a_line) : ends_in_a_line))
		text_copy(dump->cut_in, sizeof(dump->cut_in), "the job's buffers");
}

/* As video memory reads once the card is lost. */
static void drop_all_ones(struct dump_buffer *buffer)
{
	for (size_t i = 0; i < buffer->count; i++)
		if (buffer->words[i] != UINT32_MAX)
			return;
	buffer->count = 0;
}

void coredump_parse(const char *text, const struct asic_chip *chip, struct coredump *dump)
{
	struct parser parser = { .dump = dump, .given_chip = chip, .fault_status = NOT_GIVEN };
	bool ends_in_a_line = !text_ends_with(text, "\n");
	char line[HANG_LINE_MAX];

	*dump = (struct coredump){ .device_id = NOT_GIVEN,
				   .culprit = CULPRIT_UNKNOWN,
				   .pasid = NOT_GIVEN,
				   .vmid = NOT_GIVEN,
				   .fault = PAGE_FAULT_UNKNOWN };
	for (const char *at = text; at && !parser.ended;) {
		at = line_take(at, line);
		dump->lines++;
		parser.is_torn = !at && ends_in_a_line;
		read_line(&parser, line);
	}
	note_cut(&parser, ends_in_a_line);
	for (size_t i = 0; i < dump->buffer_count; i++)
		drop_all_ones(&dump->buffer[i]);
	dump->chip = find_chip(&parser);

	/* The kernel calls every hub but the first "mmhub", the other XCCs' graphics hubs too. */
	if (dump->chip && asic_has_xccs(dump->chip) && !strcmp(dump->fault.hub, "mmhub"))
		*dump->fault.hub = '\0';

	/* The kernel always says "Page fault observed"; it records only faults whose status is not 0. */
	dump->has_fault = parser.fault_status > 0;

	uint32_t gc_version = find_gc_version(&parser);

	if (dump->has_fault && gc_version) {
		int gfx_major = (int)(gc_version >> 16);
		enum fault_layout layout = asic_has_wide_addresses(gc_version) ? FAULT_GFX12_1
					   : gfx_major < 9		       ? FAULT_GFX6
									       : FAULT_GFX9;

		fault_set_status(&dump->fault, (uint32_t)parser.fault_status, layout);
		fault_name_client(&dump->fault, gfx_major, layout);
	} else {
		dump->fault.status = parser.fault_status;
	}
}

void coredump_clear(struct coredump *dump)
{
	ring_clear(&dump->ring);
	for (size_t i = 0; i < dump->buffer_count; i++)
		free(dump->buffer[i].words);
	*dump = (struct coredump){ 0 };
}

const struct dump_buffer *coredump_buffer_at(const struct coredump *dump, uint64_t address)
{
	for (size_t i = 0; i < dump->buffer_count; i++)
		if (address - dump->buffer[i].address < 4 * dump->buffer[i].size)
			return &dump->buffer[i];
	return NULL;
}

uint64_t coredump_fetched_buffer(const struct coredump *dump)
{
	int64_t low = status_get(&dump->registers, "CP_IB1_BASE_LO"),
		high = status_get(&dump->registers, "CP_IB1_BASE_HI");

	if (!text_after(dump->ring.fences.name, "gfx") || low == NOT_GIVEN || high == NOT_GIVEN)
		return 0;
	return (uint64_t)(high & 0xffff) << 32 | (uint64_t)low;
}

static struct json_object *buffers_to_json(const struct coredump *dump)
{
	struct json_object *list = json_object_new_array();

	for (size_t i = 0; i < dump->buffer_count; i++) {
		struct json_object *item = json_push(list, json_object_new_object());

		json_set(item, "address", json_new_hex(dump->buffer[i].address));
		json_set(item, "words", json_given_number((int64_t)dump->buffer[i].size));
		json_set(item, "words_in_dump", json_given_number((int64_t)dump->buffer[i].count));
	}
	return list;
}

void coredump_to_json(struct json_object *object, const struct coredump *dump)
{
	json_set(object, "kernel", json_given_text(dump->kernel));
	json_set(object, "time", json_given_text(dump->time));
	json_set(object, "gfx", json_new_text(dump->chip ? dump->chip->isa : NULL));
	json_set(object, "device_id", json_given_hex(dump->device_id));
	culprit_to_json(object, &dump->culprit);
	json_set(object, "pasid", json_given_number(dump->pasid));
	json_set(object, "vmid", json_given_number(dump->vmid));
	json_set(object, "buffers", buffers_to_json(dump));
	json_set(object, "ring", json_given_text(dump->ring.fences.name));
	json_set(object, "rptr", dump->has_pointers ? json_given_number(dump->ring.rptr) : NULL);
	json_set(object, "wptr", dump->has_pointers ? json_given_number(dump->ring.wptr) : NULL);

	struct json_object *fault = json_set(object, "page_fault", dump->has_fault ? json_object_new_object() : NULL);

	if (fault)
		fault_to_json(fault, &dump->fault);
	json_set(object, "vram_lost", dump->vram_lost ? json_object_new_boolean(true) : NULL);
	json_set(object, "registers", status_to_json(&dump->registers));
	json_set(object, "cut_off_at_line", *dump->cut_in ? json_given_number((int64_t)dump->lines) : NULL);
	json_set(object, "damaged_line", dump->damaged_line ? json_given_number((int64_t)dump->damaged_line) : NULL);
}
