/* Layouts are from sid.h, soc15d.h and nvd.h, and from what the gfx_v*_ring_emit_*() functions write. */
#include "base/text.h"
#include "decode/packets/meanings.h"

#define CONFIG_REGISTERS 0x2000
#define SH_REGISTERS 0x2c00
#define CONTEXT_REGISTERS 0xa000
#define UCONFIG_REGISTERS 0xc000

#define ONE_WORD_NOP 0xffff1000
#define BUFFER_SIZE_MASK 0xfffff
#define BUFFER_CHAIN (1U << 20)
#define BUFFER_VMID(control) ((control) >> 24 & 0xf)
#define FENCE_DATA_SELECT(word) ((word) >> 29)
#define FENCE_INTERRUPT_SELECT(word) ((word) >> 24 & 7)
#define WRITE_DESTINATION(control) ((control) >> 8 & 0xf)
#define WRITE_ONE_ADDRESS (1U << 16)
#define WAIT_IN_MEMORY (1U << 4)
#define WAIT_AFTER_WRITE (1U << 6)

enum { DATA_32_BITS = 1, DATA_64_BITS = 2, INTERRUPT_AFTER_WRITE = 2 };

/* Drivers put trace markers in NOPs. Those are not treated as padding, so that their words are shown. */
static void read_nop(const struct asic *asic, struct packet *packet)
{
	(void)asic;
	for (size_t i = 1; i < packet->count && packet->role == PACKET_PADDING; i++)
		if (packet->words[i] && packet->words[i] != ONE_WORD_NOP)
			packet->role = PACKET_OTHER;
}

static void read_buffer(const struct asic *asic, struct packet *packet)
{
	uint32_t control = packet->words[3];

	if (packet->count > 4) { /* COND_INDIRECT_BUFFER has the same opcode, and two targets. */
		packet->role = PACKET_OTHER;
		packet->labels = "";
		text_copy(packet->summary, sizeof(packet->summary), "conditional, so not followed");
		return;
	}
	if (control & BUFFER_CHAIN)
		packet->role = PACKET_CHAIN;
	packet_set_buffer(asic, packet, packet_address_at(packet, 1), control & BUFFER_SIZE_MASK, BUFFER_VMID(control));
}

static void set_fence(const struct asic *asic, struct packet *packet, uint32_t select, uint64_t address, uint32_t value)
{
	if (FENCE_DATA_SELECT(select) == DATA_32_BITS || FENCE_DATA_SELECT(select) == DATA_64_BITS)
		packet_set_fence(asic, packet, address, value, FENCE_INTERRUPT_SELECT(select) == INTERRUPT_AFTER_WRITE);
}

static void read_end_of_pipe(const struct asic *asic, struct packet *packet)
{
	set_fence(asic, packet, packet->words[3], packet_address_at(packet, 2), packet->words[4]);
}

static void read_release(const struct asic *asic, struct packet *packet)
{
	set_fence(asic, packet, packet->words[2], packet_address_at(packet, 3), packet->words[5]);
}

static void read_wait(const struct asic *asic, struct packet *packet)
{
	const uint32_t *words = packet->words;
	struct packet_poll poll = { words[1] & WAIT_IN_MEMORY, packet_address_at(packet, 2), words[1], words[5],
				    words[4] };

	if (!poll.in_memory)
		poll.address = words[words[1] & WAIT_AFTER_WRITE ? 3 : 2];
	packet_set_poll(asic, packet, poll);
}

static void read_write_data(const struct asic *asic, struct packet *packet)
{
	(void)asic;
	if (WRITE_DESTINATION(packet->words[1]))
		return;
	packet->writes.layout = packet->words[1] & WRITE_ONE_ADDRESS ? WRITES_SAME : WRITES_RUN;
	packet->writes.base = packet->words[2];
	packet->writes.first_word = 4;
}

static void read_set(const struct asic *asic, struct packet *packet)
{
	(void)asic;
	if (packet->writes.layout == WRITES_RUN)
		packet->writes.base += packet->words[1] & 0xffff;
	packet->writes.first_word = packet->writes.layout == WRITES_PAIRS ? 1 : 2;
}

static void read_dispatch(const struct asic *asic, struct packet *packet)
{
	(void)asic;
	text_format(packet->summary, sizeof(packet->summary), "%u x %u x %u", packet->words[1], packet->words[2],
		    packet->words[3]);
}

#define SETS(name, how, base) \
	{ \
		name, PACKET_OTHER, 2, read_set, how, base \
	}
#define MEANS(name, what, ...) \
	{ \
		.pattern = name, .role = what, __VA_ARGS__ \
	}

const struct packet_meaning pm4_meanings[] = {
	MEANS("NOP", PACKET_PADDING, .read = read_nop),
	SETS("SET_SH_REG", WRITES_RUN, SH_REGISTERS),
	SETS("SET_SH_REG_INDEX", WRITES_RUN, SH_REGISTERS),
	SETS("SET_SH_REG_PAIRS", WRITES_PAIRS, SH_REGISTERS),
	SETS("SET_SH_REG_PAIRS_PACKED*", WRITES_PACKED, SH_REGISTERS),
	SETS("SET_CONTEXT_REG", WRITES_RUN, CONTEXT_REGISTERS),
	SETS("SET_CONTEXT_REG_INDEX", WRITES_RUN, CONTEXT_REGISTERS),
	SETS("SET_CONTEXT_REG_PAIRS", WRITES_PAIRS, CONTEXT_REGISTERS),
	SETS("SET_CONTEXT_REG_PAIRS_PACKED", WRITES_PACKED, CONTEXT_REGISTERS),
	SETS("SET_UCONFIG_REG", WRITES_RUN, UCONFIG_REGISTERS),
	SETS("SET_UCONFIG_REG_INDEX", WRITES_RUN, UCONFIG_REGISTERS),
	SETS("SET_UCONFIG_REG_PAIRS", WRITES_PAIRS, UCONFIG_REGISTERS),
	SETS("SET_CONFIG_REG", WRITES_RUN, CONFIG_REGISTERS),
	MEANS("WRITE_DATA", PACKET_OTHER, .words = 5, .read = read_write_data),
	MEANS("INDIRECT_BUFFER", PACKET_CALL, .words = 4, .read = read_buffer),
	MEANS("INDIRECT_BUFFER_CONST", PACKET_CALL, .words = 4, .read = read_buffer),
	MEANS("INDIRECT_BUFFER_CNST", PACKET_CALL, .words = 4, .read = read_buffer),
	MEANS("EVENT_WRITE_EOP", PACKET_OTHER, .words = 6, .read = read_end_of_pipe),
	MEANS("RELEASE_MEM", PACKET_OTHER, .words = 7, .read = read_release),
	MEANS("WAIT_REG_MEM", PACKET_WAIT, .words = 7, .read = read_wait),
	MEANS("WAIT_*", PACKET_WAIT),
	MEANS("DRAW_PREAMBLE", PACKET_OTHER),
	MEANS("DRAW_MULTI_PREAMBLE", PACKET_OTHER),
	MEANS("DRAW_*", PACKET_DRAW),
	MEANS("DISPATCH_DIRECT*", PACKET_DISPATCH, .words = 5, .read = read_dispatch),
	MEANS("DISPATCH_INDIRECT*", PACKET_DISPATCH),
	MEANS("DISPATCH_MESH_*", PACKET_DRAW),
	MEANS("DISPATCH_TASKMESH_GFX", PACKET_DRAW),
	MEANS("DISPATCH_TASKMESH_*", PACKET_DISPATCH),
	{ 0 },
};
