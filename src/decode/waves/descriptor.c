/* The layouts are the kernel's SQ_BUF_RSRC_WORD* and SQ_IMG_RSRC_WORD* up to gfx9. Its later headers have only the
 * types, and the rest is as in Mesa's gfx10-rsrc.json to gfx12-rsrc.json. */
#include "decode/waves/descriptor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define FIRST_IMAGE_TYPE 8

struct sgpr_range {
	unsigned first, count;
};

/* "s5" or "s[8:11]" at the start of `text`; else a count of 0. */
static struct sgpr_range parse_sgprs(const char *text)
{
	const char *digits = text_after(text, "s[") ?: text_after(text, "s");
	char *end;
	unsigned long first = digits ? strtoul(digits, &end, 10) : 0;

	if (!digits || end == digits)
		return (struct sgpr_range){ 0 };

	unsigned long last = *end == ':' ? strtoul(end + 1, NULL, 10) : first;

	return first <= last && last < SGPRS_MAX ? (struct sgpr_range){ (unsigned)first, (unsigned)(last - first + 1) }
						 : (struct sgpr_range){ 0 };
}

/* The start of the next operand; NULL after the last. */
static const char *next_operand(const char *text)
{
	const char *space = strchr(text, ' ');

	return space ? space + 1 : NULL;
}

static bool is_scalar_load(const char *text)
{
	return text_after(text, "s_buffer_load");
}

/* The wait that an instruction causes, if it goes through a descriptor. A BVH's has another layout. */
static unsigned wait_of(const char *text)
{
	if (text_after(text, "buffer_") || text_after(text, "tbuffer_") ||
	    (text_after(text, "image_") && !text_after(text, "image_bvh")))
		return WAIT_VECTOR_MEMORY;
	return is_scalar_load(text) ? WAIT_SCALAR_MEMORY_OR_LDS : 0;
}

/* The first operand of four or eight SGPRs that is not the destination. */
static struct sgpr_range descriptor_operand(const char *text)
{
	const char *operand = next_operand(text);

	if (operand && is_scalar_load(text))
		operand = next_operand(operand);
	for (; operand; operand = next_operand(operand)) {
		struct sgpr_range range = parse_sgprs(operand);

		if (range.count == 4 || range.count == 8)
			return range;
	}
	return (struct sgpr_range){ 0 };
}

/* A destination is the first operand, and a carry the second of a vector instruction. This errs towards "written". */
static void note_writes(const char *text, bool written[SGPRS_MAX])
{
	const char *operand = text;

	for (int left = text_after(text, "v_") ? 2 : 1; left && (operand = next_operand(operand)); left--) {
		struct sgpr_range range = parse_sgprs(operand);

		memset(written + range.first, true, range.count);
	}
}

static void read_image(int gfx, const uint32_t *word, struct descriptor *out)
{
	static const char *const types[] = { "1D",	 "2D",	     "3D",	"cube",
					     "1D array", "2D array", "2D MSAA", "2D MSAA array" };
	uint32_t type = word[3] >> 28, size_mask = gfx >= 12 ? 0xffff : 0x3fff;

	if (type < FIRST_IMAGE_TYPE)
		return;
	out->kind = DESCRIPTOR_IMAGE;
	out->image_type = types[type - FIRST_IMAGE_TYPE];
	out->address = ((uint64_t)(word[1] & 0xff) << 32 | word[0]) << 8;
	out->width = ((gfx >= 10 ? word[2] << 2 | word[1] >> 30 : word[2]) & size_mask) + 1;
	out->height = (word[2] >> 14 & size_mask) + 1;
}

static void read_buffer(int gfx, const uint32_t *word, struct descriptor *out)
{
	static const uint32_t stride_scales[] = { 1, 4, 8, 32 };

	if (word[3] >> 30)
		return;
	out->kind = DESCRIPTOR_BUFFER;
	out->address = (uint64_t)(word[1] & 0xffff) << 32 | word[0];
	out->stride = (word[1] >> 16 & 0x3fff) * (gfx >= 12 ? stride_scales[word[3] >> 18 & 3] : 1);
	out->records = word[2];
}

