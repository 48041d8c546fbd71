/* The verbs that need only the tables, and how a value is shown. */
#include <string.h>

#include "base/text.h"
#include "cli/reg/reg.h"
#include "core/device/bank.h"

typedef bool register_test(const struct asic_register *reg, const char *pattern);

static const char *place_of(char out[BANK_TEXT_MAX], const struct reg_options *options)
{
	bank_format(out, &options->bank);
	if (options->engine)
		text_append(out, BANK_TEXT_MAX, "%sengine %u", *out ? ", " : "", options->engine);
	return *out ? out : NULL;
}

struct json_object *reg_new_document(const struct reg_request *request)
{
	struct json_object *document = json_new_document();
	char bank[BANK_TEXT_MAX];

	json_set(document, "gfx", json_new_text(request->asic->chip->isa));
	if (request->gpu) {
		json_set(document, "gpu", json_new_text(request->gpu->id));
		json_set(document, "bank", json_new_text(place_of(bank, &request->options)));
	}
	return document;
}

void reg_print_heading(const struct reg_request *request, const struct asic_register *reg, uint32_t value)
{
	char bank[BANK_TEXT_MAX];

	printf("%s = 0x%08x", reg->name, value);
	if (place_of(bank, &request->options))
		printf("  (%s)", bank);
	if (request->gpu && request->gpu->host->simulated)
		printf("  SIMULATED");
}

static void print_fields(const struct register_target *target, uint32_t value)
{
	const struct asic_register *reg = &target->reg;
	char bits[REGISTER_BITS_MAX];
	int width = 0;

	for (size_t i = 0; i < reg->field_count && !target->field.name; i++)
		width = MAX(width, (int)strlen(asic_field_at(reg, i).name));
	for (size_t i = 0; i < reg->field_count; i++) {
		struct asic_field field = asic_field_at(reg, i);
		uint32_t number = asic_field_value(field, value);

		if (target->field.name && target->field.name != field.name)
			continue;
		printf("  %5s  %-*s  %u", register_format_bits(bits, field), width, field.name, number);
		if (number > 9)
			printf(" (%#x)", number);
		putchar('\n');
	}
	if (!target->field.name && register_stray_bits(reg, value))
		printf("  set outside any field: 0x%08x\n", register_stray_bits(reg, value));
}

void reg_print_value(const struct reg_request *request, const struct register_target *target, uint32_t value)
{
	if (request->options.json) {
		struct json_object *document = reg_new_document(request);

		register_to_json(document, target, value);
		json_print(stdout, document);
		return;
	}
	reg_print_heading(request, &target->reg, value);
	putchar('\n');
	print_fields(target, value);
}

int reg_decode(const struct reg_request *request)
{
	struct register_target target;
	struct error err;
	uint32_t value;

	if (register_resolve(request->asic, request->operands[0], &target, &err) < 0)
		return cli_usage_error(request->call, "%s", err.text);

	struct register_target whole = { target.reg, { .mask = UINT32_MAX } };

	if (register_parse_value(&whole, request->operands[1], &value, &err) < 0)
		return cli_usage_error(request->call, "%s", err.text);
	reg_print_value(request, &target, value);
	return EXIT_DONE;
}

static struct json_object *definition_json(const struct asic_register *reg)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "name", json_new_text(reg->name));
	json_set(object, "offset", register_offset_json(reg));
	json_set(object, "index", reg->placement == ASIC_INDEXED ? json_new_hex(reg->offset) : NULL);
	json_set(object, "any_user", json_object_new_boolean(reg->by_amdgpu_ioctl));

	struct json_object *masks = json_set(object, "masks", json_object_new_object());

	for (size_t i = 0; i < reg->field_count; i++)
		json_set(masks, asic_field_at(reg, i).name, json_new_hex(asic_field_at(reg, i).mask));
	return object;
}

static void print_definition(const struct asic_register *reg, const char *field_pattern)
{
	char bits[REGISTER_BITS_MAX];

	if (reg->placement == ASIC_MAPPED)
		printf("0x%05x  %s%s\n", reg->offset, reg->name, reg->by_amdgpu_ioctl ? "  (any user)" : "");
	else
		printf("%-7s  %s\n", reg->placement == ASIC_INDEXED ? "indexed" : "-", reg->name);
	for (size_t i = 0; field_pattern && i < reg->field_count; i++) {
		struct asic_field field = asic_field_at(reg, i);

		if (register_name_matches(field_pattern, field.name))
			printf("  %5s    .%s\n", register_format_bits(bits, field), field.name);
	}
}

static bool matches_any(const struct asic *asic, const char *pattern, register_test *test)
{
	struct asic_register reg;

	for (size_t i = 0; asic_register_at(asic, i, &reg); i++)
		if (test(&reg, pattern))
			return true;
	return false;
}

static bool name_matches(const struct asic_register *reg, const char *pattern)
{
	return register_name_matches(pattern, reg->name);
}

static bool name_is(const struct asic_register *reg, const char *name)
{
	return !strcmp(reg->name, name);
}

static int list_matches(const struct reg_request *request, const char *pattern, register_test *test)
{
	struct register_target target;
	struct asic_register reg;
	struct error err;

	if (!matches_any(request->asic, pattern, test)) {
		/* It may be an offset, or a name with the headers' prefix. */
		if (register_resolve(request->asic, pattern, &target, &err) < 0)
			return cli_fail(&err);
		pattern = target.reg.name;
		test = name_is;
	}

	struct json_object *document = request->options.json ? reg_new_document(request) : NULL;
	struct json_object *matches = document ? json_set(document, "registers", json_object_new_array()) : NULL;

	for (size_t i = 0; asic_register_at(request->asic, i, &reg); i++) {
		if (!test(&reg, pattern))
			continue;
		if (document)
			json_push(matches, definition_json(&reg));
		else
			print_definition(&reg, test == register_mentions ? pattern : NULL);
	}
	if (document)
		json_print(stdout, document);
	return EXIT_DONE;
}

int reg_list(const struct reg_request *request)
{
	return list_matches(request, request->operands[0] ?: "", name_matches);
}

int reg_search(const struct reg_request *request)
{
	return list_matches(request, request->operands[0], register_mentions);
}
