#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "decode/packets/meanings.h"

#define PM4_TYPE(header) ((header) >> 30)
#define PM4_OPCODE(header) ((header) >> 8 & 0xff)

/* Every type 3 packet gives its length, so one with a new opcode can be stepped over. */
static const struct asic_packet unknown_pm4 = { "UNKNOWN", "", .words = 2, .count_mask = 0x3fff0000 };

static size_t find_kind(const struct packet_decoder *decoder, const uint32_t *words, size_t available,
			struct asic_packet *kind)
{
	if (!asic_find_packet(decoder->asic->chip, decoder->format, words[0], kind)) {
		if (decoder->format != ASIC_PM4 || PM4_TYPE(words[0]) != 3)
			return 0;
		*kind = unknown_pm4;
	}
	if (!kind->count_mask || kind->count_word >= available)
		return kind->words;
	return kind->words + ((words[kind->count_word] & kind->count_mask) >> __builtin_ctz(kind->count_mask));
}

size_t packet_length(const struct packet_decoder *decoder, const uint32_t *words, size_t available)
{
	struct asic_packet kind;

	return find_kind(decoder, words, available, &kind);
}

static bool name_fits(const char *pattern, const char *name)
{
	size_t stem = strcspn(pattern, "*");

	return pattern[stem] ? !strncmp(pattern, name, stem) : !strcmp(pattern, name);
}

static void interpret(const struct packet_decoder *decoder, struct packet *packet)
{
	const struct packet_meaning *meaning = pm4_meanings;

	if (decoder->format == ASIC_DMA)
		meaning = decoder->asic->chip->gfx_major == 6 ? gfx6_dma_meanings : sdma_meanings;
	while (meaning->pattern && !name_fits(meaning->pattern, packet->name))
		meaning++;
	if (!meaning->pattern || packet->count < meaning->words)
		return;
	packet->role = meaning->role;
	packet->writes.layout = meaning->layout;
	packet->writes.base = meaning->register_base;
	if (meaning->read)
		meaning->read(decoder->asic, packet);
}

void packet_decode(const struct packet_decoder *decoder, const uint32_t *words, size_t available, struct packet *packet)
{
	struct asic_packet kind;
	size_t length = find_kind(decoder, words, available, &kind);

	*packet = (struct packet){ .name = "FAULT", .labels = "", .role = PACKET_FAULT, .words = words, .count = 1 };
	if (!length) {
		text_format(packet->summary, sizeof(packet->summary), "0x%08x starts no known packet", words[0]);
	} else if (length > available) {
		packet->count = available;
		text_format(packet->summary, sizeof(packet->summary),
			    "truncated %s: it needs %zu words, and %zu are left", kind.name, length, available);
	} else {
		*packet = (struct packet){ .name = kind.name, .labels = kind.labels, .words = words, .count = length };
		if (kind.name == unknown_pm4.name)
			text_format(packet->summary, sizeof(packet->summary), "opcode 0x%02x", PM4_OPCODE(words[0]));
		interpret(decoder, packet);
	}
}

bool packet_write_at(const struct packet *packet, size_t index, struct register_write *write)
{
	enum write_layout layout = packet->writes.layout;
	size_t first = packet->writes.first_word;
	size_t group = layout == WRITES_PAIRS ? first + 2 * index : first + 3 * (index / 2);
	size_t word = layout == WRITES_PAIRS	? group + 1
		      : layout == WRITES_PACKED ? group + 1 + index % 2
						: first + index;

	if (!first || word >= packet->count)
		return false;
	*write = (struct register_write){ .offset = packet->writes.base, .value = packet->words[word], .word = word };
	if (layout == WRITES_RUN)
		write->offset += (uint32_t)index;
	else if (layout != WRITES_SAME)
		write->offset += packet->words[group] >> 16 * (word - group - 1) & 0xffff;
	return true;
}

const char *packet_role_name(enum packet_role role)
{
	static const char *const names[] = {
		[PACKET_OTHER] = "other", [PACKET_PADDING] = "padding",	  [PACKET_CALL] = "call",
		[PACKET_CHAIN] = "chain", [PACKET_FENCE] = "fence",	  [PACKET_WAIT] = "wait",
		[PACKET_DRAW] = "draw",	  [PACKET_DISPATCH] = "dispatch", [PACKET_FAULT] = "fault",
	};

	return names[role];
}

void packet_describe(char *out, size_t size, const struct packet *packet)
{
	text_copy(out, size, packet->name);
	if (*packet->summary)
		text_append(out, size, " (%s)", packet->summary);
	if (packet->depth)
		text_append(out, size, " at %u@0x%" PRIx64, packet->vmid, packet->address);
	else
		text_append(out, size, " at word %" PRIu64 " of the ring", packet->address);
}
