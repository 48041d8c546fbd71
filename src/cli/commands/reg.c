/* wavetop reg: registers by name. */
#include "cli/reg/reg.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/device/bank.h"
#include "core/device/blocks.h"

#define FIELD(name) .offset = offsetof(struct reg_options, name)

static const struct cli_option option_table[] = {
	{ "gfx", 0, "CHIP", option_text, FIELD(gfx), "the tables of this chip (gfx1030, navi21), with no GPU needed" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON, one object a line" },
	{ "bank", 0, "SE,SH,INST", bank_parse_grbm, FIELD(bank),
	  "a shader engine, array and instance; each may be all" },
	{ "queue", 0, "ME,PIPE,Q[,VMID]", bank_parse_srbm, FIELD(bank), "a hardware queue, and a VMID" },
	{ "xcc", 0, "N", bank_parse_copy, FIELD(bank.xcc), "a compute die of an Instinct MI300" },
	{ "engine", 0, "N", bank_parse_copy, FIELD(engine), "which video engine, or an MI300's DMA engine or MMHUB" },
	{ "wake", 0, NULL, option_flag, FIELD(wake), "wake the card if it is asleep" },
	{ "interval", 'i', "T", option_duration, FIELD(interval_ns), "watch: time between reads (100ms)" },
	{ "duration", 0, "T", option_duration, FIELD(duration_ns), "watch: stop after this long" },
	{ "count", 0, "N", option_count, FIELD(count), "watch: stop after this many reads" },
	{ "force", 0, NULL, option_flag, FIELD(force), "write: do it" },
	{ 0 },
};

static const struct verb {
	const char *name, *operands;
	size_t least, most;
	bool live;
	int (*run)(const struct reg_request *request);
} verbs[] = {
	{ "list", "[PATTERN]", 0, 1, false, reg_list },
	{ "search", "PATTERN", 1, 1, false, reg_search },
	{ "decode", "NAME VALUE", 2, 2, false, reg_decode },
	{ "read", "NAME[.FIELD]...", 1, ANY_OPERANDS, true, reg_read },
	{ "watch", "NAME[.FIELD]...", 1, ANY_OPERANDS, true, reg_watch },
	{ "write", "--force NAME[.FIELD] VALUE", 2, 2, true, reg_write },
};

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i].name))
			return &verbs[i];
	return NULL;
}

/* What is wrong with these options for this verb, or NULL. */
static const char *option_conflict(const struct verb *verb, const struct reg_options *options)
{
	if (options->bank.by_grbm && options->bank.by_srbm)
		return "give --bank or --queue, not both";
	if (!verb->live && (bank_if_chosen(&options->bank) || options->engine || options->wake))
		return "--bank, --queue, --xcc, --engine and --wake are for read, watch and write";
	if (verb->run != reg_watch && (options->interval_ns || options->duration_ns || options->count))
		return "--interval, --duration and --count are for watch";
	if (verb->run != reg_write && options->force)
		return "--force is for write";
	return NULL;
}

static int refuse_chip(const struct reg_request *request)
{
	char known[512] = "";
	const struct asic_chip *chip;

	for (size_t i = 0; (chip = asic_chip_at(i)); i++)
		if (!strstr(known, chip->isa))
			text_append(known, sizeof(known), " %s", chip->isa);
	return cli_usage_error(request->call, "--gfx '%.64s': no such chip: the tables have%s", request->options.gfx,
			       known);
}

