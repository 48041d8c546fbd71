#include "cli/info/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/info/describe.h"
#include "config.h"
#include "core/device/identify.h"
#include "host/linux.h"
#include "host/recording_host.h"

#define BUNDLE_VERSION 1

static int create(struct new_file *file, const char *dir, const char *name, struct error *err)
{
	char *path = memory_printf("%s/%s", dir, name + (*name == '/')), *slash = strrchr(path, '/');

	*slash = '\0';

	int ret = file_make_folder(path, err);

	*slash = '/';
	if (ret == 0)
		ret = file_create(file, path, false, err);
	free(path);
	return ret;
}

static int save_bytes(const char *dir, const char *name, const char *data, size_t size, struct error *err)
{
	struct new_file file = { 0 };
	int ret = create(&file, dir, name, err);

	if (ret < 0)
		return ret;
	fwrite(data, 1, size, file.stream);
	return file_commit(&file, err);
}

/* Rereads the files used for discovery, so that the recording host saves them. */
static void read_identity(struct gpu gpu)
{
	static const char *const names[] = { "vendor",		 "device",	     "revision",
					     "subsystem_vendor", "subsystem_device", "uevent" };
	char text[512];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		host_read_text(gpu.host, gpu.sysfs, names[i], text, sizeof(text));
	identify_chip(&gpu);
}

/* In the form of libdrm's table, so that the cards keep their names on a machine whose table differs. */
static int save_names(const char *dir, const struct gpu_list *gpus, struct error *err)
{
	struct new_file file = { 0 };
	int ret = create(&file, dir, SAVED_NAMES_PATH, err);

	if (ret < 0)
		return ret;
	for (const struct gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
		fprintf(file.stream, "%04X,\t%02X,\t%s\n", gpu->device_id, (unsigned)MAX(gpu->revision, 0), gpu->name);
	return file_commit(&file, err);
}

static int save_tree(const char *dir, const struct gpu_list *gpus, struct error *err)
{
	size_t count;
	const struct recorded_file *files = recording_host_files(gpus->gpu[0].host, &count);
	char path[HOST_PATH_MAX];
	int ret = save_names(dir, gpus, err);

	for (size_t i = 0; i < count && ret == 0; i++)
		ret = save_bytes(dir, files[i].path, files[i].data, files[i].size, err);
	/* A file, because archives and git lose empty directories. */
	for (size_t i = 0; i < gpus->count && ret == 0; i++)
		ret = save_bytes(dir, text_format(path, sizeof(path), "%s/drm/present", gpus->gpu[i].sysfs), "", 0,
				 err);
	if (ret == 0 && gpus->gpu[0].host->simulated)
		ret = save_bytes(dir, SAVED_SIMULATED_PATH, "", 0, err);
	return ret;
}

static int save_reports(const char *dir, const struct snapshot *snapshot, const struct gpu_list *gpus,
			struct error *err)
{
	struct new_file file = { 0 };
	struct utsname system = { 0 };
	int ret = create(&file, dir, "info.json", err);

	if (ret < 0)
		return ret;
	describe_as_json(file.stream, snapshot, gpus, false);
	if ((ret = file_commit(&file, err)) < 0 || (ret = create(&file, dir, "bundle.json", err)) < 0)
		return ret;

	struct json_object *about = json_new_document();

	uname(&system);
	host_kernel_release(gpus->gpu[0].host, system.release, sizeof(system.release));
	json_set(about, "bundle", json_object_new_int(BUNDLE_VERSION));
	json_set(about, "wavetop", json_new_text(WAVETOP_VERSION));
	json_set(about, "kernel", json_new_text(system.release));
	json_set(about, "architecture", json_new_text(system.machine));
	json_set(about, "root", json_object_new_boolean(HOST_CALL(gpus->gpu[0].host, is_root)));
	json_print(file.stream, about);
	return file_commit(&file, err);
}

static int make_empty_dir(const char *dir, struct error *err)
{
	int ret = file_make_folder(dir, err), entries = 0;
	DIR *listing = ret == 0 ? opendir(dir) : NULL;

	if (!listing)
		return ret;
	for (const struct dirent *entry; (entry = readdir(listing));)
		entries += strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
	closedir(listing);
	return entries ? error_set(err, -EEXIST, "%s: the directory is not empty: name a new one", dir) : 0;
}

int bundle_save(const char *dir, const struct gpu_list *gpus, const struct monitor_config *config, struct error *err)
{
	int ret = make_empty_dir(dir, err);

	if (ret < 0)
		return ret;

	struct host *recording_host = recording_host_new(gpus->gpu[0].host);
	struct gpu_list recorded = { memory_copy(gpus->gpu, gpus->count * sizeof(*gpus->gpu)), gpus->count };
	struct snapshot snapshot;

	for (size_t i = 0; i < recorded.count; i++) {
		recorded.gpu[i].host = recording_host;
		read_identity(recorded.gpu[i]);
	}
	ret = snapshot_take(&snapshot, &recorded, config, err);
	if (ret == 0)
		ret = save_tree(dir, &recorded, err);
	if (ret == 0)
		ret = save_reports(dir, &snapshot, &recorded, err);
	snapshot_clear(&snapshot);
	gpu_list_clear(&recorded);
	HOST_CALL(recording_host, free);
	return ret;
}
