/* Talks to a simulated card with nothing but the host, as the kernel's documentation says to. */
#pragma once
#include <amdgpu_drm.h>
#include <fcntl.h>

#include "base/notes.h"
#include "support/sim_machine.h"

#define DEVICE "/sys/bus/pci/devices/0000:03:00.0"
#define DEBUGFS "/sys/kernel/debug/dri/0000:03:00.0"
#define NODE "/dev/dri/renderD129"
#define GRBM_STATUS 0x2004

static inline int open_path(const char *path, int flags)
{
	int fd = HOST_CALL(host, open, path, flags);

	CHECK_THAT(fd >= 0, "%s: %s", path, strerror(-fd));
	return fd;
}

static inline const char *text_of(const char *folder, const char *name)
{
	static char text[65536];
	ssize_t got = host_read_text(host, folder, name, text, sizeof(text));

	CHECK_THAT(got >= 0, "%s/%s: %s", folder, name, strerror((int)-got));
	return text;
}

/* After any look at the waves, whether it failed or not. */
static inline void check_card_is_unharmed(void)
{
	struct sim_audit audit = sim_audit(sim, 0);

	CHECK_INT(audit.halted_waves, 0);
	CHECK_INT(audit.gfxoff_holds + audit.counts.harmful_commands + audit.counts.kernel_warnings, 0);
	CHECK_INT(audit.counts.reads_while_off, 0);
	CHECK_INT(sim_open_count(sim), 0);
}

static inline const char *notes_text(const struct notes *notes)
{
	static char text[4096];

	*text = '\0';
	for (size_t i = 0; i < notes->count; i++)
		text_append(text, sizeof(text), "%s\n", notes->text[i]);
	return text;
}

static inline int ask_registers(int node, uint32_t first, uint32_t count, uint32_t *values)
{
	struct drm_amdgpu_info info = { .return_pointer = (uintptr_t)values,
					.return_size = 4 * count,
					.query = AMDGPU_INFO_READ_MMR_REG,
					.read_mmr_reg = { first, count, UINT32_MAX, 0 } };

	return HOST_CALL(host, ioctl, node, DRM_IOCTL_AMDGPU_INFO, &info);
}

static inline uint32_t word_at(int fd, uint64_t offset)
{
	uint32_t word = 0;

	CHECK_INT(HOST_CALL(host, pread, fd, &word, 4, offset), 4);
	return word;
}
