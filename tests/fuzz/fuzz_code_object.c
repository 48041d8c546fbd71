/* The input is a URI, and also a file with code objects whose functions are then sought in memory that holds the file.
 */
#include "decode/shaders/code_object.h"
#include "fuzz.h"

#define FUNCTIONS_SOUGHT 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct vm_reader memory = { fuzz_read_memory, &(struct fuzz_memory){ data, size } };
	struct code_objects objects = { 0 };
	struct shader_map map = { 0 };
	char *text = memory_copy(fuzz_text(data, size), size + 1); /* `objects` takes it. */
	struct code_uri uri;
	struct error err;

	FAIL_IF(!code_uri_parse(text, &uri, &err) && (!uri.pid == !*uri.path || uri.size > CODE_OBJECT_BYTES_MAX));
	FAIL_IF((code_objects_add(&objects, text, size, &err) >= 0) != (objects.count > 0));
	for (size_t i = 0; i < objects.count; i++) {
		const struct code_function *function = &objects.function[i];
		uint64_t offset = (uint64_t)(function->bytes - (const uint8_t *)objects.file[0]);

		FAIL_IF(offset > size || function->size > size - offset || !*function->name);
		FAIL_IF(i < FUNCTIONS_SOUGHT &&
			code_objects_place(&objects, &memory, 1, offset, &map) == SYMBOL_FOUND &&
			!shader_map_symbol(&map, 1, offset));
	}
	shader_map_clear(&map);
	code_objects_clear(&objects);
	return 0;
}
