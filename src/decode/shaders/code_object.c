#include "decode/shaders/code_object.h"

#include <errno.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define OBJECTS_MAX 16384
#define HEADERS_MAX 4096
#define STEPS_MAX (1 << 24) /* Limits the headers and symbols read from one file, even if its tables overlap. */
#define OVERLAP_MAX 16 /* Limits total function size, as a multiple of the file's, since each is searched for a PC. */
#define STT_OLD_KERNEL 10 /* STT_AMDGPU_HSA_KERNEL, of code objects of version 2. */

struct reading {
	struct code_objects *objects;
	const uint8_t *file, *image; /* The image is one code object, and goes on to the file's end. */
	size_t size, steps;
	uint64_t code_left;
	Elf *elf;
	char fault[200];
};

__attribute__((format(printf, 3, 4))) static void fault(struct reading *reading, uint64_t offset, const char *format,
							...)
{
	char text[160];

	TEXT_FORMAT_ARGS(text, format);
	if (!*reading->fault)
		text_format(reading->fault, sizeof(reading->fault), "at byte %" PRIu64 ": %s",
			    offset + (uint64_t)(reading->image - reading->file), text);
}

static const uint8_t *bytes_at(const struct reading *reading, uint64_t offset, uint64_t size)
{
	return offset <= reading->size && size <= reading->size - offset ? reading->image + offset : NULL;
}

static bool may_step(struct reading *reading)
{
	if (reading->steps++ < STEPS_MAX && reading->objects->count < CODE_FUNCTIONS_MAX)
		return true;
	fault(reading, 0, "there are more symbols than the limit of %d functions allows", CODE_FUNCTIONS_MAX);
	return false;
}

