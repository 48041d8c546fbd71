/* wavetop mem: what is at a GPU virtual address, or why nothing is. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/machine.h"
#include "core/device/bank.h"
#include "core/device/blocks.h"
#include "core/memory/gpu_memory.h"
#include "decode/vm/span.h"
#include "output/memory/memory.h"
#include "output/ring/listing.h"

#define CODE_BYTES_MAX (2 * CODE_WHOLE_BYTES)

struct mem_options {
	struct machine_options machine;
	uint32_t xcc;
	bool json, binary, wave64, sdma, brief, mmhub, wake;
};

#define FIELD(name) .offset = offsetof(struct mem_options, name)
static const struct cli_option option_table[] = {
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "binary", 0, NULL, option_flag, FIELD(binary), "read: write the bytes themselves, to a file or pipe" },
	{ "wave64", 0, NULL, option_flag, FIELD(wave64), "disasm: the shader has 64 lanes (from gfx10)" },
	{ "sdma", 0, NULL, option_flag, FIELD(sdma), "packets: they are for a DMA engine, not PM4" },
	{ "brief", 0, NULL, option_flag, FIELD(brief), "packets: one line a packet" },
	{ "mmhub", 0, NULL, option_flag, FIELD(mmhub), "the VMID is the MMHUB's, as in an [mmhub] page fault" },
	{ "xcc", 0, "N", bank_parse_copy, FIELD(xcc), "which XCC, or MMHUB, of an Instinct card" },
	{ "wake", 0, NULL, option_flag, FIELD(wake), "wake the card if it is asleep" },
	{ 0 },
};

struct request {
	const struct mem_options *options;
	const struct gpu *gpu;
	struct gpu_memory *memory;
	struct vm_span span;
	struct json_object *document; /* NULL for text. */
};

/* Each verb shows what it could read, and then fails if that is not all. */

static int show_words(const struct request *request, struct error *err)
{
	struct vm_span span = request->span;
	uint32_t *words = memory_new(span.bytes, 1);
	size_t got = gpu_memory_read(request->memory, span.vmid, span.address, words, span.bytes, err);

	if (request->document)
		words_add_json(request->document, words, got / 4);
	else if (request->options->binary)
		fwrite(words, 1, got, stdout);
	else
		words_print(stdout, span.address, words, got / 4);
	free(words);
	return got < span.bytes ? err->code : 0;
}

static int show_walk(const struct request *request, struct error *err)
{
	struct vm_report report;
	int ret = gpu_memory_walk(request->memory, request->span.vmid, request->span.address, &report, err);

	if (request->document)
		walk_add_json(request->document, &report);
	else if (!ret || report.path.level_count)
		walk_print(stdout, &report);
	return ret;
}

/* Reads the span for the error alone: decoders show a gap in place, and go on. */
static int check_readable(const struct request *request, struct error *err)
{
	struct vm_span span = request->span;
	size_t size = span.bytes ?: 4;
	void *bytes = memory_new(size, 1);
	size_t got = gpu_memory_read(request->memory, span.vmid, span.address, bytes, size, err);

	free(bytes);
	return got < size ? err->code : 0;
}

static int show_code(const struct request *request, struct error *err)
{
	const struct asic_chip *chip = request->gpu->asic.chip;
	struct code_source source = { gpu_memory_reader(request->memory), .gfx_major = chip->gfx_major };
	int ret = check_readable(request, err); /* First, since loading LLVM gives a job time to end. */
	struct code_listing code;
	struct error no_llvm;

	if (disassembler_open(chip->isa, request->options->wave64 || chip->gfx_major < 10, &source.disassembler,
			      &no_llvm))
		message_say("code is shown as hex words: %s", no_llvm.text);
	code_list_from(&source, request->span.vmid, request->span.address, request->span.bytes, &code);
	if (request->document)
		code_add_json(request->document, &code);
	else
		code_print(stdout, &code);
	if (!ret && !code.has_end)
		message_say("no s_endpgm was found: this may not be a shader");
	code_listing_clear(&code);
	disassembler_close(source.disassembler);
	return ret;
}

