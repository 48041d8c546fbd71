/* A capture from JSON. Only what was read from the card is taken; groups and waits are worked out again. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "decode/shaders/map_json.h"
#include "decode/waves/capture_json.h"

#define FORMAT_VERSION 1
#define VALUES_MAX (1 << 23) /* json-c needs some 100 bytes for each. */
#define BLANKS " \t\r\n"
#define WAVE_DEPTH 2 /* Within the document and its list of waves. */

static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key) : NULL;
}

static size_t length_of(struct json_object *array, size_t limit)
{
	return json_object_is_type(array, json_type_array) ? MIN(json_object_array_length(array), limit) : 0;
}

static const char *text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

static bool flag_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

/* A number or a string such as "0x1f", from 0 to `limit`; else UNKNOWN. */
static int64_t number_of(struct json_object *value, int64_t limit)
{
	double real = json_object_is_type(value, json_type_double) ? json_object_get_double(value) : -1;
	uint64_t number = UINT64_MAX;

	if (json_object_is_type(value, json_type_int))
		number = (uint64_t)json_object_get_int64(value);
	else if (real >= 0 && real < 0x1p53 && real == floor(real)) /* A tool may have made 4.0 of 4. */
		number = (uint64_t)real;
	else if (text_of(value))
		number_parse_unsigned(text_of(value), &number);
	return number <= (uint64_t)limit ? (int64_t)number : UNKNOWN;
}

static int64_t word_at(struct json_object *array, size_t index)
{
	return index < length_of(array, SIZE_MAX) ? number_of(json_object_array_get_idx(array, index), UINT32_MAX)
						  : UNKNOWN;
}

static void read_gprs(struct json_object *object, const struct wave_model *model, struct wave *wave, size_t *words_left)
{
	struct json_object *sgprs = member(object, "sgprs"), *ttmps = member(object, "ttmps");
	struct json_object *vgprs = member(object, "vgprs");
	size_t count = length_of(vgprs, VGPRS_MAX);
	int64_t lanes = wave_lanes(model, wave);
	uint64_t vcc;

	for (size_t i = 0; i < length_of(sgprs, SGPRS_MAX); i++)
		wave_set_scalar(wave, i, word_at(sgprs, i));
	for (size_t i = 0; i < length_of(ttmps, SCALARS_MAX); i++)
		wave_set_scalar(wave, model->layout->first_ttmp + i, word_at(ttmps, i));
	if (number_parse_unsigned(text_of(member(object, "vcc")) ?: "", &vcc)) {
		wave_set_scalar(wave, VCC_INDEX, (uint32_t)vcc);
		wave_set_scalar(wave, VCC_INDEX + 1, lanes == 32 ? UNKNOWN : (int64_t)(vcc >> 32));
	}
	if (count * LANES_MAX > *words_left)
		return;
	wave_reserve_vectors(wave, (unsigned)count, lanes == UNKNOWN ? LANES_MAX : (unsigned)lanes);
	*words_left -= count * wave->vector_lanes;
	for (size_t i = 0; i < count * wave->vector_lanes; i++)
		wave->vector[i] =
			word_at(json_object_array_get_idx(vgprs, i / wave->vector_lanes), i % wave->vector_lanes);
}

static bool read_wave(struct json_object *object, struct wave_capture *capture, size_t *words_left)
{
	struct json_object *registers = member(object, "registers");
	struct wave_slot slot;
	const char *after = wave_slot_parse(text_of(member(object, "slot")) ?: "", &slot);
	struct wave wave = wave_blank(slot);

	for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
		wave.reg[i] = number_of(member(registers, wave_register_names[i]), UINT32_MAX);
	wave.ended = flag_of(member(object, "ended"));
	if (!after || *after || !registers || wave_settle(&capture->model, &wave) != SLOT_WAVE)
		return false;
	read_gprs(object, &capture->model, &wave, words_left);
	wave_capture_add(capture, &wave);
	return true;
}

/* False if the line is damaged, or does not follow the one before. */
static bool read_line(struct json_object *object, struct code_listing *listing)
{
	const struct code_line *last = listing->count ? &listing->line[listing->count - 1] : NULL;
	int64_t address = number_of(member(object, "address"), (int64_t)vm_address(UINT64_MAX));
	struct json_object *array = member(object, "words");
	size_t count = length_of(array, INSTRUCTION_WORDS_MAX);
	uint32_t words[INSTRUCTION_WORDS_MAX];

	if (address == UNKNOWN || !count || (last && last->address + 4 * last->word_count != (uint64_t)address))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (word_at(array, i) == UNKNOWN)
			return false;
		words[i] = (uint32_t)word_at(array, i);
	}
	code_listing_add(listing, (uint64_t)address, words, count, text_of(member(object, "instruction")));
	return true;
}

