#include "metric/bits.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

const struct status_register status_registers[] = {
	{ "GRBM_STATUS", BITS_GRBM, 0, false, "anywhere on the chip" },
	{ "GRBM_STATUS2", BITS_GRBM2, 0, false, "anywhere on the chip" },
	{ "GRBM_STATUS3", BITS_GRBM2, 0, true, "anywhere on the chip" },
	{ "GRBM_STATUS_SE0", BITS_SHADER_ENGINE, 0, false, "in shader engine 0" },
	{ "GRBM_STATUS_SE1", BITS_SHADER_ENGINE, 1, false, "in shader engine 1" },
	{ "GRBM_STATUS_SE2", BITS_SHADER_ENGINE, 2, false, "in shader engine 2" },
	{ "GRBM_STATUS_SE3", BITS_SHADER_ENGINE, 3, false, "in shader engine 3" },
	{ "GRBM_STATUS_SE4", BITS_SHADER_ENGINE, 4, true, "in shader engine 4" },
	{ "GRBM_STATUS_SE5", BITS_SHADER_ENGINE, 5, true, "in shader engine 5" },
	{ "SRBM_STATUS", BITS_SRBM, 0, false, "outside the graphics engine" },
	{ "SRBM_STATUS2", BITS_SRBM, 0, false, "outside the graphics engine" },
	{ "SDMA0_STATUS_REG", BITS_SDMA, 0, false, "in copy engine 0" },
	{ "SDMA1_STATUS_REG", BITS_SDMA, 1, false, "in copy engine 1" },
	{ "CP_STAT", BITS_CP, 0, false, "in the command processor" },
	{ "CP_STALLED_STAT1", BITS_CP_STALLED, 0, false, "in the command processor" },
	{ "CP_STALLED_STAT2", BITS_CP_STALLED, 0, false, "in the command processor" },
	{ "CP_STALLED_STAT3", BITS_CP_STALLED, 0, false, "in the command processor" },
	{ "TA_STATUS", BITS_TA, 0, true, "in the texture unit of one compute unit" },
	{ "VGT_CNTL_STATUS", BITS_GEOMETRY, 0, true, "in one vertex grouper and tessellator" },
	{ "RLC_GPM_STAT", BITS_GATING, 0, true,
	  "in the power controller; polling itself keeps the graphics engine on" },
};
const size_t status_register_count = ARRAY_SIZE(status_registers);

/* By the start of a field's name. A block that is not here is still shown, under its name alone. */
static const struct block {
	const char *name, *word, *meaning;
} blocks[] = {
	{ "gui", "graphics", "the graphics engine as a whole" },
	{ "any", "engine", "any part of the graphics block" },
	{ "ta", "textures", "the texture addresser, which serves texture fetches and buffer loads and stores" },
	{ "tc", "cache", "the texture caches" },
	{ "tcp", "L0/L1", "the compute units' vector caches" },
	{ "tcc", "L2", "the second-level cache" },
	{ "gl1cc", "L1", "the shader arrays' first-level caches" },
	{ "gl2cc", "L2", "the second-level cache" },
	{ "gds", "share", "the global data share" },
	{ "vgt", "vertices", "the vertex grouper and tessellator" },
	{ "ia", "input", "the input assembler, which reads indices" },
	{ "wd", "spread", "the work distributor, which splits draws among the shader engines" },
	{ "ge", "geometry", "the geometry engine, which assembles vertices and primitives" },
	{ "sx", "export", "shader export, which carries positions and colours out of the shaders" },
	{ "spi", "shaders", "the shader processor input, which launches waves and is busy while any is running" },
	{ "bci", "interp", "the barycentric interpolator" },
	{ "sc", "raster", "the scan converter, which turns triangles into pixels" },
	{ "pa", "triangles", "primitive assembly, which clips and culls" },
	{ "pc", "params", "the parameter cache" },
	{ "ph", "prim hub", "the primitive hub" },
	{ "db", "depth", "the depth block, which does depth and stencil tests" },
	{ "cb", "colour", "the colour block, which blends and writes pixels" },
	{ "cp", "commands", "the command processor, which reads command buffers" },
	{ "cp_coherency", "flush", "the command processor's cache flushes" },
	{ "cpf", "fetch", "the command fetcher" },
	{ "cpc", "compute", "the command processor for compute queues" },
	{ "cpg", "graphics", "the command processor for the graphics queue" },
	{ "pfp", "prefetch", "the prefetch parser, the first stage of the command processor" },
	{ "me", "engine", "the micro engine, which executes graphics packets" },
	{ "ce", "constant", "the constant engine" },
	{ "roq", "queue", "the queue of fetched commands" },
	{ "surface_sync", "", "cache flushes and invalidations between passes" },
	{ "semaphore", "", "waits on semaphores" },
	{ "rlc", "control", "the run list controller, which also manages the graphics engine's power" },
	{ "ea", "memory", "the arbiter between the caches and memory" },
	{ "rmi", "render", "the render back ends' memory interface" },
	{ "utcl1", "TLB", "the first-level address translation caches" },
	{ "utcl2", "TLB", "the second-level address translation cache" },
	{ "sdma", "copy", "a copy engine" },
	{ "dma", "copy", "a copy engine" },
	{ "mcb", "memory", "the memory controller's hub" },
	{ "mcc", "memory", "the memory controller" },
	{ "mcd", "memory", "the memory controller's channels" },
	{ "vmc", "paging", "the virtual memory controller" },
	{ "ih", "irq", "the interrupt handler" },
	{ "sem", "semaphore", "the semaphore block" },
	{ "bif", "bus", "the PCIe bus interface" },
	{ "uvd", "decode", "the video decoder" },
	{ "vce", "encode", "the video encoder" },
	{ "vce0", "encode", "the first video encoder" },
	{ "vce1", "encode", "the second video encoder" },
	{ "gfx_clock_status", "", "the graphics clock, which runs when this is set and is gated when it is clear" },
	{ "gfx_power_status", "", "the graphics engine's power, which is on when this is set" },
	{ "gfx_ls_status", "", "the memories' light sleep, which is off when this is set" },
};

