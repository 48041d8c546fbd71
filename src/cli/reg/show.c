/* The verbs that need only the tables, and how a value is shown. */
#include <string.h>

#include "base/memory.h"
#include "cli/reg/bank.h"
#include "cli/reg/reg.h"

struct json_object *reg_new_document(const struct reg_request *request)
{
	struct json_object *document = json_new_document();
	char bank[BANK_TEXT_MAX];

	json_set(document, "gfx", json_new_text(request->asic->chip->isa));
	if (request->gpu) {
		json_set(document, "gpu", json_new_text(request->gpu->id));
		json_set(document, "bank", json_new_text(*bank_format(bank, &request->options.bank) ? bank : NULL));
	}
	return document;
}

void reg_print_heading(const struct reg_request *request, const struct asic_register *reg, uint32_t value)
{
	char bank[BANK_TEXT_MAX];

	printf("%s = 0x%08x", reg->name, value);
	if (*bank_format(bank, &request->options.bank))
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

static int list_matches(const struct reg_request *request, const char *pattern, bool in_fields)
{
	struct json_object *matches = json_object_new_array();
	struct asic_register reg;
	size_t count = 0;

	for (size_t i = 0; asic_register_at(request->asic, i, &reg); i++) {
		if (in_fields ? !register_mentions(&reg, pattern) : !register_name_matches(pattern, reg.name))
			continue;
		count++;
		if (request->options.json)
			json_push(matches, definition_json(&reg));
		else
			print_definition(&reg, in_fields ? pattern : NULL);
	}
	if (!count) {
		struct register_target target;
		struct error err;

		json_object_put(matches);
		if (register_resolve(request->asic, pattern, &target, &err) < 0)
			return cli_fail(&err);
		return list_matches(request, target.reg.name, in_fields); /* An offset, or a name as the headers have it. */
	}

	struct json_object *document = reg_new_document(request);

	json_set(document, "registers", matches);
	if (request->options.json)
		json_print(stdout, document);
	else
		json_object_put(document);
	return EXIT_DONE;
}

int reg_list(const struct reg_request *request)
{
	return list_matches(request, request->operands[0] ?: "", false);
}

int reg_search(const struct reg_request *request)
{
	return list_matches(request, request->operands[0], true);
}
