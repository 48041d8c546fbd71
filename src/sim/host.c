/* base/host.h on the simulated machine. Waiting, and the caller's callbacks, happen outside the lock. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

#define FIRST_DESCRIPTOR 1000
#define BAR_REFRESH_NS 173205 /* Not a round number, to avoid aliasing with a frame rate. */

static void advance_cards(struct sim *sim)
{
	int64_t now_ns = host_now(&sim->host);

	for (int i = 0; i < sim->card_count; i++) {
		sim_card_advance(&sim->card[i], now_ns);
		sim_coredump_update(&sim->card[i]);
		sim_kmsg_update(&sim->card[i]);
	}
}

static int count_call(struct sim *sim)
{
	return ++sim->calls == sim->failing_call ? sim->failing_error : 0;
}

static int find_node(struct sim *sim, const char *path, unsigned how, struct sim_node **node)
{
	advance_cards(sim);
	int ret = count_call(sim);

	return ret ? ret : sim_tree_find(sim, path, how, node);
}

static struct sim_file *file_of(struct sim *sim, int fd)
{
	size_t index = (size_t)fd - FIRST_DESCRIPTOR;

	return index < sim->file_count && sim->file[index].node ? &sim->file[index] : NULL;
}

static bool is_stale(const struct sim_file *file)
{
	return file->node->card && file->plug_count != file->node->card->plug_count;
}

static int use_file(struct sim *sim, int fd, struct sim_file **out)
{
	struct sim_file *file = *out = file_of(sim, fd);
	int ret = count_call(sim);

	if (!file)
		return -EBADF;
	if (ret || is_stale(file))
		return ret ?: -ENODEV;
	if (file->node->card)
		sim_card_now(sim, file->node->card->index);
	return file->node->error;
}

static int list_devices(struct host *host, struct host_device *devices, int capacity)
{
	SIM_LOCK;

	return sim_pci_list(sim_of(host), devices, capacity);
}

/* debugfs_locked_down() in fs/debugfs/file.c lets through what can only be read. It used to ask for mode 0444. */
static bool is_locked_down(const struct sim *sim, const struct sim_node *node, bool writable)
{
	if (!node->in_debugfs || !(sim->conditions & SIM_LOCKDOWN))
		return false;
	if (sim->conditions & SIM_OLD_KERNEL && (node->stat.mode & 07777) != 0444)
		return true;
	return writable || (node->ops && node->ops->ioctl);
}

static int open_file(struct host *host, const char *path, int flags)
{
	SIM_LOCK;
	struct sim *sim = sim_of(host);
	struct sim_node *node;
	bool writable = (flags & O_ACCMODE) != O_RDONLY;
	int ret = find_node(sim, path, LOOKUP_FOLLOW, &node);
	size_t index = 0;

	if (ret)
		return ret;
	if (!sim_node_permits(sim, node, writable ? W_OK : R_OK))
		return -EACCES;
	if (is_locked_down(sim, node, writable))
		return -EPERM;
	if (node->ops && node->ops->open && (ret = node->ops->open(node)))
		return ret;
	if (S_ISCHR(node->stat.mode) && node->card)
		sim_card_wake(node->card);
	while (index < sim->file_count && sim->file[index].node)
		index++;
	if (index == sim->file_count)
		ARRAY_APPEND(sim->file, sim->file_count, sim->file_capacity)->node = node;
	sim->file[index] = (struct sim_file){ .node = node,
					      .writable = writable,
					      .plug_count = node->card ? node->card->plug_count : 0 };
	return FIRST_DESCRIPTOR + (int)index;
}

static void close_file(struct host *host, int fd)
{
	SIM_LOCK;
	struct sim_file *file = file_of(sim_of(host), fd);

	if (!file)
		return;
	if (S_ISCHR(file->node->stat.mode) && file->node->card && !is_stale(file))
		sim_card_wake(sim_card_now(sim_of(host), file->node->card->index));
	free(file->text);
	*file = (struct sim_file){ 0 };
}

