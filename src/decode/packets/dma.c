/* Layouts are from the *_sdma_pkt_open.h headers, and for gfx6 from what si_dma.c writes. */
#include "decode/packets/meanings.h"

static void read_buffer(const struct asic *asic, struct packet *packet)
{
	packet_set_buffer(asic, packet, packet_address_at(packet, 1), packet->words[3] & 0xfffff,
			  packet->words[0] >> 16 & 0xf);
}

static void read_gfx6_buffer(const struct asic *asic, struct packet *packet)
{
	uint64_t address = packet_address_at(packet, 1) & ((UINT64_C(1) << 40) - 1);

	packet_set_buffer(asic, packet, address, packet->words[2] >> 12, packet->words[0] >> 20 & 0xf);
}

static void read_fence(const struct asic *asic, struct packet *packet)
{
	packet_set_fence(asic, packet, packet_address_at(packet, 1), packet->words[3], false);
}

static void read_register_write(const struct asic *asic, struct packet *packet)
{
	uint32_t word = packet->words[1];

	/* gfx6 has byte enables above the offset, and sdma_v7_0_ring_emit_wreg() counts bytes. */
	packet->writes.base = asic->chip->gfx_major == 6    ? word & 0xffff
			      : asic->chip->gfx_major >= 12 ? word >> 2
							    : word;
	packet->writes.first_word = 2;
}

static void read_poll(const struct asic *asic, struct packet *packet)
{
	const uint32_t *words = packet->words;
	bool in_memory = words[0] >> 31;
	uint64_t address = in_memory ? packet_address_at(packet, 1) : words[1] >> 2;

	/* To flush HDP it writes one register and polls another, and the drivers do not agree which comes first. */
	if (!(words[0] & 1U << 26))
		packet_set_poll(asic, packet,
				(struct packet_poll){ in_memory, address, words[0] >> 28, words[4], words[3] });
}

const struct packet_meaning sdma_meanings[] = {
	{ .pattern = "NOP", .role = PACKET_PADDING },
	{ .pattern = "INDIRECT", .role = PACKET_CALL, .words = 4, .read = read_buffer },
	{ .pattern = "FENCE", .words = 4, .read = read_fence },
	{ .pattern = "SRBM_WRITE", .words = 3, .read = read_register_write },
	{ .pattern = "POLL_REGMEM", .role = PACKET_WAIT, .words = 6, .read = read_poll },
	{ 0 },
};

const struct packet_meaning gfx6_dma_meanings[] = {
	{ .pattern = "NOP", .role = PACKET_PADDING },
	{ .pattern = "INDIRECT_BUFFER", .role = PACKET_CALL, .words = 3, .read = read_gfx6_buffer },
	{ .pattern = "FENCE", .words = 4, .read = read_fence },
	{ .pattern = "SRBM_WRITE", .words = 3, .read = read_register_write },
	{ .pattern = "POLL_REG_MEM", .role = PACKET_WAIT },
	{ 0 },
};
