#include "support/saboteur.h"

#include "test.h"

#define FDS_MAX 2048
#define KINDS_MAX 2048

static struct host_ops ops;
static const struct host_ops *real;
static const struct sabotage *plan;
static bool struck;
static char path_of[FDS_MAX][HOST_PATH_MAX];
static struct host_call kinds[KINDS_MAX];
static size_t kind_count;

static bool fails(const char *verb, const char *object)
{
	struct host_call *kind = kinds;
	char what[sizeof(kind->what)];

	text_format(what, sizeof(what), "%s %s", verb, object);
	if (plan && strcmp(what, plan->call.what))
		return false;
	while (kind < kinds + kind_count && strcmp(kind->what, what))
		kind++;
	if (kind == kinds + kind_count) {
		CHECK(++kind_count < KINDS_MAX);
		text_copy(kind->what, sizeof(kind->what), what);
		kind->turn = 0;
	}
	kind->turn++;

	bool now = plan && (kind->turn == plan->call.turn || (plan->lasting && struck));

	struck |= now;
	return now;
}

static int error(void)
{
	return plan->error ?: -EIO;
}

static const char *file(int fd)
{
	CHECK_THAT(fd >= 0 && fd < FDS_MAX && *path_of[fd], "descriptor %d is used, but is not open", fd);
	return path_of[fd];
}

static int list_devices(struct host *host, struct host_device *devices, int capacity)
{
	return fails("list", "devices") ? error() : real->list_devices(host, devices, capacity);
}

static int open_file(struct host *host, const char *path, int flags)
{
	int fd = fails("open", path) ? error() : real->open(host, path, flags);

	CHECK(fd < FDS_MAX);
	if (fd >= 0)
		text_copy(path_of[fd], sizeof(path_of[fd]), path);
	return fd;
}

static void close_file(struct host *host, int fd)
{
	file(fd);
	path_of[fd][0] = '\0';
	real->close(host, fd);
}

static ssize_t read_file(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	return fails("read", file(fd)) ? plan->error : real->pread(host, fd, buffer, size, offset);
}

static ssize_t write_file(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	return fails("write", file(fd)) ? error() : real->pwrite(host, fd, buffer, size, offset);
}

static int control_file(struct host *host, int fd, unsigned long request, void *argument)
{
	/* One request, AMDGPU_INFO, carries many queries. Their number follows a pointer and a size. */
	enum { AMDGPU_INFO = 0x40206445, QUERY_WORD = 3 };
	char verb[32];

	text_format(verb, sizeof(verb), "ioctl %#lx/%#x", request,
		    request == AMDGPU_INFO ? ((const uint32_t *)argument)[QUERY_WORD] : 0);
	return fails(verb, file(fd)) ? error() : real->ioctl(host, fd, request, argument);
}

static int list_folder(struct host *host, const char *folder, host_visit *visit, void *context)
{
	return fails("list", folder) ? error() : real->list(host, folder, visit, context);
}

static ssize_t read_link(struct host *host, const char *path, char *target, size_t size)
{
	return fails("readlink", path) ? error() : real->readlink(host, path, target, size);
}

static int stat_file(struct host *host, const char *path, struct host_stat *info)
{
	return fails("stat", path) ? error() : real->stat(host, path, info);
}

static int map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	return fails("map", slot) ? error() : real->map_bar(host, slot, index, bar);
}

void saboteur_attach(struct host *host, const struct sabotage *sabotage)
{
	real = host->ops;
	ops = (struct host_ops){ list_devices,	  open_file,   close_file,    read_file, write_file,
				 control_file,	  list_folder, read_link,     stat_file, map_bar,
				 real->unmap_bar, real->lock,  real->is_root, real->free };
	host->ops = &ops;
	plan = sabotage;
	struck = false;
	kind_count = 0;
}

bool saboteur_has_struck(void)
{
	return struck;
}

struct host_call *saboteur_calls(size_t *count)
{
	*count = kind_count;
	return memory_copy(kinds, kind_count * sizeof(*kinds));
}