static int show_file(struct sim_file *file)
{
	free(file->text);
	file->text = NULL;

	FILE *out = open_memstream(&file->text, &file->size);

	if (!out)
		return -ENOMEM;
	file->node->ops->show(file->node, out);
	return fclose(out) ? -ENOMEM : 0;
}

static ssize_t read_locked(struct sim *sim, int fd, void *buffer, size_t size, uint64_t offset, int64_t *delay_ns)
{
	SIM_LOCK;
	struct sim_file *file;
	int ret = use_file(sim, fd, &file);

	if (ret)
		return ret;

	struct sim_node *node = file->node;
	bool anew = node->ops && (offset == 0 || node->ops->read || !(file->text || node->data));

	node->reads += offset == 0;
	/* amdgpu_pm_get_access_if_active() */
	if (anew && node->ops->traits & FILE_IF_AWAKE && sim->conditions & SIM_LINUX_7_3 &&
	    (sim_card_is_resetting(node->card) || sim_card_is_asleep(node->card)))
		return -EBUSY;
	if (anew && node->ops->traits & FILE_FIRMWARE) {
		if (sim_card_is_resetting(node->card))
			return -EPERM;
		node->card->shared->counts.firmware_reads++;
		*delay_ns = sim->sensor_delay_ns;
	}
	if (anew && node->ops->traits & FILE_WAKES)
		sim_card_wake(node->card);
	if (node->data)
		return sim_copy_out(node->data, (size_t)node->stat.size, buffer, size, offset);
	if (node->ops && node->ops->read)
		return node->ops->read(file, buffer, size, offset);
	if (!node->ops || !node->ops->show)
		return S_ISDIR(node->stat.mode) ? -EISDIR : -EINVAL;
	if (anew && (ret = show_file(file)))
		return ret;
	return sim_copy_out(file->text, file->size, buffer, size, offset);
}

static ssize_t read_file(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	int64_t delay_ns = 0;
	ssize_t ret = read_locked(sim_of(host), fd, buffer, size, offset, &delay_ns);

	if (delay_ns)
		timebase_sleep_until(host->time, host_now(host) + delay_ns);
	return ret;
}

static ssize_t write_file(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	SIM_LOCK;
	struct sim_file *file;
	int ret = use_file(sim_of(host), fd, &file);

	if (ret || !file->writable)
		return ret ?: -EBADF;

	const struct sim_node *node = file->node;

	if (node->ops && node->ops->write) {
		sim_card_wake(node->card);
		return node->ops->write(file, buffer, size, offset);
	}
	if (node->card)
		node->card->shared->counts.file_writes++;
	return -EINVAL;
}

static int ioctl_locked(struct sim *sim, int fd, unsigned long request, void *argument, int64_t *until_ns)
{
	SIM_LOCK;
	struct sim_file *file;
	int ret = use_file(sim, fd, &file);

	if (ret || !file->node->ops || !file->node->ops->ioctl)
		return ret ?: -ENOTTY;
	*until_ns = file->node->card ? file->node->card->reset_end_ns : 0;
	return file->node->ops->ioctl(file, request, argument);
}

static int control_file(struct host *host, int fd, unsigned long request, void *argument)
{
	int64_t until_ns = 0;
	int ret;

	while ((ret = ioctl_locked(sim_of(host), fd, request, argument, &until_ns)) == SIM_BLOCKED)
		timebase_sleep_until(host->time, until_ns);
	return ret;
}

/* The names stay valid, as nodes are never freed. */
static int list_locked(struct sim *sim, const char *path, const char ***names, size_t *count)
{
	SIM_LOCK;
	struct sim_node *folder;
	size_t capacity = 0;
	int ret = find_node(sim, path, LOOKUP_FOLLOW, &folder);

	if (ret || !S_ISDIR(folder->stat.mode))
		return ret ?: -ENOTDIR;
	if (!sim_node_permits(sim, folder, R_OK))
		return -EACCES;
	for (const struct sim_node *child = folder->first_child; child; child = child->next)
		if (sim_node_exists(sim, child))
			*ARRAY_APPEND(*names, *count, capacity) = child->name;
	return 0;
}

