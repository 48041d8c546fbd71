#include "decode/packets/meanings.h"

#include <inttypes.h>

#include "base/text.h"
#include "decode/vm/reader.h"

char *packet_register_name(char out[ASIC_NAME_MAX], const struct asic *asic, uint32_t offset)
{
	struct asic_register reg;

	if (asic_register_by_offset(asic, offset, &reg))
		return text_copy(out, ASIC_NAME_MAX, reg.name);
	return text_format(out, ASIC_NAME_MAX, "register 0x%x", offset);
}

uint64_t packet_pointer(const struct asic *asic, uint64_t pointer)
{
	return vm_address_in(asic->chip && asic_has_wide_addresses(asic->chip->gc_version), pointer);
}

void packet_set_buffer(const struct asic *asic, struct packet *packet, uint64_t address, uint32_t words, unsigned vmid)
{
	packet->target.address = packet_pointer(asic, address);
	packet->target.value = words;
	packet->target.vmid = vmid;
	text_format(packet->summary, sizeof(packet->summary), "%s %u words at 0x%" PRIx64,
		    packet->role == PACKET_CHAIN ? "goes on with" : "calls", words, packet->target.address);
}

void packet_set_fence(const struct asic *asic, struct packet *packet, uint64_t address, uint32_t value, bool interrupts)
{
	packet->role = PACKET_FENCE;
	packet->target.address = packet_pointer(asic, address);
	packet->target.value = value;
	packet->target.interrupts = interrupts;
	text_format(packet->summary, sizeof(packet->summary), "stores 0x%x at 0x%" PRIx64 "%s", value,
		    packet->target.address, interrupts ? " and interrupts" : "");
}

void packet_set_poll(const struct asic *asic, struct packet *packet, struct packet_poll poll)
{
	static const char *const tests[8] = { NULL, "<", "<=", "==", "!=", ">=", ">" }; /* WAIT_REG_MEM_FUNCTION */
	char what[ASIC_NAME_MAX];

	if (!tests[poll.function & 7])
		return;
	if (poll.in_memory)
		text_format(what, sizeof(what), "[0x%" PRIx64 "]", packet_pointer(asic, poll.address));
	else
		packet_register_name(what, asic, (uint32_t)poll.address);
	text_format(packet->summary, sizeof(packet->summary), "until (%s & 0x%x) %s 0x%x", what, poll.mask,
		    tests[poll.function & 7], poll.reference);
}
