#include "record/hud/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/frames/anchors.h"

#define HUD_SEPARATORS "+,;"
/* MangoHud copies each value of MANGOHUD_CONFIG into 256 bytes, unchecked. */
#define MANGOHUD_VALUE_MAX 255
#define MANGOHUD_DELIMITERS ",:;="
#define SCRIPT_MAX (1 << 20)

static const char *user_setting(const struct dict *environment, const char *name)
{
	const char *value = dict_get(environment, name) ?: getenv(name);

	return value && *value ? value : NULL;
}

/* The file that a query is dumped to: ".w500.c20fps:100" gives "fps", and "fps=rate" gives "rate". */
static void query_name(const char *query, char *name, size_t size)
{
	const char *alias = memchr(query, '=', strcspn(query, HUD_SEPARATORS));

	while (query[0] == '.' && query[1])
		query += 2 + strspn(query + 2, "-0123456789");
	query = alias ? alias + 1 : query;
	text_format(name, size, "%.*s", (int)strcspn(query, HUD_SEPARATORS ":"), query);
}

static const char *next_query(const char *query)
{
	query += strcspn(query, HUD_SEPARATORS);
	return query + strspn(query, HUD_SEPARATORS);
}

static bool has_query(const char *list, const char *query)
{
	char wanted[256], name[256];

	query_name(query, wanted, sizeof(wanted));
	for (; *list; list = next_query(list)) {
		query_name(list, name, sizeof(name));
		if (!strcmp(name, wanted))
			return true;
	}
	return false;
}

/* A name that is given twice garbles its file. Each new query gets a pane of its own, away from any ceiling. */
static void add_queries(char *list, size_t size, const char *queries)
{
	for (queries += strspn(queries, HUD_SEPARATORS); *queries; queries = next_query(queries))
		if (!has_query(list, queries))
			text_append(list, size, "%s%.*s", *list ? "," : "", (int)strcspn(queries, HUD_SEPARATORS),
				    queries);
}

/* These read a kernel file for each value, or count in kernel ticks, so once a frame is too often. */
static bool has_slow_query(const char *queries)
{
	static const char *const prefixes[] = {
		"cpu", "sensors_", "nic-", "diskstat-", "API-thread-busy", "main-thread"
	};
	char name[256];

	for (; *queries; queries = next_query(queries)) {
		query_name(queries, name, sizeof(name));
		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
			if (text_after(name, prefixes[i]))
				return true;
	}
	return false;
}

void environment_for_hud(struct dict *environment, const char *queries, const char *dir)
{
	static const char frametime[] = "frametime=" HUD_PRIVATE_NAME;
	const char *own = user_setting(environment, "GALLIUM_HUD");
	size_t length = own ? strlen(own) : 0, size = length + strlen(queries) + sizeof(frametime) + 2;
	char *list = memory_new(size, 1);

	while (length && strchr(HUD_SEPARATORS, own[length - 1]))
		length--;
	text_format(list, size, "%.*s", (int)length, own ?: "");
	add_queries(list, size, queries);
	add_queries(list, size, frametime);
	if (!own && !user_setting(environment, "GALLIUM_HUD_VISIBLE"))
		dict_set(environment, "GALLIUM_HUD_VISIBLE", "false");
	/* Mesa reads the period in the program's locale, where 0.1 may be 0. */
	if (!own && !user_setting(environment, "GALLIUM_HUD_PERIOD"))
		dict_set(environment, "GALLIUM_HUD_PERIOD", has_slow_query(queries) ? "1e-1" : "0");
	dict_set(environment, "GALLIUM_HUD", "%s", list);
	dict_set(environment, "GALLIUM_HUD_DUMP_DIR", "%s", dir);
	free(list);
}

int environment_for_mangohud(struct dict *environment, const struct mangohud_setup *setup, struct error *err)
{
	const char *own = user_setting(environment, "MANGOHUD_CONFIG");
	bool shown = setup->asked_for || user_setting(environment, "MANGOHUD") ||
		     user_setting(environment, "MANGOHUD_CONFIGFILE");
	/* MANGOHUD_CONFIG hides the user's file without read_cfg. A hidden overlay never reaches autostart_log. */
	const char *base = own ?: shown || !setup->old ? "read_cfg" : "no_display";
	/* After each start, logging waits for the next sampling period. */
	const char *start = setup->old ? "autostart_log=0,fps_sampling_period=100" : "autostart_log=1";

	if (strlen(setup->dir) > MANGOHUD_VALUE_MAX || strpbrk(setup->dir, MANGOHUD_DELIMITERS))
		return error_set(
			err, -ENOTSUP,
			"%s: MangoHud cannot take a path that is over %d bytes or has one of %s in it: put the log elsewhere",
			setup->dir, MANGOHUD_VALUE_MAX, MANGOHUD_DELIMITERS);

	size_t length = strlen(base);

	while (length && strchr(",;", base[length - 1]))
		length--;

	char *config = memory_printf("%.*s%s%s,log_interval=0,log_duration=0,control=%s,output_folder=%s", (int)length,
				     base, length ? "," : "", start, setup->socket_name, setup->dir);

	dict_set(environment, "MANGOHUD_CONFIG", "%s", config);
	free(config);
	return 0;
}

int environment_find_mangohud(char **path, bool *old, struct error *err)
{
	for (const char *dirs = getenv("PATH") ?: "/usr/bin"; *dirs;) {
		size_t length = strcspn(dirs, ":"), size;
		char *candidate = memory_printf("%.*s/mangohud", (int)length, dirs), *script = NULL;

		if (length && access(candidate, X_OK) == 0) {
			/* The script of 0.6.8 has no --version, and would try to run it as the program. */
			*old = file_read(candidate, SCRIPT_MAX, &script, &size, NULL) == 0 &&
			       !memmem(script, size, "--version", strlen("--version"));
			*path = candidate;
			free(script);
			return 0;
		}
		free(candidate);
		dirs += length + (dirs[length] == ':');
	}
	return error_set(err, -ENOENT,
			 "--mangohud: `mangohud` is not in PATH: install MangoHud, or use --hud for OpenGL");
}