static bool read_descriptor(const struct wave_model *model, const struct wave *wave, const struct code_line *line,
			    const bool written[SGPRS_MAX], struct descriptor *out)
{
	struct sgpr_range range = descriptor_operand(line->text);
	uint32_t word[4], any_bit = 0;

	if (!range.count || memchr(written + range.first, true, ARRAY_SIZE(word)))
		return false;
	for (unsigned i = 0; i < ARRAY_SIZE(word); i++) {
		if (wave_scalar(wave, range.first + i) == UNKNOWN)
			return false;
		any_bit |= word[i] = (uint32_t)wave_scalar(wave, range.first + i);
	}
	*out = (struct descriptor){ line, range.first, range.count,
				    .kind = any_bit ? DESCRIPTOR_INVALID : DESCRIPTOR_NULL };
	if (any_bit && text_after(line->text, "image_"))
		read_image(model->asic.chip->gfx_major, word, out);
	else if (any_bit)
		read_buffer(model->asic.chip->gfx_major, word, out);
	return true;
}

/* Control may have come from elsewhere, or the earlier code is unknown. */
static bool ends_search(const struct code_line *line)
{
	return !line->text || text_after(line->text, "s_branch") || text_after(line->text, "s_endpgm") ||
	       strstr(line->text, "pc_b64");
}

size_t wave_descriptors(const struct wave_model *model, const struct wave *wave, const struct code_listing *code,
			struct descriptor out[WAVE_DESCRIPTORS_MAX])
{
	const struct code_line *at = code && wave->pc != UNKNOWN ? code_listing_find(code, (uint64_t)wave->pc) : NULL;
	bool written[SGPRS_MAX] = { false };
	size_t count = 0;

	/* With 57-bit addresses the fields have moved, and the kernel does not say where. */
	if (!at || !wave->scalar || asic_has_wide_addresses(model->asic.chip->gc_version))
		return 0;

	unsigned waits = wave_waits_for(model, wave, code);

	for (int back = 0; back < CODE_CONTEXT_LINES && at > code->line && count < WAVE_DESCRIPTORS_MAX; back++) {
		if (ends_search(--at))
			break;
		note_writes(at->text, written);
		if (wait_of(at->text) & waits && read_descriptor(model, wave, at, written, &out[count]))
			written[out[count++].first_sgpr] = true; /* So that it is listed once. */
	}
	return count;
}

char *descriptor_text(char out[DESCRIPTOR_TEXT_MAX], const struct descriptor *descriptor, int64_t vmid)
{
	text_format(out, DESCRIPTOR_TEXT_MAX, "s[%u:%u] is ", descriptor->first_sgpr,
		    descriptor->first_sgpr + descriptor->sgpr_count - 1);
	if (descriptor->kind == DESCRIPTOR_NULL)
		return text_append(out, DESCRIPTOR_TEXT_MAX, "a null descriptor");
	if (descriptor->kind == DESCRIPTOR_INVALID)
		return text_append(out, DESCRIPTOR_TEXT_MAX, "not a valid descriptor for that instruction");
	if (descriptor->kind == DESCRIPTOR_IMAGE)
		text_append(out, DESCRIPTOR_TEXT_MAX, "a %s image of %u x %u", descriptor->image_type,
			    descriptor->width, descriptor->height);
	else if (descriptor->stride)
		text_append(out, DESCRIPTOR_TEXT_MAX, "a buffer of %u records with stride %u", descriptor->records,
			    descriptor->stride);
	else
		text_append(out, DESCRIPTOR_TEXT_MAX, "a buffer of %u bytes", descriptor->records);
	text_append(out, DESCRIPTOR_TEXT_MAX, " at ");
	if (vmid != UNKNOWN)
		text_append(out, DESCRIPTOR_TEXT_MAX, "%" PRId64 "@", vmid);
	return text_append(out, DESCRIPTOR_TEXT_MAX, "0x%" PRIx64, descriptor->address);
}

struct json_object *descriptor_to_json(const struct descriptor *descriptor)
{
	static const char *const kinds[] = { "null", "invalid", "buffer", "image" };
	struct json_object *object = json_object_new_object();
	bool buffer = descriptor->kind == DESCRIPTOR_BUFFER, image = descriptor->kind == DESCRIPTOR_IMAGE;

	json_set(object, "kind", json_new_text(kinds[descriptor->kind]));
	json_set(object, "instruction", json_new_text(descriptor->user->text));
	json_set(object, "first_sgpr", json_given_number(descriptor->first_sgpr));
	json_set(object, "address", buffer || image ? json_new_hex(descriptor->address) : NULL);
	json_set(object, "stride", buffer ? json_given_number(descriptor->stride) : NULL);
	json_set(object, "records", buffer ? json_given_number(descriptor->records) : NULL);
	json_set(object, "image_type", json_new_text(descriptor->image_type));
	json_set(object, "width", image ? json_given_number(descriptor->width) : NULL);
	json_set(object, "height", image ? json_given_number(descriptor->height) : NULL);
	return object;
}
