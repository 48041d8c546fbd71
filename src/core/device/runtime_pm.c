#include "core/device/runtime_pm.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Both drivers' default, in case the file cannot be read. */
#define DEFAULT_AUTOSUSPEND_MS 5000

struct display_search {
	struct host *host;
	char dir[HOST_PATH_MAX];
	bool count_disabled, found;
};

static bool connector_says(const struct display_search *search, const char *connector, const char *name,
			   const char *word)
{
	char file[HOST_PATH_MAX], text[16];

	host_read_text(search->host, search->dir, text_format(file, sizeof(file), "%s/%s", connector, name), text,
		       sizeof(text));
	return !strcmp(text, word);
}

static bool check_connector(void *context, const char *name)
{
	struct display_search *search = context;

	if (!text_after(name, "card"))
		return true;
	search->found =
		(search->count_disabled && connector_says(search, name, "status", "connected")) ||
		(connector_says(search, name, "enabled", "enabled") && connector_says(search, name, "dpms", "On"));
	return !search->found;
}

/* As amdgpu_runtime_idle_check_display(); radeon counts only enabled displays. Reading these files does not probe the
 * connector (drm_sysfs.c). */
static bool display_blocks_suspend(const struct gpu *gpu)
{
	struct display_search search = { .host = gpu->host };
	char runpm[NUMBER_TEXT_MAX];

	host_read_text(gpu->host, "/sys/module/amdgpu/parameters", "runpm", runpm, sizeof(runpm));
	search.count_disabled = gpu->driver == DRIVER_AMDGPU && strcmp(runpm, "-2");
	text_format(search.dir, sizeof(search.dir), "%s/drm/%s", gpu->sysfs, basename(gpu->card_node));
	HOST_CALL(gpu->host, list, search.dir, check_connector, &search);
	return search.found;
}

/* ROCm and user queues each hold a reference. Only kernels with CONFIG_PM_ADVANCED_DEBUG show the count. */
static bool reference_blocks_suspend(const struct gpu *gpu)
{
	uint64_t references;

	return host_read_unsigned(gpu->host, gpu->sysfs, "power/runtime_usage", &references) == 0 && references > 0;
}

int64_t runtime_pm_delay_ns(const struct gpu *gpu)
{
	char text[NUMBER_TEXT_MAX];
	double delay_ms = DEFAULT_AUTOSUSPEND_MS;

	host_read_text(gpu->host, gpu->sysfs, "power/control", text, sizeof(text));
	if (gpu->host->saved || strcmp(text, "auto") || reference_blocks_suspend(gpu) || display_blocks_suspend(gpu))
		return -1;
	/* The file gives EIO where the driver never asked for autosuspend. */
	if (host_read_text(gpu->host, gpu->sysfs, "power/autosuspend_delay_ms", text, sizeof(text)) == -EIO)
		return -1;
	number_parse(text, &delay_ms);
	return delay_ms < 0 ? -1 : (int64_t)MIN(delay_ms, INT32_MAX) * MILLISECOND;
}

enum gpu_presence gpu_presence(const struct gpu *gpu)
{
	char status[32];

	if (gpu->host->saved)
		return GPU_AWAKE;

	ssize_t got = host_read_text(gpu->host, gpu->sysfs, "power/runtime_status", status, sizeof(status));

	/* Includes "suspending": a read would wake the card again. While "resuming", its sensors give the same error as
	 * in a reset. */
	if (text_after(status, "suspend") || !strcmp(status, "resuming"))
		return GPU_ASLEEP;
	/* After a failed resume or suspend, the kernel refuses every access, with the same errors as in a reset. */
	if (!strcmp(status, "error"))
		return GPU_GONE;
	/* A kernel without runtime power management lacks the file; an unbound card keeps it, but loses drm/. */
	if (got == -ENODEV || !host_exists(gpu->host, gpu->sysfs, "drm") ||
	    (got == -ENOENT && host_exists(gpu->host, gpu->sysfs, "power/control")))
		return GPU_GONE;
	if (got > 0 || got == -ENOENT)
		return GPU_AWAKE;
	/* If in doubt, assume that it is asleep. Reading the PCI power state does not wake it either. */
	host_read_text(gpu->host, gpu->sysfs, "power_state", status, sizeof(status));
	return text_after(status, "D0") ? GPU_AWAKE : GPU_ASLEEP;
}