static int run_on_card(const struct verb *verb, struct reg_request *request, const struct gpu *gpu,
		       const struct asic_chip *named)
{
	const struct asic_chip *chip = gpu->asic.chip;
	struct error err;

	if (!chip) {
		error_format(&err, -ENOTSUP, "%s: this wavetop does not know the chip's registers: try a later release",
			     gpu->id);
		return cli_fail(&err);
	}
	if (named && strcmp(named->isa, chip->isa) != 0)
		return cli_usage_error(request->call, "%s is %s, not %s: leave out --gfx, or choose the card with -d",
				       gpu->id, chip->isa, named->isa);

	struct reg_request on_card = *request;
	struct asic map = gpu->asic;
	uint32_t xcc = request->options.bank.xcc;

	/* The driver does not validate the number, and would index its tables with it. */
	if (verb->live && !block_choose(gpu, ASIC_IP_GC, xcc, &map))
		return cli_usage_error(request->call, "--xcc %u: %s has no such XCC: it has %u, counted from 0", xcc,
				       gpu->id, block_copies(gpu, ASIC_IP_GC));
	for (enum asic_ip ip = ASIC_IP_GC + 1; verb->live && ip < ASIC_IP_COUNT; ip++)
		if (!block_choose(gpu, ip, request->options.engine, &map))
			map.segments[ip] = 0;
	on_card.asic = &map;
	on_card.gpu = verb->live ? gpu : NULL;
	return verb->run(&on_card);
}

static int run_verb(const struct verb *verb, struct reg_request *request)
{
	const struct asic_chip *named = request->options.gfx ? asic_chip_by_name(request->options.gfx) : NULL;
	struct machine machine;
	struct error err;

	if (request->options.gfx && !named)
		return refuse_chip(request);
	if (named && !verb->live) {
		struct reg_request offline = *request;
		struct asic asic;

		asic_init(&asic, named);
		offline.asic = &asic;
		return verb->run(&offline);
	}
	if (machine_open_one(&machine, request->call, &request->options.machine, &err) < 0) {
		if (!verb->live)
			error_format(&err, err.code,
				     "%s; `reg %s` needs no GPU if you name the chip, as in --gfx gfx1030", err.text,
				     verb->name);
		return cli_fail(&err);
	}

	int status = run_on_card(verb, request, &machine.gpus.gpu[0], named);

	machine_close(&machine);
	return status;
}

static int run(struct invocation *call)
{
	struct reg_request request = { .call = call };
	int status = options_parse(call, &request.options);

	if (status != OPTIONS_PARSED)
		return status;

	const struct verb *verb = find_verb(call->operands[0]);

	request.operands = call->operands + 1;
	request.operand_count = (size_t)call->operand_count - 1;
	if (!verb)
		return cli_usage_error(call, "%s: expected list, search, decode, read, watch or write",
				       call->operands[0]);
	if (request.operand_count < verb->least || request.operand_count > verb->most)
		return cli_usage_error(call, "usage: wavetop reg %s %s", verb->name, verb->operands);
	if (option_conflict(verb, &request.options))
		return cli_usage_error(call, "%s", option_conflict(verb, &request.options));
	return run_verb(verb, &request);
}

/* Every verb starts with a register, and some take any number of them. */
static const char *later_operand(const char *first, int count)
{
	const struct verb *verb = find_verb(first);

	return count == 1 || (verb && verb->most == ANY_OPERANDS) ? "REGISTER" : "";
}

const struct command reg_command = {
	.name = "reg",
	.rank = 110,
	.summary = "List, read, watch, decode or write registers by name",
	.usage = "list|search|decode|read|watch|write ... [OPTION]...\n\n"
		 "  list [PATTERN]                    registers whose name matches\n"
		 "  search PATTERN                    the same, and fields too\n"
		 "  decode NAME VALUE                 a value as fields\n"
		 "  read NAME[.FIELD]...              the card's value now; NAME may be 'CP_*STAT*'\n"
		 "  watch NAME[.FIELD]...             a line for each change\n"
		 "  write --force NAME[.FIELD] VALUE  as root; other fields keep their values",
	.groups = OPTION_GROUPS({ option_table, 0 }, { machine_option_table, offsetof(struct reg_options, machine) }),
	.operands = { .min = 1,
		      .max = ANY_OPERANDS,
		      .form = "list|search|decode|read|watch|write",
		      .later_form = later_operand },
	.run = run,
};
