/* Layouts: hsa_kernel_dispatch_packet_t and amd_queue_t of the HSA runtime, the kernel descriptor of LLVM's AMDGPU
 * usage guide, and update_mqd() in kfd_mqd_manager_v9.c. */
#include "sim/shader/queue.h"

#include <string.h>

#include "sim/kernel/kernel.h"
#include "sim/shader/memory.h"

#define PACKET_WORDS 16
#define PACKETS (SIM_AQL_QUEUE_SIZE / 4 / PACKET_WORDS)
#define PENDING 3
#define PACKET_INVALID 1
#define PACKET_DISPATCH (2 | 1 << 8 | 2 << 9 | 2 << 11) /* With a barrier, and system-wide fences. */
#define GRID_SIZE (1 << 20)
#define WORKGROUP_SIZE 256
#define LOCAL_BYTES 1024
#define ARGUMENT_BYTES 24

/* Where the amd_queue_t is in the page of arguments. */
#define WRITE_INDEX (0x800 + 56)
#define READ_INDEX (0x800 + 128)

static void put64(uint32_t *words, uint64_t value)
{
	memcpy(words, &value, sizeof(value));
}

static uint64_t address_of(const struct sim_card *card, unsigned buffer)
{
	return sim_buffer_address(card->chip, SIM_ROCM_VMID, buffer);
}

/* One dispatch a frame. */
static uint64_t read_index(const struct sim_card *card)
{
	return PACKETS +
	       (uint64_t)(seconds_of((card->shared->halted_ns ?: card->now_ns) - card->added_ns) * card->run.frame_hz);
}

void sim_queue_fill_packets(struct sim_card *card, uint32_t *words)
{
	for (uint64_t i = 0; i < PACKETS; i++) {
		uint32_t *packet = words + (read_index(card) + i) % PACKETS * PACKET_WORDS;

		packet[0] = (i < PENDING ? PACKET_DISPATCH : PACKET_INVALID) | 1 << 16;
		packet[1] = WORKGROUP_SIZE | 1 << 16;
		packet[2] = packet[4] = packet[5] = 1;
		packet[3] = GRID_SIZE;
		packet[7] = LOCAL_BYTES;
		put64(packet + 8, address_of(card, PROGRAM_KERNEL));
		put64(packet + 10, address_of(card, BUFFER_ARGUMENTS));
	}
}

void sim_queue_fill_arguments(struct sim_card *card, uint32_t *words)
{
	put64(words, address_of(card, BUFFER_ARGUMENTS) + 0x10000000);
	put64(words + 2, address_of(card, BUFFER_ARGUMENTS) + 0x20000000);
	words[4] = GRID_SIZE;
	words[5] = 0x3f000000; /* 0.5f */
	put64(words + READ_INDEX / 4, read_index(card));
	put64(words + WRITE_INDEX / 4, read_index(card) + PENDING);
}

void sim_queue_fill_descriptor(const struct sim_chip *chip, uint32_t *words)
{
	words[0] = LOCAL_BYTES;
	words[2] = ARGUMENT_BYTES;
	put64(words + 4, SIM_CODE_OFFSET);
	words[12] = sim_program_resources(chip, PROGRAM_KERNEL);
	words[13] = 6 << 1 | 1 << 7; /* User SGPRs, and the work-group's X. */
	words[14] = 1 | 1 << 3 | (chip->gfx < 10 ? 0 : 1 << 10); /* Scratch buffer, arguments, wave32. */
}

void sim_queue_fill_hqd(struct sim_card *card, unsigned vmid, uint32_t words[SIM_HQD_WORDS])
{
	put64(words, sim_buffer_address(card->chip, 0, BUFFER_FENCES) + 0x40000);
	words[2] = vmid != 0;
	words[3] = vmid;
	put64(words + 8, address_of(card, BUFFER_AQL_QUEUE) >> 8);
	put64(words + 11, address_of(card, BUFFER_ARGUMENTS) + READ_INDEX);
	if (card->chip->gfx >= 8)
		put64(words + 13, address_of(card, BUFFER_ARGUMENTS) + WRITE_INDEX);
	words[15] = 0x1000 << 2;
	/* QUEUE_SIZE, SLOT_BASED_WPTR and NO_UPDATE_RPTR */
	words[17] = (uint32_t)(__builtin_ctz(SIM_AQL_QUEUE_SIZE / 4) - 1) | 2u << (card->chip->gfx < 10 ? 25 : 18) |
		    1 << 27;
	words[53] = card->chip->gfx >= 9; /* CP_HQD_AQL_CONTROL */
	if (vmid)
		words[10] = (uint32_t)(read_index(card) % PACKETS * PACKET_WORDS);
}

uint32_t sim_queue_first_register(const struct sim_chip *chip)
{
	return chip->gfx < 10 ? 0x3245 : 0x3209;
}

bool sim_queue_read_register(struct sim_card *card, const struct sim_bank *bank, uint32_t offset, uint32_t *value)
{
	uint32_t index = offset - sim_queue_first_register(card->chip), words[SIM_HQD_WORDS] = { 0 };
	uint32_t pasids = card->chip->gfx < 8 ? 0xf50 : card->chip->gfx == 8 ? 0xe00 : 0x10a0; /* IH_VMID_0_LUT */

	if (card->chip->gfx > 6 && (offset == pasids + SIM_VMID || offset == pasids + SIM_ROCM_VMID)) {
		*value = sim_kfd_pasid(card);
		return true;
	}
	if (index >= SIM_HQD_WORDS || !(card->run.load->traits & LOAD_ROCM) || !bank || !bank->by_srbm ||
	    bank->me != 1 || bank->pipe != 0 || bank->queue != SIM_ROCM_QUEUE)
		return false;
	sim_queue_fill_hqd(card, SIM_ROCM_VMID, words);
	*value = words[index];
	return true;
}

bool sim_queue_ttmp(const struct sim_card *card, const struct sim_wave *wave, uint32_t ttmp, uint32_t *value)
{
	const struct sim_chip *chip = card->chip;
	uint32_t packet = (read_index(card) - 1) % PACKETS, x = wave->seed % (GRID_SIZE / WORKGROUP_SIZE),
		 within = wave->simd;
	bool mi300 = chip->gfx == 9 && chip->gc_version >= IP_VERSION(9, 4, 3);
	const uint32_t early[] = { mi300 ? 0 : packet, 0, x, 0, 0, mi300 ? 1u << 31 | packet << 6 | within : within };
	const uint32_t gfx12[] = { 0, 0, packet | within << 25, x, 0, 0 };

	if (wave->vmid != SIM_ROCM_VMID || chip->gfx < 9 || chip->gc_version == IP_VERSION(9, 4, 2) || ttmp < 6 ||
	    ttmp > 11)
		return false;
	*value = (chip->gfx < 12 ? early : gfx12)[ttmp - 6];
	return true;
}
