/* Layouts: hsa_kernel_dispatch_packet_t in hsa.h, amd_kernel_code_t in amd_hsa_kernel_code.h, and the kernel descriptor
 * in LLVM's AMDGPU usage guide. */
#include "decode/queues/aql.h"

#include <errno.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

#define TYPE_INVALID 1
#define TYPE_KERNEL_DISPATCH 2
#define UNSIZED_ARGUMENT_BYTES 64
#define OLD_HEADER_BYTES 256
#define OLD_ARGUMENT_BYTES_AT 72

struct aql_packet {
	uint8_t type, flags;
	uint16_t setup, workgroup[3], reserved;
	uint32_t grid[3], scratch_bytes, lds_bytes;
	uint64_t descriptor, arguments, reserved2, signal;
};
_Static_assert(sizeof(struct aql_packet) == 64, "as in hsa.h");

struct kernel_descriptor {
	uint32_t lds_bytes, scratch_bytes, argument_bytes, reserved;
	uint64_t entry_offset; /* Signed. */
	uint32_t reserved2[5], rsrc3, rsrc1, rsrc2, properties, reserved3;
};
_Static_assert(sizeof(struct kernel_descriptor) == 64, "as in the usage guide");

struct reading {
	struct shader_map *map;
	const struct asic *asic;
	const struct user_queue *queue;
	const struct vm_reader *memory;
	uint64_t read_index;
	int64_t head;
	struct aql_dispatch *exact; /* Where to describe the packet, if a wave named it; else NULL. */
};

static uint64_t address_of(const struct reading *reading, uint64_t pointer)
{
	return vm_address_in(reading->asic->chip && asic_has_wide_addresses(reading->asic->chip->gc_version), pointer);
}

static int fetch(const struct reading *reading, const char *what, uint64_t address, void *out, size_t size,
		 struct error *err)
{
	struct error why = { 0 };

	if (vm_read(reading->memory, (unsigned)reading->queue->vmid, address_of(reading, address), out, size, &why) ==
	    size)
		return 0;
	return error_set(err, -EFAULT, "its %s at 0x%" PRIx64 " cannot be read: %s", what, address, why.text);
}

static void read_arguments(const struct reading *reading, struct launch *launch)
{
	int64_t bytes = launch->fact[LAUNCH_ARGUMENT_BYTES];
	size_t wanted = MIN((size_t)((bytes == UNKNOWN ? UNSIZED_ARGUMENT_BYTES : bytes) + 3) / 4, ARGUMENT_WORDS_MAX);
	uint32_t words[ARGUMENT_WORDS_MAX];
	struct error ignored;

	if (!launch->fact[LAUNCH_ARGUMENTS])
		return;
	launch->argument_count = vm_read(reading->memory, (unsigned)reading->queue->vmid,
					 (uint64_t)launch->fact[LAUNCH_ARGUMENTS], words, 4 * wanted, &ignored) /
				 4;
	launch->argument = launch->argument_count ? memory_copy(words, 4 * launch->argument_count) : NULL;
}

static void describe(const struct reading *reading, const struct aql_packet *packet, uint64_t index,
		     struct launch *launch)
{
	text_copy(launch->packet, sizeof(launch->packet), "AQL KERNEL_DISPATCH");
	text_copy(launch->source, sizeof(launch->source), reading->queue->name);
	launch->job = index == reading->read_index  ? JOB_RUNNING
		      : index > reading->read_index ? JOB_QUEUED
						    : JOB_UNKNOWN;
	if (reading->exact && launch->job == JOB_QUEUED)
		launch->job = JOB_RUNNING;
	launch->fact[LAUNCH_COUNT] = index >= reading->read_index ? 1 : UNKNOWN;
	launch->fact[LAUNCH_PID] = reading->queue->pid;
	launch->fact[LAUNCH_QUEUE] = reading->queue->id;
	launch->fact[LAUNCH_INDEX] = (int64_t)(index & INT64_MAX);
	launch->fact[LAUNCH_DESCRIPTOR] = (int64_t)address_of(reading, packet->descriptor);
	launch->fact[LAUNCH_ARGUMENTS] = (int64_t)address_of(reading, packet->arguments);
	launch->fact[LAUNCH_LDS_BYTES] = packet->lds_bytes;
	launch->fact[LAUNCH_SCRATCH_BYTES] = packet->scratch_bytes;
	for (size_t i = 0; i < 3; i++) {
		launch->grid[i] = packet->grid[i];
		launch->workgroup[i] = packet->workgroup[i];
	}
}

