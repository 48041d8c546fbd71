#include "decode/code/disassembler.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LLVM_OLDEST 19
#define LLVM_NEWEST_TRIED 40

#define SDWA_MASK 0x800001ff
#define SDWA 0xf9
#define VOPC_MASK 0xfe000000
#define VOPC 0x7c000000

struct disassembler {
	void *context;
	int gfx_major;
};

/* LLVM aborts on gfx6, gfx7 or an unknown name, and has no call to check first. So only these are passed to it. */
static const struct {
	unsigned since;
	const char *names;
} known_isas[] = {
	{ 19, " gfx801 gfx802 gfx803 gfx805 gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 "
	      "gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "
	      "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1200 gfx1201 " },
	{ 20, " gfx950 gfx1153 " },
	{ 21, " gfx1250 " },
	{ 23, " gfx1154 gfx1170 gfx1171 " },
};

/* From llvm-c/Disassembler.h, whose headers are not needed to build. */
static struct {
	unsigned version; /* 0 if none was found. */
	void *(*create)(const char *triple, const char *cpu, const char *features, void *info, int tag, void *operands,
			void *symbols);
	size_t (*decode)(void *context, uint8_t *bytes, uint64_t size, uint64_t pc, char *text, size_t text_size);
	void (*dispose)(void *context);
} llvm;

static bool load(const char *name)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	void (*get_version)(unsigned *, unsigned *, unsigned *) = library ? dlsym(library, "LLVMGetVersion") : NULL;
	unsigned major = 0, minor, patch;

	if (get_version)
		get_version(&major, &minor, &patch);
	if (major < LLVM_OLDEST)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(initialisers); i++) {
		void (*initialise)(void) = dlsym(library, initialisers[i]);

		if (!initialise)
			return false;
		initialise();
	}
	llvm.create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm.decode = dlsym(library, "LLVMDisasmInstruction");
	llvm.dispose = dlsym(library, "LLVMDisasmDispose");
	llvm.version = llvm.create && llvm.decode && llvm.dispose ? major : 0;
	return llvm.version;
}

static const char *chosen_library(void)
{
	const char *name = secure_getenv("WAVETOP_LLVM");

	return name && *name ? name : NULL;
}

static void load_newest(void)
{
	char name[32];

	if (chosen_library()) {
		load(chosen_library());
		return;
	}
	for (int version = LLVM_NEWEST_TRIED; version >= LLVM_OLDEST; version--)
		if (load(text_format(name, sizeof(name), "libLLVM.so.%d.1", version)) ||
		    load(text_format(name, sizeof(name), "libLLVM-%d.so", version)))
			return;
	load("libLLVM.so");
}

static unsigned version_needed(const char *isa)
{
	char word[32];

	text_format(word, sizeof(word), " %s ", isa);
	for (size_t i = 0; i < ARRAY_SIZE(known_isas); i++)
		if (strstr(known_isas[i].names, word))
			return known_isas[i].since;
	return 0;
}

int disassembler_open(const char *isa, bool wave64, struct disassembler **out, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	/* The same instructions; LLVM 21 dropped these two names. */
	if (!strcmp(isa, "gfx940") || !strcmp(isa, "gfx941"))
		isa = "gfx942";

	unsigned needed = version_needed(isa);

	if (!needed)
		return error_set(err, -ENOTSUP, "LLVM cannot disassemble %s", isa);
	pthread_once(&once, load_newest);
	if (llvm.version < needed && chosen_library())
		return error_set(err, -ENOENT, "%s, which WAVETOP_LLVM names, is not LLVM %u or newer",
				 chosen_library(), needed);
	if (llvm.version < needed)
		return error_set(err, -ENOENT, "LLVM %u or newer is not installed (Debian and Ubuntu: libllvm%u)",
				 needed, needed);

	/* The last two characters of the name are the minor version and the stepping. */
	struct disassembler made = { .gfx_major = strlen(isa) > strlen("gfx900") ? 10 + isa[4] - '0' : isa[3] - '0' };
	const char *features = made.gfx_major >= 10 && wave64 ? "+wavefrontsize64" : "";

	made.context = llvm.create("amdgcn-amd-amdhsa", isa, features, NULL, 0, NULL, NULL);
	if (!made.context)
		return error_set(err, -ENOTSUP, "LLVM %u cannot disassemble %s", llvm.version, isa);
	*out = memory_copy(&made, sizeof(made));
	return 0;
}

void disassembler_close(struct disassembler *disassembler)
{
	if (disassembler)
		llvm.dispose(disassembler->context);
	free(disassembler);
}

/* LLVM 19 accepts an SDWA instruction with a reserved selector, and then crashes as it prints it. No compiler emits
 * one, but we also decode data and the middle of other instructions. */
static bool crashes_llvm(int gfx_major, const uint32_t *words, size_t count)
{
	if (gfx_major > 10 || count < 2 || (words[0] & SDWA_MASK) != SDWA)
		return false;

	bool selects_destination = gfx_major < 9 || (words[0] & VOPC_MASK) != VOPC;

	return (words[1] >> 16 & 7) == 7 || (words[1] >> 24 & 7) == 7 ||
	       (selects_destination && ((words[1] >> 8 & 7) == 7 || (words[1] >> 11 & 3) == 3));
}

size_t disassembler_decode(struct disassembler *disassembler, const uint32_t *words, size_t count,
			   char text[INSTRUCTION_TEXT_MAX])
{
	char raw[INSTRUCTION_TEXT_MAX] = "";
	size_t bytes = 0;

	if (!crashes_llvm(disassembler->gfx_major, words, count))
		bytes = llvm.decode(disassembler->context, (uint8_t *)words, MIN(count, INSTRUCTION_WORDS_MAX) * 4, 0,
				    raw, sizeof(raw));
	text_copy(text, INSTRUCTION_TEXT_MAX, bytes ? text_trim(raw) : "");
	return bytes / 4;
}
