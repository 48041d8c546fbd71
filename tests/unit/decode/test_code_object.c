/* Code objects, against one that LLVM made. The offsets are readelf's. */
#include <elf.h>

#include "base/random.h"
#include "decode/shaders/code_object.h"
#include "support/flat_memory.h"

#define TEXT_AT 0x300
#define TEXT_BYTES 0x68
#define TRAIN_ADDRESS 0x400
#define HELPER_ADDRESS 0x458
#define DYNAMIC_END 0x3d8
#define SYMTAB_HEADER_AT (0x4f0 + 9 * 64)
#define HELPER_SYMBOL_AT (0x3f8 + 24)
#define TRAIN_SYMBOL_AT (0x3f8 + 3 * 24)
#define STRTAB_AT 0x4cb

static uint8_t file[8192];
static size_t file_size;
static struct code_objects objects;
static struct shader_map map;

static void read_fixture(void)
{
	const char *bytes = test_read("tests/fixtures/shaders/kernels.hsaco", &file_size);

	memcpy(file, bytes, file_size);
}

static int add(const void *data, size_t size)
{
	return code_objects_add(&objects, memcpy(memory_new(size + 1, 1), data, size), size, &err);
}

static int replace(const void *data, size_t size)
{
	code_objects_clear(&objects);
	return add(data, size);
}

static enum symbol_match place(uint64_t offset)
{
	return code_objects_place(&objects, &flat_memory, 8, FLAT_BASE + offset, &map);
}

TEST(a_pc_is_named_by_its_bytes_wherever_the_object_was_loaded)
{
	read_fixture();
	CHECK_INT(add(file, file_size), 0);
	memcpy(flat + 0x3000 + TRAIN_ADDRESS, file + TEXT_AT, TEXT_BYTES);
	for (uint64_t at = 0; at < TEXT_BYTES; at += 4) {
		bool helper = TRAIN_ADDRESS + at >= HELPER_ADDRESS;

		shader_map_clear(&map);
		CHECK_INT(place(0x3000 + TRAIN_ADDRESS + at), SYMBOL_FOUND);
		CHECK_TEXT(map.symbol->name, helper ? "helper" : "train");
		CHECK_INT(map.symbol->start, FLAT_BASE + 0x3000 + (helper ? HELPER_ADDRESS : TRAIN_ADDRESS));
		CHECK_INT(map.symbol->size, helper ? 16 : 88);
	}
	CHECK_INT(place(0x3000 + TRAIN_ADDRESS + TEXT_BYTES), SYMBOL_NONE);
	CHECK_INT(place(sizeof(flat)), SYMBOL_NONE);
}

TEST(code_that_differs_in_one_bit_gets_no_name)
{
	read_fixture();
	add(file, file_size);
	memcpy(flat + TRAIN_ADDRESS, file + TEXT_AT, TEXT_BYTES);
	flat[TRAIN_ADDRESS + 80] ^= 1;
	CHECK_INT(place(TRAIN_ADDRESS + 8), SYMBOL_NONE);
}

TEST(two_functions_with_the_same_code_are_not_guessed_between)
{
	read_fixture();
	add(file, file_size);
	add(file, file_size);
	memcpy(flat + TRAIN_ADDRESS, file + TEXT_AT, TEXT_BYTES);
	CHECK_INT(place(TRAIN_ADDRESS), SYMBOL_FOUND);
	shader_map_clear(&map);
	*(char *)memmem(file + STRTAB_AT, file_size - STRTAB_AT, "train", 6) = 'b';
	add(file, file_size);
	CHECK_INT(place(TRAIN_ADDRESS), SYMBOL_AMBIGUOUS);
	CHECK_INT(map.symbol_count, 0);
}

TEST(code_objects_are_found_within_a_host_program)
{
	read_fixture();
	memcpy(flat, file, sizeof(Elf64_Ehdr));
	flat_put(offsetof(Elf64_Ehdr, e_machine), EM_X86_64, 2);
	memcpy(flat + 4096, file, file_size);
	memcpy(flat + 9001, file, file_size);
	CHECK_INT(add(flat, sizeof(flat)), 0);
	CHECK_INT(objects.object_count, 2);
	CHECK_INT(objects.count, 4);
}

TEST(a_cut_file_gives_the_functions_that_are_whole_and_says_where_it_ends)
{
	read_fixture();
	for (size_t size = 0; size < file_size; size++) {
		int ret = replace(file, size);
		char where[32];

		CHECK_THAT(ret && (ret > 0 || size < DYNAMIC_END), "%zu bytes give %d: %s", size, ret, err.text);
		if (size >= SELFMAG)
			CHECK_CONTAINS(err.text, text_format(where, sizeof(where), "at byte %zu:", size));
		if (ret > 0)
			CHECK_TEXT(objects.function[0].name, "train");
	}
}