static bool read_listing(struct json_object *object, struct wave_capture *capture)
{
	int64_t vmid = number_of(member(object, "vmid"), VMID_COUNT - 1),
		pc = number_of(member(object, "pc"), INT64_MAX);
	struct json_object *lines = member(object, "lines");
	const char *problem = text_of(member(object, "problem"));
	size_t count = length_of(lines, SIZE_MAX);

	if (vmid == UNKNOWN || pc == UNKNOWN)
		return false;

	struct code_listing listing = { .vmid = (unsigned)vmid, .pc = (uint64_t)pc };

	while (listing.count < count && read_line(json_object_array_get_idx(lines, listing.count), &listing))
		continue;
	listing.problem = problem ? memory_strdup(problem) : NULL;
	listing.has_start = flag_of(member(object, "has_start"));
	listing.has_end = flag_of(member(object, "has_end")) && listing.count == count;
	wave_capture_add_listing(capture, &listing);
	return listing.count == count;
}

static void read_shape(struct json_object *object, struct wave_shape *shape)
{
	int64_t xccs = number_of(member(object, "xccs"), SHAPE_XCCS_MAX);
	int64_t engines = number_of(member(object, "engines"), SHAPE_ENGINES_MAX);
	int64_t arrays = number_of(member(object, "arrays"), SHAPE_ARRAYS_MAX);
	int64_t across = number_of(member(object, "units"), SHAPE_UNITS_MAX);

	if (xccs < 1 || engines < 1 || arrays < 1 || across < 1)
		return;
	*shape =
		(struct wave_shape){ (unsigned)xccs, (unsigned)engines, (unsigned)arrays, (unsigned)across, { { 0 } } };
	for (unsigned i = 0; i < shape->engines * shape->arrays; i++)
		shape->fused[i / shape->arrays][i % shape->arrays] =
			(uint32_t)MAX(word_at(member(object, "fused"), i), 0);
}

static int read_header(struct json_object *document, struct wave_capture *capture, struct error *err)
{
	int64_t version = number_of(member(document, "version"), INT32_MAX);
	const char *gfx = text_of(member(document, "gfx"));
	struct json_object *notes = member(document, "notes");
	double halt_s = json_object_get_double(member(document, "halt_s"));

	if (strcmp(text_of(member(document, "kind")) ?: "", CAPTURE_KIND) || version < 1 || !gfx)
		return error_set(err, -EBADMSG, "is JSON, but not a capture: `wavetop waves --save` writes one");
	if (version > FORMAT_VERSION)
		return error_set(err, -ENOTSUP,
				 "is a capture of version %d, and this wavetop reads version %d: use a newer one",
				 (int)version, FORMAT_VERSION);
	if (wave_model_init(&capture->model, asic_chip_by_name(gfx), NULL))
		return error_set(err, -ENOTSUP,
				 "is a capture of %.32s, which this wavetop does not know: use a newer one", gfx);
	text_clean(capture->gpu, sizeof(capture->gpu), text_of(member(document, "gpu")) ?: "");
	text_clean(capture->name, sizeof(capture->name), text_of(member(document, "name")) ?: "");
	text_clean(capture->time, sizeof(capture->time), text_of(member(document, "time")) ?: "");
	capture->chip_assumed = flag_of(member(document, "gfx_assumed"));
	capture->simulated = flag_of(member(document, "simulated")) || text_after(capture->gpu, "sim:");
	capture->halt_ns = halt_s > 0 && halt_s < 1e6 ? (int64_t)(halt_s * 1e9 + 0.5) : 0;
	read_shape(member(document, "shape"), &capture->shape);
	/* Some room is left for what reading may have to say. */
	for (size_t i = 0; i < length_of(notes, CAPTURE_NOTES_MAX - 3); i++)
		wave_capture_note(capture, "%s", text_of(json_object_array_get_idx(notes, i)) ?: "?");
	return 0;
}