static void walk_buffer(const void *context, const struct packet_visitor *visitor)
{
	const struct request *request = context;
	const struct packet_decoder decoder = { &request->gpu->asic, request->options->sdma ? ASIC_DMA : ASIC_PM4 };
	const struct vm_reader memory = gpu_memory_reader(request->memory);
	struct vm_span span = request->span;

	packets_walk_buffer(&decoder, span.vmid, span.address, (uint32_t)(span.bytes / 4), &memory, visitor);
}

static int show_packets(const struct request *request, struct error *err)
{
	const struct packet_source source = { &request->gpu->asic, walk_buffer, request };

	if (request->document)
		json_set(request->document, "packets", packet_source_to_json(&source));
	else
		packet_source_print(stdout, &source, request->options->brief);
	return check_readable(request, err);
}

static const struct verb {
	const char *name;
	bool needs_size;
	int (*show)(const struct request *request, struct error *err);
} verbs[] = {
	{ "read", true, show_words },
	{ "walk", false, show_walk },
	{ "disasm", false, show_code },
	{ "packets", true, show_packets },
};

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i].name))
			return &verbs[i];
	return NULL;
}

static const char *option_conflict(const struct verb *verb, const struct mem_options *options, struct vm_span span)
{
	if (options->binary && (verb->show != show_words || options->json))
		return "--binary is for read, without --json";
	if (options->binary && isatty(STDOUT_FILENO))
		return "--binary would garble the terminal: send it to a file or a pipe";
	if (options->wave64 && verb->show != show_code)
		return "--wave64 is for disasm";
	if ((options->sdma || options->brief) && verb->show != show_packets)
		return "--sdma and --brief are for packets";
	if (verb->show == show_code && span.bytes > CODE_BYTES_MAX)
		return "disasm takes at most 0x80000 bytes (512 KiB): give a smaller size, or none for the whole shader";
	return NULL;
}

static struct vm_hub chosen_hub(const struct request *request)
{
	const struct mem_options *options = request->options;

	return (struct vm_hub){ options->mmhub || (options->sdma && request->gpu->asic.chip->gfx_major == 9),
				options->xcc };
}

static unsigned hub_count(const struct gpu *gpu, bool multimedia)
{
	if (asic_has_xccs(gpu->asic.chip))
		return block_copies(gpu, multimedia ? ASIC_IP_MMHUB : ASIC_IP_GC);
	return multimedia && gpu->asic.chip->gc_version == ASIC_VERSION(9, 4, 1) ? 2 : 1; /* MI100 */
}

static int check_card(const struct request *request, struct error *err)
{
	const struct gpu *gpu = request->gpu;
	const struct asic_chip *chip = gpu->asic.chip;

	if (!chip)
		return error_set(err, -ENOTSUP, "%s: this wavetop does not know the chip: try a later release",
				 gpu->id);
	if (request->options->mmhub && chip->gfx_major < 9)
		return error_set(err, -ENOTSUP, "%s: %s has no MMHUB: leave out --mmhub", gpu->id, chip->isa);

	struct vm_hub hub = chosen_hub(request);

	if (hub.copy >= hub_count(gpu, hub.multimedia))
		return error_set(err, -ENXIO, "--xcc %u: %s has no such %s: it has %u, counted from 0", hub.copy,
				 gpu->id, hub.multimedia ? "MMHUB" : "XCC", hub_count(gpu, hub.multimedia));
	if (!request->options->wake && gpu_presence(gpu) == GPU_ASLEEP)
		return error_set(err, -EHOSTDOWN, "%s is asleep, so no process has a VMID: --wake wakes it", gpu->id);
	return 0;
}

