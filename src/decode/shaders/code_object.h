/* AMDGPU ELF files, and where in a GPU's memory their functions are. No kernel interface tells where one was loaded, so
 * a function is found by its bytes. */
#pragma once
#include "decode/shaders/map.h"

#define CODE_OBJECT_BYTES_MAX ((size_t)1 << 30)
#define CODE_FUNCTIONS_MAX (1 << 20)

struct code_function {
	const char *name;
	const uint8_t *bytes;
	uint64_t address, size; /* The address is the file's. */
	size_t object; /* The index of its ELF file. */
};

/* A zeroed one is empty. */
struct code_objects {
	struct code_function *function;
	size_t count, capacity;
	size_t object_count;
	void **file; /* What the functions point into. */
	size_t file_count, file_capacity;
};

/* Takes ownership of `data`: a code object, or any file with code objects in it, such as a HIP program. Fails if it has
 * no function. If it is damaged but has some, returns 1, and `err` says where. Messages lack the file's name. */
int code_objects_add(struct code_objects *objects, void *data, size_t size, struct error *err);
void code_objects_clear(struct code_objects *objects);

enum symbol_match { SYMBOL_NONE, SYMBOL_FOUND, SYMBOL_AMBIGUOUS };
#define SYMBOLS_AMBIGUOUS_NOTE "some PCs have no name, since several functions have the same code there"
#define SYMBOLS_MISSING_NOTE "the code objects have none of the waves' code: give those that the program loaded for %s"

/* Adds the function that contains the PC to the map, unless it is there. `objects` may be NULL. */
enum symbol_match code_objects_place(const struct code_objects *objects, const struct vm_reader *memory, unsigned vmid,
				     uint64_t pc, struct shader_map *map);

#define CODE_URI_PATH_MAX 4096

/* Where a code object is: a path, or a URI as ROCm's loader writes them (hsa_ven_amd_loader.h). */
struct code_uri {
	char path[CODE_URI_PATH_MAX];
	int pid; /* Not 0 if it is in a process's memory; then there is no path. */
	uint64_t offset, size; /* A size of 0 is to the end of the file. */
};

int code_uri_parse(const char *text, struct code_uri *uri, struct error *err);