/* The image offset that loads at `address`; UINT64_MAX if none does. */
static uint64_t offset_of(struct reading *reading, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; i < HEADERS_MAX && may_step(reading) && gelf_getphdr(reading->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return segment.p_offset + (address - segment.p_vaddr);
	return UINT64_MAX;
}

struct symbol_table {
	uint64_t offset, count, names, names_size;
	bool by_section;
};

static uint64_t function_offset(struct reading *reading, const struct symbol_table *table, const Elf64_Sym *symbol)
{
	GElf_Shdr section;

	if (!table->by_section)
		return offset_of(reading, symbol->st_value);
	if (!gelf_getshdr(elf_getscn(reading->elf, symbol->st_shndx), &section) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return UINT64_MAX;
	return section.sh_offset + (symbol->st_value - section.sh_addr);
}

static const char *name_of(const struct reading *reading, const struct symbol_table *table, const Elf64_Sym *symbol)
{
	const uint8_t *name = symbol->st_name < table->names_size && table->names < reading->size
				      ? bytes_at(reading, table->names + symbol->st_name, 1)
				      : NULL;

	return name && *name ? (const char *)name : NULL; /* The file has a NUL after it. */
}

/* libelf rejects a truncated table, so the entries are read here, as far as they go. */
static void read_symbols(struct reading *reading, const struct symbol_table *table)
{
	struct code_objects *objects = reading->objects;
	Elf64_Sym symbol;

	for (uint64_t i = 0; i < table->count && may_step(reading); i++) {
		uint64_t at = table->offset + i * sizeof(symbol);

		if (!bytes_at(reading, at, sizeof(symbol))) {
			fault(reading, MIN(at, reading->size), "the file ends within its symbols");
			return;
		}
		memcpy(&symbol, reading->image + at, sizeof(symbol));
		if ((GELF_ST_TYPE(symbol.st_info) != STT_FUNC && GELF_ST_TYPE(symbol.st_info) != STT_OLD_KERNEL) ||
		    symbol.st_shndx == SHN_UNDEF || symbol.st_size < 4)
			continue;

		const char *name = name_of(reading, table, &symbol);
		const uint8_t *bytes = bytes_at(reading, function_offset(reading, table, &symbol), symbol.st_size);

		if (!name || !bytes) {
			fault(reading, at, "the %s of symbol %" PRIu64 " is not in the file", name ? "code" : "name",
			      i);
		} else if (symbol.st_size > reading->code_left) {
			fault(reading, at, "its functions overlap more than %d times", OVERLAP_MAX);
		} else {
			reading->code_left -= symbol.st_size;
			*ARRAY_APPEND(objects->function, objects->count, objects->capacity) =
				(struct code_function){ name, bytes, symbol.st_value, symbol.st_size,
							objects->object_count };
		}
	}
}

static void read_sections(struct reading *reading, uint32_t type)
{
	GElf_Shdr header, names;

	for (Elf_Scn *section = NULL; may_step(reading) && (section = elf_nextscn(reading->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;
		if (gelf_getshdr(elf_getscn(reading->elf, header.sh_link), &names))
			read_symbols(reading,
				     &(struct symbol_table){ header.sh_offset, header.sh_size / sizeof(Elf64_Sym),
							     names.sh_offset, names.sh_size, true });
		else
			fault(reading, MIN(header.sh_offset, reading->size), "these symbols have no string table");
		return;
	}
}

/* The section headers come last, so truncation loses them first. The loader does not need them. */
static void read_dynamic(struct reading *reading)
{
	struct symbol_table table = { .offset = UINT64_MAX };
	GElf_Phdr segment = { 0 };
	Elf64_Dyn entry = { .d_tag = DT_NEEDED };
	uint32_t hash[2] = { 0 };

	for (int i = 0; i < HEADERS_MAX && segment.p_type != PT_DYNAMIC; i++)
		if (!may_step(reading) || !gelf_getphdr(reading->elf, i, &segment))
			return;
	for (uint64_t at = segment.p_offset; entry.d_tag != DT_NULL && bytes_at(reading, at, sizeof(entry)) &&
					     at - segment.p_offset < segment.p_filesz && may_step(reading);
	     at += sizeof(entry)) {
		memcpy(&entry, reading->image + at, sizeof(entry));

		uint64_t offset = offset_of(reading, entry.d_un.d_ptr);

		if (entry.d_tag == DT_SYMTAB)
			table.offset = offset;
		else if (entry.d_tag == DT_STRTAB)
			table.names = offset;
		else if (entry.d_tag == DT_STRSZ)
			table.names_size = entry.d_un.d_val;
		else if (entry.d_tag == DT_HASH && bytes_at(reading, offset, sizeof(hash)))
			memcpy(hash, reading->image + offset, sizeof(hash));
	}
	table.count = hash[1];
	read_symbols(reading, &table);
}

static void read_object(struct reading *reading)
{
	struct code_objects *objects = reading->objects;
	size_t before = objects->count;
	Elf64_Ehdr header;

	memcpy(&header, reading->image, sizeof(header));
	/* libelf allocates every section that a header claims, and e_shnum 0 means that the count is elsewhere. */
	reading->steps += header.e_shnum ?: reading->size / sizeof(Elf64_Shdr);
	if (!may_step(reading))
		return;
	if (!bytes_at(reading, header.e_shoff, (uint64_t)header.e_shnum * sizeof(Elf64_Shdr)))
		fault(reading, reading->size, "the file ends before its section headers do");
	reading->elf = elf_memory((char *)reading->image, reading->size);
	if (!reading->elf) {
		fault(reading, 0, "%s", elf_errmsg(-1));
		return;
	}
	read_sections(reading, SHT_SYMTAB);
	if (objects->count == before)
		read_sections(reading, SHT_DYNSYM);
	if (objects->count == before)
		read_dynamic(reading);
	elf_end(reading->elf);
	objects->object_count++;
}

static bool is_code_object(const uint8_t *image, size_t size)
{
	Elf64_Ehdr header;

	if (size < sizeof(header))
		return false;
	memcpy(&header, image, sizeof(header));
	return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_ident[EI_DATA] == ELFDATA2LSB &&
	       header.e_machine == EM_AMDGPU;
}

/* A compressed offload bundle begins with "CCOB", a 16-bit version, and a 16-bit method: zlib or zstd. */
static bool has_compressed_bundle(const uint8_t *file, size_t size)
{
	for (const uint8_t *at = file; (at = memmem(at, size - (size_t)(at - file), "CCOB", 4)); at++)
		if (size - (size_t)(at - file) >= 8 && at[4] && !at[5] && at[6] <= 1 && !at[7])
			return true;
	return false;
}

static int explain_none(const uint8_t *file, size_t size, struct error *err)
{
	if (!size)
		return error_set(err, -ENODATA, "is empty: give an AMDGPU ELF file");
	if (size < sizeof(Elf64_Ehdr) && !memcmp(file, ELFMAG, MIN(size, SELFMAG)))
		return error_set(err, -EBADMSG, "is damaged at byte %zu: it ends within its ELF header: copy it again",
				 size);
	if (has_compressed_bundle(file, size))
		return error_set(
			err, -ENOTSUP,
			"has its code objects compressed: unpack them with `clang-offload-bundler --unbundle`");
	return error_set(err, -ENOEXEC,
			 "is not an AMDGPU ELF file, and contains none: give a code object such as a .hsaco");
}

int code_objects_add(struct code_objects *objects, void *data, size_t size, struct error *err)
{
	uint8_t *file = memory_resize(data, size + 1, 1);
	struct reading reading = { objects, file, .image = file, .code_left = OVERLAP_MAX * (uint64_t)size };
	size_t before = objects->count, found = 0;

	file[size] = '\0';
	*ARRAY_APPEND(objects->file, objects->file_count, objects->file_capacity) = file;
	elf_version(EV_CURRENT);
	for (const uint8_t *at = file; (at = memmem(at, size - (size_t)(at - file), ELFMAG, SELFMAG)); at++) {
		reading.image = at;
		reading.size = size - (size_t)(at - file);
		if (!is_code_object(at, reading.size))
			continue;
		if (found++ == OBJECTS_MAX) {
			fault(&reading, 0, "there are more code objects than the limit of %d", OBJECTS_MAX);
			break;
		}
		read_object(&reading);
	}
	if (!found)
		return explain_none(file, size, err);
	if (objects->count > before && *reading.fault) {
		error_format(err, -EBADMSG, "is damaged %s; %zu of its functions could be read", reading.fault,
			     objects->count - before);
		return 1;
	}
	if (objects->count > before)
		return 0;
	if (*reading.fault)
		return error_set(err, -EBADMSG, "is damaged %s: copy it again", reading.fault);
	return error_set(err, -ENODATA, "names no function: give a code object that is not stripped");
}

void code_objects_clear(struct code_objects *objects)
{
	for (size_t i = 0; i < objects->file_count; i++)
		free(objects->file[i]);
	free(objects->file);
	free(objects->function);
	*objects = (struct code_objects){ 0 };
}