static int show(const struct verb *verb, struct request *request, struct error *err)
{
	const struct mem_options *options = request->options;
	const struct gpu *gpu = request->gpu;
	struct vm_span *span = &request->span;
	bool wide = asic_has_wide_addresses(gpu->asic.chip->gc_version);
	uint64_t linear = vm_address_in(wide, span->address), all_ones = vm_address_in(wide, UINT64_MAX);

	if (span->address != linear && span->address != (linear | ~(all_ones >> 1)))
		return error_set(err, -EFAULT, "0x%" PRIx64 " is not a GPU address: those of %s have %d bits",
				 span->address, gpu->asic.chip->isa, __builtin_popcountll(all_ones));
	span->address = linear;
	gpu_memory_choose_hub(request->memory, chosen_hub(request));
	if (gpu_memory_note_owner(request->memory, span->vmid, err))
		return err->code;
	if (options->json) {
		request->document = json_new_document();
		json_set(request->document, "gpu", json_new_text(gpu->id));
		json_set(request->document, "vmid", json_new_number(span->vmid));
		json_set(request->document, "address", json_new_hex(span->address));
	} else if (gpu->host->simulated) {
		fprintf(options->binary ? stderr : stdout, "SIMULATED  %s  %s\n", gpu->id, gpu->name);
	}

	int ret = verb->show(request, err);

	if (!gpu_memory_same_owner(request->memory, span->vmid))
		message_say("VMID %u went to another process meanwhile, so this may be a mix of the two", span->vmid);
	if (request->document) {
		json_set(request->document, "problem", json_new_text(ret ? err->text : NULL));
		json_print(stdout, request->document);
	}
	if (ret == -EFAULT)
		error_format(err, ret, "%s: `wavetop mem walk` says why", err->text);
	return ret;
}

static int show_on_card(const struct verb *verb, struct request *request, struct error *err)
{
	struct registers *registers;
	int ret = check_card(request, err)
			  ?: registers_open(request->gpu, request->options->machine.access, false, &registers, err);

	if (ret < 0)
		return ret;
	request->memory = gpu_memory_new(request->gpu, registers);
	ret = show(verb, request, err);
	gpu_memory_free(request->memory);
	registers_close(registers);
	return ret;
}

static int run(struct invocation *call)
{
	struct mem_options options = { 0 };
	struct request request = { .options = &options };
	int status = options_parse(call, &options);
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;

	const struct verb *verb = find_verb(call->operands[0]);

	if (!verb)
		return cli_usage_error(call, "%s: expected read, walk, disasm or packets", call->operands[0]);
	if (verb->show == show_walk ? vm_span_parse(call->operands[1], &request.span, &err)
				    : vm_span_parse_words(call->operands[1], verb->needs_size, &request.span, &err))
		return cli_usage_error(call, "%s", err.text);
	if (option_conflict(verb, &options, request.span))
		return cli_usage_error(call, "%s", option_conflict(verb, &options, request.span));
	if (machine_open_one(&machine, call, &options.machine, &err) < 0)
		return cli_fail(&err);
	request.gpu = &machine.gpus.gpu[0];
	status = show_on_card(verb, &request, &err) < 0 ? cli_fail(&err) : EXIT_DONE;
	machine_close(&machine);
	return status;
}

static const char *later_operand(const char *first, int count)
{
	(void)first, (void)count;
	return "";
}

const struct command mem_command = {
	.name = "mem",
	.rank = 127,
	.summary = "Read GPU memory, or say why an address faults",
	.usage = "read|walk|disasm|packets VMID@ADDR[.SIZE] [OPTION]...\n\n"
		 "  read VMID@ADDR.SIZE      words; ADDR and SIZE (bytes) are hexadecimal\n"
		 "  walk VMID@ADDR           the page tables' answer for an address\n"
		 "  disasm VMID@ADDR[.SIZE]  instructions; without a size, to the shader's end\n"
		 "  packets VMID@ADDR.SIZE   a command buffer, and those that it calls",
	.groups = OPTION_GROUPS({ option_table, 0 }, { machine_option_table, offsetof(struct mem_options, machine) }),
	.operands = { .min = 2, .max = 2, .form = "read|walk|disasm|packets", .later_form = later_operand },
	.run = run,
};
