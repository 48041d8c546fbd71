#include "record/mesa.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define CHUNK (64 << 10)
#define OVERLAP 128 /* Longer than a version. */
#define DRIVER_SIZE_MAX (256 << 20)
#define MAPS_SIZE_MAX (4 << 20)
#define SYSTEM_DIRS \
	"/usr/local/lib64:/usr/local/lib:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64:/usr/lib"

/* Since Mesa 24.2, radeonsi_dri.so is a stub and the driver is in libgallium. */
static const char *const loaded_drivers[] = { "*/libvulkan_radeon.so", "*/libgallium*.so", "*/radeonsi_dri.so",
					      "*/r600_dri.so" };

struct gallium_search {
	char name[NAME_MAX + 1];
};

static bool note_gallium(void *context, const char *name)
{
	struct gallium_search *search = context;

	if (!fnmatch("libgallium-*.so", name, 0) && strverscmp(name, search->name) > 0)
		text_copy(search->name, sizeof(search->name), name);
	return true;
}

static int open_in_dir(struct host *host, const char *dir)
{
	static const char *const names[] = { "libvulkan_radeon.so", "dri/radeonsi_dri.so", "radeonsi_dri.so" };
	struct gallium_search gallium = { "" };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		int fd = HOST_CALL(host, open, text_format(path, sizeof(path), "%s/%s", dir, names[i]), O_RDONLY);

		if (fd < 0)
			continue;
		if (i > 0)
			HOST_CALL(host, list, dir, note_gallium, &gallium);
		if (!*gallium.name)
			return fd;
		HOST_CALL(host, close, fd);
		return HOST_CALL(host, open, text_format(path, sizeof(path), "%s/%s", dir, gallium.name), O_RDONLY);
	}
	return -ENOENT;
}

int mesa_open_installed(struct host *host)
{
	char *dirs = memory_printf("%s:%s:" SYSTEM_DIRS, getenv("LIBGL_DRIVERS_PATH") ?: "",
				   getenv("LD_LIBRARY_PATH") ?: "");
	int fd = -ENOENT;

	for (char *rest = dirs, *dir; fd < 0 && (dir = strsep(&rest, ":"));)
		if (*dir == '/')
			fd = open_in_dir(host, dir);
	free(dirs);
	return fd;
}

int mesa_open_loaded(struct host *host, int pid)
{
	char *maps = memory_resize(NULL, MAPS_SIZE_MAX, 1), dir[32], path[PATH_MAX];
	size_t best = ARRAY_SIZE(loaded_drivers);

	if (host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", pid), "maps", maps, MAPS_SIZE_MAX) < 0)
		*maps = '\0';
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		const char *file = strchr(line, '/');

		for (size_t i = 0; file && i < best; i++) {
			if (!fnmatch(loaded_drivers[i], file, 0)) {
				text_format(path, sizeof(path), "%s/root%s", dir, file);
				best = i;
			}
		}
	}
	free(maps);
	return best < ARRAY_SIZE(loaded_drivers) ? HOST_CALL(host, open, path, O_RDONLY) : -ENOENT;
}

/* GL_VERSION and Vulkan's driverInfo both hold "Mesa " PACKAGE_VERSION MESA_GIT_SHA1. `text` has a NUL after it. */
static bool find_version(const char *text, size_t size, char *version, size_t version_size)
{
	for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), "Mesa ", 5));) {
		if ((size_t)(at - text) >= CHUNK)
			break;
		at += 5;

		size_t length = strcspn(at, " %:\n");
		const char *commit = text_after(at + length, " (git-");

		text_format(version, version_size, "%.*s", (int)length, at);
		if (fnmatch("[1-9][0-9].[0-9].[0-9]*", version, 0))
			continue;
		if (commit)
			text_append(version, version_size, " (git-%.*s)", (int)strspn(commit, "0123456789abcdef"),
				    commit);
		return true;
	}
	return false;
}

void mesa_read_version(struct host *host, int fd, char *version, size_t size)
{
	char *chunk = memory_resize(NULL, CHUNK + OVERLAP + 1, 1), found[OVERLAP];

	for (uint64_t offset = 0; offset < DRIVER_SIZE_MAX; offset += CHUNK) {
		ssize_t got = HOST_CALL(host, pread, fd, chunk, CHUNK + OVERLAP, offset);

		if (got <= 0)
			break;
		chunk[got] = '\0';
		if (find_version(chunk, (size_t)got, found, sizeof(found))) {
			text_clean(version, size, found);
			break;
		}
	}
	free(chunk);
	HOST_CALL(host, close, fd);
}
