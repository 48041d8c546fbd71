#include "log/meta.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/companions.h"

#define META_SIZE_MAX (4 << 20)
#define ENTRIES_MAX 1024
#define INTERVAL_MAX_S 1e9

struct log_meta *log_meta_new(void)
{
	struct log_meta *meta = memory_new(1, sizeof(*meta));

	meta->extra = json_object_new_object();
	return meta;
}

void log_meta_clear_cards(struct log_meta *meta)
{
	while (meta->card_count)
		card_clear(&meta->card[--meta->card_count]);
}

void log_meta_free(struct log_meta *meta)
{
	if (!meta)
		return;
	log_meta_clear_cards(meta);
	free(meta->card);
	free(meta->command);
	dict_clear(&meta->environment);
	json_object_put(meta->extra);
	free(meta);
}

static struct card *find_card(const struct log_meta *meta, const char *gpu)
{
	for (size_t i = 0; i < meta->card_count; i++)
		if (!strcmp(meta->card[i].gpu, gpu))
			return &meta->card[i];
	return NULL;
}

void log_meta_add_card(struct log_meta *meta, const struct card *card)
{
	if (find_card(meta, card->gpu))
		return;

	struct card *copy = ARRAY_APPEND(meta->card, meta->card_count, meta->card_capacity);

	*copy = *card;
	copy->facts = copy->absent = (struct dict){ 0 };
	dict_update(&copy->facts, &card->facts);
	dict_update(&copy->absent, &card->absent);
}

static bool note_fact(struct card *card, const char *key, const char *value)
{
	if (!value || !*value || dict_get(&card->facts, key))
		return false;
	dict_set(&card->facts, key, "%s", value);
	return true;
}

bool log_meta_see_row(struct log_meta *meta, const struct row *row)
{
	struct card *card = find_card(meta, row->gpu);
	char cap[NUMBER_TEXT_MAX];

	if (!card)
		return false;
	number_format(cap, row_get(row, METRIC_POWER_CAP), units[UNIT_WATT].decimals);

	bool is_new = note_fact(card, FACT_PERFORMANCE_LEVEL, dict_get(&row->details, FACT_PERFORMANCE_LEVEL));

	for (size_t i = 0; i < row->details.count; i++)
		if (text_after(row->details.entry[i].key, "partition") ||
		    text_after(row->details.entry[i].key, FACT_TUNING_PREFIX))
			is_new |= note_fact(card, row->details.entry[i].key, row->details.entry[i].value);
	return note_fact(card, FACT_POWER_CAP, dict_get(&row->details, FACT_POWER_CAP) ?: cap) || is_new;
}

static struct json_object *card_json(const struct card *card)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "gpu", json_given_text(card->gpu));
	json_set(object, "name", json_given_text(card->name));
	json_set(object, "gfx", json_given_text(card->gfx));
	json_set(object, "apu", json_object_new_boolean(card->apu));
	json_set(object, "facts", json_new_dict(&card->facts));
	json_set(object, "absent", json_new_dict(&card->absent));
	return object;
}

struct json_object *log_meta_json(const struct log_meta *meta)
{
	struct json_object *document = json_object_new_object();

	json_set(document, "version", json_object_new_int(LOG_FORMAT_VERSION));
	json_set(document, "wavetop", json_given_text(meta->wavetop));
	json_set(document, "kernel", json_given_text(meta->kernel));
	json_set(document, "mesa", json_given_text(meta->mesa));
	json_set(document, "rate_hz", json_new_number(meta->rate_hz ? (double)meta->rate_hz : NAN));
	json_set(document, "interval_s", json_new_number(meta->interval_ns ? seconds_of(meta->interval_ns) : NAN));
	json_set(document, "power", json_given_text(meta->power));
	json_set(document, "command", json_given_text(meta->command));
	json_set(document, "environment", json_new_dict(&meta->environment));

	struct json_object *cards = json_set(document, "cards", json_object_new_array());

	for (size_t i = 0; i < meta->card_count; i++)
		json_push(cards, card_json(&meta->card[i]));
	json_object_object_foreach(meta->extra, key, value) json_set(document, key, json_object_get(value));
	return document;
}

