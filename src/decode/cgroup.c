#include "decode/cgroup.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define APP_ID DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-"
#define NAME_SIZE 256
#define CONTAINER_ID_LENGTH 64
#define SHORT_ID_LENGTH 12 /* As `docker ps` shows it. */
#define SHORT_POD_LENGTH 8 /* The first group of a pod's UID. */

/* Each of these looks at one directory of a cgroup's path. `parents` is the path above it. */
typedef bool recognizer(const char *parents, const char *name, char *out, size_t size);

static bool is_container_id(const char *engine, const char *id, char *out, size_t size)
{
	if (!id || strspn(id, HEX) != CONTAINER_ID_LENGTH)
		return false;
	text_format(out, size, "%s:%.*s", engine, SHORT_ID_LENGTH, id);
	return true;
}

/* docker-ID.scope under systemd, docker/ID under the cgroupfs driver. */
static bool is_docker(const char *parents, const char *name, char *out, size_t size)
{
	return is_container_id("docker", text_ends_with(parents, "/docker") ? name : text_after(name, "docker-"), out,
			       size);
}

static bool is_podman(const char *parents, const char *name, char *out, size_t size)
{
	(void)parents;
	return is_container_id("podman", text_after(name, "libpod-payload-") ?: text_after(name, "libpod-"), out, size);
}

/* kubepods-burstable-podUID.slice under systemd, kubepods/burstable/podUID under the cgroupfs driver. */
static bool is_kubernetes(const char *parents, const char *name, char *out, size_t size)
{
	const char *last_word = strrchr(name, '-');
	const char *uid = text_after(name, "pod") ?: text_after(last_word ?: "", "-pod");

	if (!strstr(parents, "kubepods") || !uid || strspn(uid, HEX) < SHORT_POD_LENGTH)
		return false;
	text_format(out, size, "kubernetes:%.*s", SHORT_POD_LENGTH, uid);
	return true;
}

/* app-flatpak-APP-NUMBER.scope, where systemd's escape stands for a dash in APP. */
static bool is_flatpak(const char *parents, const char *name, char *out, size_t size)
{
	const char *app = text_after(name, "app-flatpak-") ?: text_after(name, "flatpak-");
	const char *end = app && text_ends_with(app, ".scope") ? strrchr(app, '-') : NULL;

	(void)parents;
	if (!end || end == app)
		return false;
	text_copy(out, size, "flatpak:");
	while (app < end) {
		const char *after_dash = text_after(app, "\\x2d");

		text_append(out, size, "%c", after_dash ? '-' : strchr(APP_ID, *app) ? *app : '_');
		app = after_dash ?: app + 1;
	}
	return true;
}

/* slurmstepd.scope/job_N with cgroup v2, slurm/uid_N/job_N with v1. */
static bool is_slurm(const char *parents, const char *name, char *out, size_t size)
{
	const char *job = text_after(name, "job_");

	if (!strstr(parents, "slurm") || !job || !*job || job[strspn(job, DIGITS)])
		return false;
	text_format(out, size, "slurm:%s", job);
	return true;
}

static bool search_line(const char *line, char *out, size_t size)
{
	static recognizer *const recognizers[] = { is_slurm, is_kubernetes, is_docker, is_podman, is_flatpak };
	char parents[4 * NAME_SIZE] = "", name[NAME_SIZE];

	for (const char *at = line + strcspn(line, "/\n"); *at == '/';) {
		size_t length = strcspn(++at, "/\n");

		text_format(name, sizeof(name), "%.*s", (int)MIN(length, sizeof(name)), at);
		for (size_t i = 0; i < ARRAY_SIZE(recognizers); i++)
			if (recognizers[i](parents, name, out, size))
				return true;
		text_append(parents, sizeof(parents), "/%s", name);
		at += length;
	}
	return false;
}

char *cgroup_container(const char *text, char *out, size_t size)
{
	*out = '\0';
	while (*text && !search_line(text, out, size)) {
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	return out;
}
