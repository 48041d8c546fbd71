/* A capture from JSON. Only what was read from the card is taken; groups and waits are worked out again. */
#include <errno.h>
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

static int64_t word_at(struct json_object *array, size_t index)
{
	return json_whole_of(json_item(array, index), UINT32_MAX);
}

static void read_gprs(struct json_object *object, const struct wave_model *model, struct wave *wave, size_t *words_left)
{
	struct json_object *sgprs = json_get(object, "sgprs"), *ttmps = json_get(object, "ttmps");
	struct json_object *vgprs = json_get(object, "vgprs");
	size_t count = json_length(vgprs, VGPRS_MAX);
	int64_t lanes = wave_lanes(model, wave);
	uint64_t vcc;

	for (size_t i = 0; i < json_length(sgprs, SGPRS_MAX); i++)
		wave_set_scalar(wave, i, word_at(sgprs, i));
	for (size_t i = 0; i < json_length(ttmps, SCALARS_MAX); i++)
		wave_set_scalar(wave, model->layout->first_ttmp + i, word_at(ttmps, i));
	if (number_parse_unsigned(json_text_at(object, "vcc"), &vcc)) {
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

static void read_origin(struct json_object *object, struct wave_origin *origin)
{
	origin->packet = json_whole_at(object, "index", INT64_MAX);
	origin->wave_in_group = json_whole_at(object, "wave", UINT32_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(origin->workgroup); i++)
		origin->workgroup[i] = word_at(json_get(object, "workgroup"), i);
}

static void read_process(struct json_object *object, const struct wave *wave, struct wave_capture *capture)
{
	int64_t pid = json_whole_at(object, "pid", INT32_MAX);

	if (pid == UNKNOWN || wave->vmid == UNKNOWN || wave->slot.xcc >= SHAPE_XCCS_MAX)
		return;

	struct wave_process *process = &capture->process[wave->slot.xcc][wave->vmid];

	process->pid = (int)pid;
	text_clean(process->name, sizeof(process->name), json_text_at(object, "process"));
}

static bool read_wave(struct json_object *object, struct wave_capture *capture, size_t *words_left)
{
	struct json_object *registers = json_get(object, "registers");
	struct wave_slot slot;
	const char *after = wave_slot_parse(json_text_at(object, "slot"), &slot);
	struct wave wave = wave_blank(slot);

	for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
		wave.reg[i] = json_whole_at(registers, wave_register_names[i], UINT32_MAX);
	wave.ended = json_flag_at(object, "ended");
	if (!after || *after || !registers || wave_settle(&capture->model, &wave) != SLOT_WAVE)
		return false;
	read_gprs(object, &capture->model, &wave, words_left);
	read_origin(json_get(object, "dispatch"), &wave.origin);
	read_process(object, &wave, capture);
	wave_capture_add(capture, &wave);
	return true;
}

/* False if the line is damaged, or does not follow the one before. */
static bool read_line(struct json_object *object, struct code_listing *listing)
{
	const struct code_line *last = listing->count ? &listing->line[listing->count - 1] : NULL;
	int64_t address = json_whole_at(object, "address", (int64_t)vm_address_in(true, UINT64_MAX));
	struct json_object *array = json_get(object, "words");
	size_t count = json_length(array, INSTRUCTION_WORDS_MAX);
	uint32_t words[INSTRUCTION_WORDS_MAX];

	if (address == UNKNOWN || !count || (last && last->address + 4 * last->word_count != (uint64_t)address))
		return false;
	for (size_t i = 0; i < count; i++) {
		if (word_at(array, i) == UNKNOWN)
			return false;
		words[i] = (uint32_t)word_at(array, i);
	}
	code_listing_add(listing, (uint64_t)address, words, count, json_text_of(json_get(object, "instruction")));
	return true;
}

static bool read_listing(struct json_object *object, struct wave_capture *capture)
{
	int64_t vmid = json_whole_at(object, "vmid", VMID_COUNT - 1), pc = json_whole_at(object, "pc", INT64_MAX);
	struct json_object *lines = json_get(object, "lines");
	const char *problem = json_text_of(json_get(object, "problem"));
	size_t count = json_length(lines, SIZE_MAX);

	if (vmid == UNKNOWN || pc == UNKNOWN)
		return false;

	struct code_listing listing = { .vmid = (unsigned)vmid, .pc = (uint64_t)pc };

	while (listing.count < count && read_line(json_object_array_get_idx(lines, listing.count), &listing))
		continue;
	listing.problem = problem ? memory_strdup(problem) : NULL;
	listing.has_start = json_flag_at(object, "has_start");
	listing.has_end = json_flag_at(object, "has_end") && listing.count == count;
	wave_capture_add_listing(capture, &listing);
	return listing.count == count;
}

static void read_shape(struct json_object *object, struct wave_shape *shape)
{
	int64_t xccs = json_whole_at(object, "xccs", SHAPE_XCCS_MAX);
	int64_t engines = json_whole_at(object, "engines", SHAPE_ENGINES_MAX);
	int64_t arrays = json_whole_at(object, "arrays", SHAPE_ARRAYS_MAX);
	int64_t across = json_whole_at(object, "units", SHAPE_UNITS_MAX);

	if (xccs < 1 || engines < 1 || arrays < 1 || across < 1)
		return;
	*shape =
		(struct wave_shape){ (unsigned)xccs, (unsigned)engines, (unsigned)arrays, (unsigned)across, { { 0 } } };
	for (unsigned i = 0; i < shape->engines * shape->arrays; i++)
		shape->fused[i / shape->arrays][i % shape->arrays] =
			(uint32_t)MAX(word_at(json_get(object, "fused"), i), 0);
}

static int read_header(struct json_object *document, struct wave_capture *capture, struct error *err)
{
	int64_t version = json_whole_at(document, "version", INT32_MAX);
	const char *gfx = json_text_of(json_get(document, "gfx"));
	struct json_object *notes = json_get(document, "notes");
	double halt_s = json_object_get_double(json_get(document, "halt_s"));

	if (strcmp(json_text_at(document, "kind"), CAPTURE_KIND) || version < 1 || !gfx)
		return error_set(err, -EBADMSG, "is JSON, but not a capture: `wavetop waves --save` writes one");
	if (version > FORMAT_VERSION)
		return error_set(err, -ENOTSUP,
				 "is a capture of version %d, and this wavetop reads version %d: use a newer one",
				 (int)version, FORMAT_VERSION);
	if (wave_model_init(&capture->model, asic_chip_by_name(gfx), NULL))
		return error_set(err, -ENOTSUP,
				 "is a capture of %.32s, which this wavetop does not know: use a newer one", gfx);
	text_clean(capture->gpu, sizeof(capture->gpu), json_text_at(document, "gpu"));
	text_clean(capture->name, sizeof(capture->name), json_text_at(document, "name"));
	text_clean(capture->time, sizeof(capture->time), json_text_at(document, "time"));
	capture->chip_assumed = json_flag_at(document, "gfx_assumed");
	capture->simulated = json_flag_at(document, "simulated") || text_after(capture->gpu, "sim:");
	capture->halt_ns = halt_s > 0 && halt_s < 1e6 ? (int64_t)(halt_s * 1e9 + 0.5) : 0;
	capture->resumed = json_flag_at(document, "resumed");
	capture->unread_slots = (size_t)MAX(json_whole_at(document, "unread_slots", INT32_MAX), 0);
	read_shape(json_get(document, "shape"), &capture->shape);
	/* Leave room for the parser's own notes. */
	for (size_t i = 0; i < json_length(notes, CAPTURE_NOTES_MAX - 3); i++)
		wave_capture_note(capture, "%s", json_text_of(json_object_array_get_idx(notes, i)) ?: "?");
	return 0;
}

static int read_document(struct json_object *document, bool cut, struct wave_capture *capture, struct error *err)
{
	struct json_object *waves = json_get(document, "waves"), *code = json_get(document, "code");
	size_t words_left = CAPTURE_VECTOR_WORDS_MAX, damaged = 0;
	int ret = read_header(document, capture, err);

	if (ret)
		return ret;
	if (!json_object_is_type(waves, json_type_array))
		return error_set(err, -EBADMSG, "%s: copy it again",
				 cut ? "is cut short before its first wave" : "has no list of waves");
	damaged += shader_map_from_json(document, &capture->shaders);
	for (size_t i = 0; i < json_length(json_get(document, "queues"), USER_QUEUES_MAX); i++)
		user_queues_add_json(&capture->queues, json_item(json_get(document, "queues"), i));
	for (size_t i = 0; i < json_length(code, CAPTURE_WAVES_MAX); i++)
		damaged += !read_listing(json_object_array_get_idx(code, i), capture);
	for (size_t i = 0; i < json_length(waves, SIZE_MAX); i++)
		damaged += !read_wave(json_object_array_get_idx(waves, i), capture, &words_left);
	if (cut) {
		int64_t lost = json_whole_at(document, "wave_count", INT32_MAX) - (int64_t)capture->wave_count;

		capture->lost_waves = (size_t)MAX(lost, 0);
		wave_capture_note(capture, "the capture is cut short: %zu of its %zu waves are left",
				  capture->wave_count, capture->wave_count + capture->lost_waves);
	}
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