static int read_document(struct json_object *document, bool cut, struct wave_capture *capture, struct error *err)
{
	struct json_object *waves = member(document, "waves"), *code = member(document, "code");
	size_t words_left = CAPTURE_VECTOR_WORDS_MAX, damaged = 0;
	int ret = read_header(document, capture, err);

	if (ret)
		return ret;
	if (!json_object_is_type(waves, json_type_array))
		return error_set(err, -EBADMSG, "%s: copy it again",
				 cut ? "is cut short before its first wave" : "has no list of waves");
	damaged += shader_map_from_json(document, &capture->shaders);
	for (size_t i = 0; i < length_of(code, CAPTURE_WAVES_MAX); i++)
		damaged += !read_listing(json_object_array_get_idx(code, i), capture);
	for (size_t i = 0; i < length_of(waves, SIZE_MAX); i++)
		damaged += !read_wave(json_object_array_get_idx(waves, i), capture, &words_left);
	if (cut)
		wave_capture_note(capture, "the capture is cut short: %zu of its %lld waves are left",
				  capture->wave_count,
				  (long long)MAX(number_of(member(document, "wave_count"), INT32_MAX),
						 (int64_t)capture->wave_count));
	if (damaged)
		wave_capture_note(capture, "the capture is damaged: %zu of its waves or pieces of code are left out",
				  damaged);
	return 0;
}

struct outline {
	size_t values;
	size_t whole; /* The length up to the end of the last object in one of the document's lists. */
	bool closed;
};

static struct outline outline_of(const char *text, size_t size)
{
	struct outline outline = { 0 };
	bool quoted = false;
	long depth = 0;

	for (size_t i = 0; i < size && !outline.closed; i++) {
		char c = text[i];

		if (quoted) {
			i += c == '\\';
			quoted = c != '"';
			continue;
		}
		quoted = c == '"';
		outline.values += c == ',' || c == '[' || c == '{';
		depth += (c == '[' || c == '{') - (c == ']' || c == '}');
		if (c == '}' && depth == WAVE_DEPTH)
			outline.whole = i + 1;
		outline.closed = c == '}' && depth == 0;
	}
	return outline;
}

/* The first line that starts with a brace. Before it may be a bug report's words, or wavetop's own messages. */
static size_t find_start(const char *text)
{
	const char *line = text + strspn(text, BLANKS);

	while (*line && *line != '{') {
		line += strcspn(line, "\n");
		line += strspn(line, BLANKS);
	}
	return *line ? (size_t)(line - text) : 0;
}

static int parse(const char *text, size_t start, size_t size, struct outline outline, struct json_object **document,
		 struct error *err)
{
	struct json_tokener *tokener = json_tokener_new();
	size_t used = outline.closed ? size - start : outline.whole;

	*document = json_tokener_parse_ex(tokener, text + start, (int)used);

	size_t end = start + json_tokener_get_parse_end(tokener);

	if (!outline.closed && json_tokener_get_error(tokener) == json_tokener_continue)
		*document = json_tokener_parse_ex(tokener, "]}", 2);

	const char *fault = json_tokener_error_desc(json_tokener_get_error(tokener));

	json_tokener_free(tokener);
	if (!*document && !outline.closed && end == start + used)
		return error_set(err, -EBADMSG, "is cut short before its first wave: copy it again");
	if (!*document)
		return error_set(err, -EBADMSG, "is damaged at byte %zu (%s): copy it again", end, fault);
	if (outline.closed && strchr(text + end, '{')) {
		json_object_put(*document);
		return error_set(err, -EBADMSG,
				 "goes on after the capture ends, at byte %zu: keep one capture in a file", end);
	}
	return 0;
}

bool wave_capture_json_recognise(const char *text)
{
	text += find_start(text);
	if (*text != '{')
		return false;
	for (const char *key = text; (key = strstr(key, "\"kind\"")); key++) {
		const char *value = key + strlen("\"kind\"");

		if (text_after(value + strspn(value, " \t\r\n:"), "\"" CAPTURE_KIND "\""))
			return true;
	}
	return false;
}

int wave_capture_from_json(const char *text, size_t size, struct wave_capture *out, struct error *err)
{
	size_t start = find_start(text);
	struct outline outline = outline_of(text + start, size - start);
	struct json_object *document;

	*out = (struct wave_capture){ 0 };
	if (outline.values > VALUES_MAX || size > INT32_MAX)
		return error_set(err, -EFBIG, "has more than %d values, which no scan gives: it is not a capture",
				 VALUES_MAX);

	int ret = parse(text, start, size, outline, &document, err);

	if (ret)
		return ret;
	ret = read_document(document, !outline.closed, out, err);
	json_object_put(document);
	if (ret)
		wave_capture_clear(out);
	else
		wave_capture_group(out);
	return ret;
}