/* Code objects of version 2 begin each kernel with a header of major version 1, for a machine of kind 1. */
static bool is_old_header(const struct kernel_descriptor *kernel)
{
	return kernel->lds_bytes == 1 && (kernel->argument_bytes & 0xffff) == 1 &&
	       kernel->entry_offset == OLD_HEADER_BYTES;
}

/* A consumed dispatch packet keeps every field except its type. */
static bool is_dispatch(const struct reading *reading, const struct aql_packet *packet, uint64_t index)
{
	return packet->type == TYPE_KERNEL_DISPATCH ||
	       (packet->type == TYPE_INVALID && index <= reading->read_index && packet->descriptor &&
		packet->workgroup[0] && packet->workgroup[1] && packet->workgroup[2]);
}

static int add_packet(struct reading *reading, uint64_t index, struct error *err)
{
	const struct user_queue *queue = reading->queue;
	uint64_t address = queue->base + index * sizeof(struct aql_packet) % queue->bytes;
	struct kernel_descriptor kernel;
	struct asic_register reg;
	struct aql_packet packet;
	int ret = fetch(reading, "packet", address, &packet, sizeof(packet), err);

	if (ret || !is_dispatch(reading, &packet, index))
		return ret;
	ret = fetch(reading, "kernel descriptor", packet.descriptor, &kernel, sizeof(kernel), err);
	if (ret)
		return ret;

	bool old = is_old_header(&kernel);
	struct shader shader = shader_blank(
		(unsigned)queue->vmid, address_of(reading, packet.descriptor + kernel.entry_offset), STAGE_COMPUTE);

	if (old && fetch(reading, "", packet.descriptor + OLD_ARGUMENT_BYTES_AT, &kernel.argument_bytes, 4, NULL))
		kernel.argument_bytes = 0;
	shader_set_register(&shader, "COMPUTE_PGM_RSRC1", kernel.rsrc1);
	shader_set_register(&shader, "COMPUTE_PGM_RSRC2", kernel.rsrc2);
	if (!old && asic_find_register(reading->asic, "COMPUTE_PGM_RSRC3", &reg))
		shader_set_register(&shader, reg.name, kernel.rsrc3);
	describe(reading, &packet, index, &shader.launch);
	shader.launch.fact[LAUNCH_ADDRESS] = (int64_t)address_of(reading, address);
	shader.launch.fact[LAUNCH_ARGUMENT_BYTES] = kernel.argument_bytes ?: UNKNOWN;
	read_arguments(reading, &shader.launch);
	if (reading->exact) {
		shader.launch.exact = true;
		reading->exact->index = (int64_t)index;
		for (size_t i = 0; i < 3; i++)
			reading->exact->groups[i] =
				((int64_t)packet.grid[i] + packet.workgroup[i] - 1) / MAX(packet.workgroup[i], 1);
	}
	if (reading->head == UNKNOWN)
		reading->head = (int64_t)shader.start;
	shader_map_add(reading->map, &shader);
	return 0;
}

int aql_add_queue(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
		  const struct vm_reader *memory, int64_t *head, struct error *err)
{
	struct reading reading = { map, asic, queue, memory, (uint64_t)queue->read_index, .head = UNKNOWN };
	uint64_t slots = queue->bytes / sizeof(struct aql_packet);
	int ret = 0;

	/* A program reserves its write index before it waits for space. */
	uint64_t waiting = MIN((uint64_t)user_queue_pending(queue), slots);
	uint64_t taken = MIN(MIN(slots - waiting, reading.read_index), AQL_TAKEN_MAX);

	if (waiting)
		ret = add_packet(&reading, reading.read_index, err);
	for (uint64_t i = 1; i <= taken; i++)
		add_packet(&reading, reading.read_index - i, NULL); /* Its kernel may have been unloaded. */
	for (uint64_t i = 1; i < MIN(waiting, AQL_WAITING_MAX); i++) {
		int status = add_packet(&reading, reading.read_index + i, ret ? NULL : err);

		if (!ret)
			ret = status;
	}
	*head = reading.head;
	return ret;
}

struct aql_dispatch aql_add_slot(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
				 const struct vm_reader *memory, uint64_t slot)
{
	struct aql_dispatch found = { .index = UNKNOWN };
	struct reading reading = { map, asic, queue, memory, (uint64_t)queue->read_index, UNKNOWN, &found };
	uint64_t slots = queue->bytes / sizeof(struct aql_packet), ahead = (slot - reading.read_index) % slots;

	/* The read index in memory may lag behind the launches. */
	if (slot < slots && ahead < (uint64_t)user_queue_pending(queue))
		add_packet(&reading, reading.read_index + ahead, NULL);
	else if (slot < slots && reading.read_index + ahead >= slots)
		add_packet(&reading, reading.read_index + ahead - slots, NULL);
	return found;
}