TEST(a_symbol_that_points_outside_the_file_is_left_out_with_its_place)
{
	read_fixture();
	file[HELPER_SYMBOL_AT + offsetof(Elf64_Sym, st_size) + 6] = 1;
	CHECK_INT(add(file, file_size), 1);
	CHECK_CONTAINS(err.text, "at byte 1040: the code of symbol 1");
	CHECK_INT(objects.count, 1);
}

TEST(overlapping_functions_cannot_multiply_the_search)
{
	Elf64_Sym symbol;
	uint64_t total = 0;

	read_fixture();
	memcpy(flat, file, file_size);
	memcpy(&symbol, file + TRAIN_SYMBOL_AT, sizeof(symbol));
	symbol.st_size = sizeof(flat) / 2;
	for (size_t i = 0; i < 2000; i++)
		memcpy(flat + 4096 + i * sizeof(symbol), &symbol, sizeof(symbol));
	flat_put(SYMTAB_HEADER_AT + offsetof(Elf64_Shdr, sh_offset), 4096, 8);
	flat_put(SYMTAB_HEADER_AT + offsetof(Elf64_Shdr, sh_size), 2000 * sizeof(symbol), 8);
	CHECK_INT(add(flat, sizeof(flat)), 1);
	CHECK_CONTAINS(err.text, "overlap");
	for (size_t i = 0; i < objects.count; i++)
		total += objects.function[i].size;
	CHECK(total <= 16 * sizeof(flat));
}

TEST(random_damage_never_gives_a_function_outside_the_file)
{
	uint64_t random = 7;

	read_fixture();
	for (int round = 0; round < 3000; round++) {
		memcpy(flat, file, file_size);
		for (int i = 0; i < 12; i++)
			flat[random_below(&random, (uint32_t)file_size)] = (uint8_t)random_next(&random);

		int ret = replace(flat, file_size);

		CHECK_INT(ret >= 0, objects.count > 0);
		for (size_t i = 0; i < objects.count; i++) {
			size_t offset = (size_t)(objects.function[i].bytes - (uint8_t *)objects.file[0]);

			CHECK(offset <= file_size && objects.function[i].size <= file_size - offset);
		}
	}
}

TEST(only_a_real_compressed_bundle_is_called_one)
{
	CHECK_INT(replace("..CCOB\2\0\1\0..", 12), -ENOTSUP);
	CHECK_CONTAINS(err.text, "clang-offload-bundler");
	CHECK_INT(replace("a text about CCOB files", 23), -ENOEXEC);
	CHECK_INT(replace("CCOB", 4), -ENOEXEC);
}

/* The examples of hsa_ven_amd_loader.h. */
TEST(uris_are_read_as_rocms_loader_writes_them)
{
	static const struct {
		const char *text, *path;
		int pid;
		uint64_t offset, size;
	} cases[] = {
		{ "file:///dir1/dir2/file1", "/dir1/dir2/file1", 0, 0, 0 },
		{ "file:///dir3/dir4/file2#offset=0x2000&size=3000", "/dir3/dir4/file2", 0, 0x2000, 3000 },
		{ "memory://1234#offset=0x20000&size=3000", "", 1234, 0x20000, 3000 },
		{ "file:///a%20b%23?offset=010&size=1", "/a b#", 0, 8, 1 },
		{ "odd#name%20", "odd#name%20", 0, 0, 0 },
	};
	struct code_uri uri;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CHECK_INT(code_uri_parse(cases[i].text, &uri, &err), 0);
		CHECK_TEXT(uri.path, cases[i].path);
		CHECK(uri.pid == cases[i].pid && uri.offset == cases[i].offset && uri.size == cases[i].size);
	}
}

TEST(a_bad_uri_is_refused_with_the_form_to_give)
{
	static const char *const texts[] = { "",
					     "file://",
					     "file:///a#",
					     "file:///a#size=0",
					     "file:///a#offset=-1",
					     "file:///a%00b",
					     "file:///a#size=0x40000001",
					     "memory://1",
					     "memory://0#offset=1&size=1",
					     "memory://1#offset=1",
					     "memory://1#offset=99999999999999999999&size=1" };
	struct code_uri uri;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		CHECK_THAT(code_uri_parse(texts[i], &uri, &err) < 0, "%s is taken", texts[i]);
		CHECK_CONTAINS(err.text, "give ");
	}
}
