#include "core/shaders/vmid_owner.h"

#include <string.h>

#include "base/text.h"
#include "core/processes/pid_table.h"
#include "core/processes/scanner.h"
#include "core/queues/drm_clients.h"
#include "decode/fdinfo.h"

#define PASID_MASK 0xffff

/* The interrupt handler has a table of PASIDs (gmc_v*_emit_pasid_mapping). With several XCCs, choosing whose table is
 * read would take a register write. */
struct vmid_owner vmid_owner_read(const struct gpu *gpu, struct registers *registers, struct gpu_memory *memory,
				  unsigned vmid)
{
	struct vmid_owner owner = { 0 };
	char name[ASIC_NAME_MAX];
	struct asic_register reg;
	uint32_t value;

	if (!vmid || gpu_memory_owner(memory, vmid, &owner.root, NULL))
		return owner;
	if (!gpu->several_xccs &&
	    asic_find_register(&gpu->asic, text_format(name, sizeof(name), "IH_VMID_%u_LUT", vmid), &reg) &&
	    !registers_read(registers, &reg, NULL, &value, NULL) && value != UINT32_MAX &&
	    gpu_memory_same_owner(memory, vmid))
		owner.pasid = value & PASID_MASK;
	return owner;
}

/* Whether the process holds the client that has this PASID. */
static bool holds_pasid(const struct gpu *gpu, const struct pid_entry *entry, uint32_t pasid, uint64_t *client)
{
	char dir[HOST_PATH_MAX], fd[NUMBER_TEXT_MAX], text[4096];
	struct fdinfo info;

	text_format(dir, sizeof(dir), "/proc/%d/fdinfo", entry->pid);
	for (size_t i = 0; i < entry->handle_count; i++) {
		if (host_read_text(gpu->host, dir, text_format(fd, sizeof(fd), "%d", entry->handle[i].fd), text,
				   sizeof(text)) > 0 &&
		    fdinfo_parse(text, &info) && info.pasid == pasid && !strcmp(info.slot, gpu->slot)) {
			*client = info.client;
			return true;
		}
	}
	return false;
}

static struct wave_process process_of(struct host *host, int pid)
{
	struct wave_process process = { .pid = pid };
	char dir[HOST_PATH_MAX], name[sizeof(process.name)];

	if (host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", pid), "comm", name, sizeof(name)) > 0)
		text_clean(process.name, sizeof(process.name), name);
	return process;
}

/* Several processes may hold the client. Newer kernels say which one last used it. */
static struct wave_process find_by_pasid(const struct gpu *gpu, uint32_t pasid)
{
	struct gpu_list gpus = { (struct gpu *)gpu, 1 };
	struct pid_table table = { .host = gpu->host, .gpus = &gpus };
	struct wave_process process = { 0 };
	uint64_t client;

	pid_table_update(&table);
	for (size_t i = 0; i < table.count && (!process.pid || is_session_manager(process.name)); i++)
		if (holds_pasid(gpu, &table.entry[i], pasid, &client) && !drm_clients_user(gpu, client, &process))
			process = process_of(gpu->host, table.entry[i].pid);
	pid_table_clear(&table);
	return process;
}

struct wave_process vmid_owner_name(const struct gpu *gpu, struct vmid_owner owner, const struct user_queues *queues)
{
	struct wave_process process = { 0 };

	for (size_t i = 0; i < queues->count; i++) {
		if (same_page_tables(queues->queue[i].root, owner.root)) {
			process.pid = queues->queue[i].pid;
			text_copy(process.name, sizeof(process.name), queues->queue[i].name);
			return process;
		}
	}
	if (owner.pasid)
		process = find_by_pasid(gpu, owner.pasid);
	if (!process.pid && owner.root)
		drm_clients_find(gpu, owner.root, &process);
	return process;
}