static int list_folder(struct host *host, const char *folder, host_visit *visit, void *context)
{
	const char **names = NULL;
	size_t count = 0;
	int ret = list_locked(sim_of(host), folder, &names, &count);

	for (size_t i = 0; i < count && visit(context, names[i]);)
		i++;
	free(names);
	return ret;
}

static ssize_t read_link(struct host *host, const char *path, char *target, size_t size)
{
	SIM_LOCK;
	struct sim_node *node;
	int ret = find_node(sim_of(host), path, 0, &node);

	target[0] = '\0';
	if (ret || !S_ISLNK(node->stat.mode))
		return ret ?: -EINVAL;
	return (ssize_t)strlen(text_copy(target, size, node->data));
}

static int stat_file(struct host *host, const char *path, struct host_stat *info)
{
	SIM_LOCK;
	struct sim_node *node;
	int ret = find_node(sim_of(host), path, LOOKUP_FOLLOW, &node);

	if (ret == 0)
		*info = node->stat;
	return ret;
}

/* Mapped memory cannot be computed on read, so a task refreshes it. */
struct mapping {
	struct sim_card *card;
	struct task *task;
	uint32_t words[SIM_BAR_SIZE / 4];
};

static int64_t refresh_mapping(void *context)
{
	SIM_LOCK;
	struct mapping *mapping = context;
	struct sim_card *card = sim_card_now(mapping->card->sim, mapping->card->index);

	sim_registers_refresh_bar(card, mapping->words);
	return card->now_ns + BAR_REFRESH_NS;
}

static int find_bar(struct sim *sim, const char *slot, int index, struct sim_card **card)
{
	SIM_LOCK;
	char path[HOST_PATH_MAX];
	struct sim_node *node;

	text_format(path, sizeof(path), "/sys/bus/pci/devices/%s/resource%d", slot, index);

	int ret = find_node(sim, path, LOOKUP_FOLLOW, &node);

	if (ret || !sim->root)
		return ret ?: -EACCES;
	if (sim->conditions & SIM_LOCKDOWN)
		return -EPERM;
	sim_card_wake(*card = node->card);
	return 0;
}

static int map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	struct sim_card *card;
	int ret = find_bar(sim_of(host), slot, index, &card);

	if (ret)
		return ret;

	struct mapping *mapping = memory_new(1, sizeof(*mapping));

	mapping->card = card;
	refresh_mapping(mapping);
	mapping->task = host->time->task_start(host->time, "sim-bar", refresh_mapping, mapping);
	if (!mapping->task) {
		free(mapping);
		return -EAGAIN;
	}
	*bar = (struct host_bar){ .words = mapping->words, .size = SIM_BAR_SIZE, .handle = mapping };
	return 0;
}

static void unmap_bar(struct host *host, struct host_bar *bar)
{
	struct mapping *mapping = bar->handle;

	host->time->task_stop(mapping->task);
	free(mapping);
	*bar = (struct host_bar){ 0 };
}

/* No other process sees this machine. */
static int lock_file(struct host *host, int fd, bool take)
{
	(void)host, (void)fd, (void)take;
	return 0;
}

static bool is_root(struct host *host)
{
	SIM_LOCK;

	return sim_of(host)->root;
}

static void free_host(struct host *host)
{
	struct sim *sim = sim_of(host);

	for (size_t i = 0; i < sim->file_count; i++)
		free(sim->file[i].text);
	free(sim->file);
	sim_proc_free(sim);
	free(sim->kernel_log);
	sim_tree_free(sim->tree);
	munmap(sim->shared, SIM_SHARED_SIZE);
	free(sim);
}

const struct host_ops sim_host_ops = {
	.list_devices = list_devices,
	.open = open_file,
	.close = close_file,
	.pread = read_file,
	.pwrite = write_file,
	.ioctl = control_file,
	.list = list_folder,
	.readlink = read_link,
	.stat = stat_file,
	.map_bar = map_bar,
	.unmap_bar = unmap_bar,
	.lock = lock_file,
	.is_root = is_root,
	.free = free_host,
};