int log_meta_write(const struct log_meta *meta, const char *log_path, struct error *err)
{
	const int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
	char *path = memory_printf("%s" LOG_META_SUFFIX, log_path);
	struct new_file file;
	int ret = file_create(&file, path, true, err);

	free(path);
	if (ret)
		return ret;

	struct json_object *document = log_meta_json(meta);

	fprintf(file.stream, "%s\n", json_object_to_json_string_ext(document, style));
	json_object_put(document);
	return file_commit(&file, err);
}

/* The take_*() functions remove their key, so that the remainder is `extra`. A value of the wrong type is unknown. */
static void take_text(struct json_object *object, const char *key, char *out, size_t size)
{
	text_clean(out, size, json_text_at(object, key));
	json_object_object_del(object, key);
}

static double take_number(struct json_object *object, const char *key, double limit)
{
	double value = json_object_get_double(json_object_object_get(object, key));

	json_object_object_del(object, key);
	return value > 0 && value <= limit ? value : 0;
}

static void take_dict(struct json_object *object, const char *name, struct dict *dict)
{
	struct json_object *entries = json_object_object_get(object, name);

	if (json_object_is_type(entries, json_type_object)) {
		json_object_object_foreach(entries, key, value) if (value && dict->count < ENTRIES_MAX)
			dict_set(dict, key, "%s", json_object_get_string(value));
	}
	json_object_object_del(object, name);
}

static void take_cards(struct log_meta *meta)
{
	struct json_object *cards = json_object_object_get(meta->extra, "cards");

	for (size_t i = 0; i < json_length(cards, ENTRIES_MAX); i++) {
		struct json_object *object = json_object_array_get_idx(cards, i);

		if (!json_object_is_type(object, json_type_object))
			continue;

		struct card *card = ARRAY_APPEND(meta->card, meta->card_count, meta->card_capacity);

		take_text(object, "gpu", card->gpu, sizeof(card->gpu));
		take_text(object, "name", card->name, sizeof(card->name));
		take_text(object, "gfx", card->gfx, sizeof(card->gfx));
		card->apu = json_object_get_boolean(json_object_object_get(object, "apu"));
		take_dict(object, "facts", &card->facts);
		take_dict(object, "absent", &card->absent);
	}
	json_object_object_del(meta->extra, "cards");
}

static struct log_meta *meta_from(struct json_object *document)
{
	struct log_meta *meta = memory_new(1, sizeof(*meta));
	const char *command = json_text_of(json_get(document, "command"));

	meta->extra = document;
	meta->command = command ? memory_strdup(command) : NULL;
	json_object_object_del(document, "command");
	take_text(document, "wavetop", meta->wavetop, sizeof(meta->wavetop));
	take_text(document, "kernel", meta->kernel, sizeof(meta->kernel));
	take_text(document, "mesa", meta->mesa, sizeof(meta->mesa));
	take_text(document, "power", meta->power, sizeof(meta->power));
	meta->rate_hz = (int)take_number(document, "rate_hz", INT32_MAX);
	meta->interval_ns = llround(take_number(document, "interval_s", INTERVAL_MAX_S) * 1e9);
	take_dict(document, "environment", &meta->environment);
	take_cards(meta);
	return meta;
}

int log_meta_parse(const char *text, size_t size, const char *name, struct log_meta **out, struct error *err)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *document = json_tokener_parse_ex(tokener, text, (int)MIN(size, META_SIZE_MAX));
	bool is_object = json_object_is_type(document, json_type_object);
	double version = is_object ? take_number(document, "version", INT32_MAX) : 0;

	json_tokener_free(tokener);
	if (version == LOG_FORMAT_VERSION) {
		*out = meta_from(document);
		return 0;
	}
	json_object_put(document);
	if (version > LOG_FORMAT_VERSION)
		return error_set(err, -ENOTSUP, "%s: format %g is newer than this wavetop: update it", name, version);
	return error_set(err, -EBADMSG, "%s: not the metadata of a wavetop log: restore or remove it", name);
}

int log_meta_read(const char *log_path, struct log_meta **out, struct error *err)
{
	char *path = log_find_companion(log_path, LOG_META_SUFFIX) ?: memory_printf("%s" LOG_META_SUFFIX, log_path);
	char *text;
	size_t size;
	int ret = file_read_text(path, META_SIZE_MAX, &text, &size, err);

	if (ret == 0) {
		ret = log_meta_parse(text, size, path, out, err);
		free(text);
	}
	free(path);
	return ret;
}