static bool has_word(const char *field, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = field; (at = strcasestr(at, word)); at++)
		if ((at == field || at[-1] == '_') && (!at[length] || at[length] == '_'))
			return true;
	return false;
}

bool bit_is_sampled(const struct status_register *reg, const char *field, uint32_t mask)
{
	if (mask & (mask - 1))
		return false;
	if (reg->group == BITS_CP_STALLED)
		return !has_word(field, "reserved") && !has_word(field, "unused");
	if (reg->group == BITS_GATING)
		return !strcasecmp(field, "gfx_clock_status") || !strcasecmp(field, "gfx_power_status") ||
		       !strcasecmp(field, "gfx_ls_status") || !strcasecmp(field, "rlc_busy");
	/* The engine's other IDLE bits are those of its inner stages. */
	if (reg->group == BITS_SDMA)
		return !strcasecmp(field, "idle");
	return has_word(field, "busy") || has_word(field, "clean") || !strcasecmp(field, "gui_active") ||
	       !strcasecmp(field, "any_active");
}

char *bit_key(char key[METRIC_KEY_MAX], const struct status_register *reg, const char *field)
{
	return text_lower(text_format(key, METRIC_KEY_MAX, "%s.%s_pct", reg->name, field));
}

static const struct block *find_block(const char *field)
{
	const struct block *best = NULL;

	for (const struct block *block = blocks; block < blocks + ARRAY_SIZE(blocks); block++) {
		const char *rest = text_after(field, block->name);

		if (rest && (!*rest || *rest == '_') && (!best || strlen(block->name) > strlen(best->name)))
			best = block;
	}
	return best;
}

static char *upper(char *text)
{
	for (char *at = text; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	return text;
}

static void write_label(struct bit_description *out, const char *field, const struct block *block)
{
	char *name = text_copy(out->label, sizeof(out->label), field), *last = strrchr(name, '_');
	bool clean = last && !strcmp(last, "_clean");

	if (out->group == BITS_SDMA && !strcmp(field, "idle")) {
		text_format(name, sizeof(out->label), "Copy (SDMA%d)", out->reg->instance);
		return;
	}
	if (last && (clean || !strcmp(last, "_busy") || !strcmp(last, "_active") || !strcmp(last, "_status")))
		*last = '\0';

	bool whole_block = block && *block->word && !strcmp(name, block->name);

	upper(name);
	if (clean) {
		text_append(name, sizeof(out->label), " dirty");
	} else if (whole_block) {
		char block_name[sizeof(out->label)];

		text_copy(block_name, sizeof(block_name), name);
		text_format(name, sizeof(out->label), "%c%s (%s)", toupper((unsigned char)*block->word),
			    block->word + 1, block_name);
	}
}

static void write_help(struct bit_description *out, const struct block *block)
{
	char *help = text_format(out->help, sizeof(out->help), "Share of the samples with %s set, %s.", out->source,
				 out->first_xcc ? "on the first of the card's XCCs alone" : out->reg->scope);

	if (block)
		text_append(help, sizeof(out->help), " It belongs to %s.", block->meaning);
	if (out->flags & METRIC_SET_WHEN_IDLE)
		text_append(help, sizeof(out->help),
			    " The bit is set when there is nothing to do, so the screen shows 100 minus this figure.");
	else if (out->group == BITS_CP_STALLED)
		text_append(help, sizeof(out->help),
			    " The bit is set while that stage waits, for the reason in its name.");
	else if (out->group != BITS_GATING)
		text_append(help, sizeof(out->help), " Busy includes waiting for another block.");
}

bool bit_describe(const char *key, struct bit_description *out)
{
	bool first_xcc = text_after(key, FIRST_XCC_PREFIX);

	key += first_xcc ? strlen(FIRST_XCC_PREFIX) : 0;

	const char *dot = strchr(key, '.');
	const struct status_register *reg = status_registers, *end = reg + status_register_count;
	char field[METRIC_KEY_MAX];

	if (!dot || !text_ends_with(dot, "_pct"))
		return false;
	while (reg < end && (strncasecmp(key, reg->name, (size_t)(dot - key)) || reg->name[dot - key]))
		reg++;
	if (reg == end)
		return false;
	text_lower(text_format(field, sizeof(field), "%.*s", (int)(strlen(dot + 1) - strlen("_pct")), dot + 1));

	const struct block *block = find_block(field);
	bool set_when_idle = reg->group != BITS_CP_STALLED && (has_word(field, "clean") || has_word(field, "idle"));
	bool video = text_after(field, "uvd") || text_after(field, "vce");

	out->reg = reg;
	out->first_xcc = first_xcc;
	out->group = video ? BITS_VIDEO : reg->group;
	out->flags = METRIC_SAMPLED | (reg->needs_root ? METRIC_NEEDS_ROOT : 0u) |
		     (set_when_idle ? METRIC_SET_WHEN_IDLE : 0u);
	upper(text_format(out->source, sizeof(out->source), "%s.%s", reg->name, field));
	write_label(out, field, block);
	if (first_xcc)
		text_format(out->label, sizeof(out->label), "XCC0 %s", text_copy(field, sizeof(field), out->label));
	write_help(out, block);
	return true;
}
