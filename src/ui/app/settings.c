#include "ui/app/settings.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/user.h"

#define SETTINGS_VERSION 1
#define SETTINGS_SIZE_MAX (64 * 1024)

struct place {
	char dir[PATH_MAX], path[PATH_MAX];
};

/* False if the user has no home. The XDG specification has a relative path ignored. */
static bool find_place(struct place *place)
{
	const char *config = getenv("XDG_CONFIG_HOME"), *home = user_home();

	if (config && *config == '/') {
		text_format(place->dir, PATH_MAX, "%s/wavetop", config);
	} else {
		if (!home || *home != '/')
			return false;
		text_format(place->dir, PATH_MAX, "%s/.config/wavetop", home);
	}
	text_format(place->path, PATH_MAX, "%s/screen.json", place->dir);
	return true;
}

static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

/* *document is NULL if there is no file, or an empty one. */
static int read_document(const char *path, struct json_object **document, struct error *err)
{
	struct stat status;
	char *text;
	size_t size;

	*document = NULL;
	if (stat(path, &status) < 0 || status.st_size == 0)
		return 0;

	int ret = file_read_text(path, SETTINGS_SIZE_MAX, &text, &size, err);

	if (ret < 0)
		return ret;
	*document = json_tokener_parse(text);
	free(text);
	if (!json_object_is_type(*document, json_type_object))
		ret = error_set(err, -EBADMSG, "%s: not a JSON object, so the layout is not kept: fix or delete it",
				path);
	else if (json_object_get_int(member(*document, "version", json_type_int)) > SETTINGS_VERSION)
		ret = error_set(err, -ENOTSUP,
				"%s: from a newer wavetop, so the layout is not kept: upgrade, or delete it", path);
	if (ret < 0) {
		json_object_put(*document);
		*document = NULL;
	}
	return ret;
}

/* NULL past the end. */
static const char *text_at(struct json_object *array, size_t index)
{
	if (!array || index >= json_object_array_length(array))
		return NULL;
	return json_object_get_string(json_object_array_get_idx(array, index)) ?: "";
}

int settings_load(struct preferences *preferences, struct error *err)
{
	struct json_object *document = NULL;
	struct place place;
	const char *text;

	user_files_begin();

	int ret = find_place(&place) ? read_document(place.path, &document, err) : 0;

	user_files_end();
	for (size_t i = 0; i < GRAPHS_MAX && (text = text_at(member(document, "graphs", json_type_array), i)); i++)
		text_clean(preferences->graph[i], sizeof(preferences->graph[i]), text);
	for (size_t i = 0; (text = text_at(member(document, "hidden", json_type_array), i)); i++)
		dict_set(&preferences->hidden, text, "hidden");
	text_clean(preferences->sort, sizeof(preferences->sort),
		   json_object_get_string(member(document, "sort", json_type_string)) ?: "");
	preferences->window_s = json_object_get_int(member(document, "window_s", json_type_int));
	preferences->reversed = json_object_get_boolean(member(document, "reversed", json_type_boolean));
	json_object_put(document);
	return ret;
}

static void store(struct json_object *document, const struct preferences *preferences)
{
	json_set(document, "version", json_object_new_int(SETTINGS_VERSION));

	struct json_object *graphs = json_set(document, "graphs", json_object_new_array());
	struct json_object *hidden = json_set(document, "hidden", json_object_new_array());

	for (size_t i = 0; i < GRAPHS_MAX; i++)
		if (*preferences->graph[i])
			json_push(graphs, json_new_text(preferences->graph[i]));
	for (size_t i = 0; i < preferences->hidden.count; i++)
		json_push(hidden, json_new_text(preferences->hidden.entry[i].key));
	json_set(document, "window_s", json_object_new_int(preferences->window_s));
	json_set(document, "sort", json_new_text(preferences->sort));
	json_set(document, "reversed", json_object_new_boolean(preferences->reversed));
}

int settings_save(const struct preferences *preferences, struct error *err)
{
	struct json_object *document;
	struct place place;
	struct new_file file = { 0 };

	if (!find_place(&place))
		return error_set(err, -ENOENT, "the layout is not kept: set HOME or XDG_CONFIG_HOME");
	user_files_begin();

	int ret = read_document(place.path, &document, err);

	user_files_end();
	if (ret == 0)
		ret = file_make_folder(place.dir, err);
	if (ret == 0)
		ret = file_create(&file, place.path, true, err);
	if (ret < 0) {
		json_object_put(document);
		return ret;
	}
	document = document ?: json_object_new_object();
	store(document, preferences);
	json_print(file.stream, document);
	return file_commit(&file, err);
}
