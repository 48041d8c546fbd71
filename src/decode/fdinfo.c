#include "decode/fdinfo.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

static const struct {
	const char *name;
	enum engine engine;
} engines[] = {
	{ "gfx", ENGINE_GFX },	  { "compute", ENGINE_COMPUTE }, { "dma", ENGINE_DMA },	  { "dec", ENGINE_DECODE },
	{ "enc", ENGINE_ENCODE }, { "enc_1", ENGINE_ENCODE },	 { "jpeg", ENGINE_JPEG }, { "vpe", ENGINE_VPE },
};

/* Newer kernels give drm-resident-* and drm-memory-* with the same value; "vram mem" is Linux 5.14 to 5.18. */
static const struct {
	const char *key;
	size_t offset;
} sizes[] = {
	{ "drm-resident-vram", offsetof(struct fdinfo, vram_mib) },
	{ "drm-memory-vram", offsetof(struct fdinfo, vram_mib) },
	{ "vram mem", offsetof(struct fdinfo, vram_mib) },
	{ "drm-resident-gtt", offsetof(struct fdinfo, gtt_mib) },
	{ "drm-memory-gtt", offsetof(struct fdinfo, gtt_mib) },
	{ "gtt mem", offsetof(struct fdinfo, gtt_mib) },
	{ "amd-evicted-vram", offsetof(struct fdinfo, evicted_mib) },
	{ "drm-total-doorbell", offsetof(struct fdinfo, doorbell_mib) },
};

static const struct {
	const char *name;
	double mib;
} size_units[] = { { "", 1 / MIB }, { "KiB", 1.0 / 1024 }, { "kB", 1.0 / 1024 }, { "MiB", 1 }, { "GiB", 1024 } };

struct parse {
	struct fdinfo *info;
	bool amdgpu, old_format, has_client;
};

static void take_size(struct fdinfo *info, const char *key, uint64_t number, const char *unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (strcmp(key, sizes[i].key))
			continue;
		for (size_t u = 0; u < ARRAY_SIZE(size_units); u++)
			if (!strcmp(unit, size_units[u].name))
				*(double *)((char *)info + sizes[i].offset) = (double)number * size_units[u].mib;
	}
}

static void take_engine(struct fdinfo *info, const char *name, uint64_t number, const char *unit)
{
	const char *capacity_of = text_after(name, "capacity-");

	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		if (strcmp(capacity_of ?: name, engines[i].name))
			continue;
		if (capacity_of)
			info->engine_capacity[engines[i].engine] = (unsigned)CLAMP(number, 1, 1024);
		else if (!strcmp(unit, "ns"))
			info->engine_ns[engines[i].engine] += number;
	}
}

static void take_number(struct parse *parse, const char *key, char *value)
{
	struct fdinfo *info = parse->info;
	const char *engine = text_after(key, "drm-engine-");
	char *unit = value + strcspn(value, " \t");
	uint64_t number;

	if (*unit)
		*unit++ = '\0';
	if (!number_parse_unsigned(value, &number) || number > INT64_MAX)
		return;
	if (engine) {
		take_engine(info, engine, number, text_trim(unit));
	} else if (!strcmp(key, "drm-client-id")) {
		info->client = number;
		parse->has_client = true;
	} else if (!strcmp(key, "pasid")) {
		info->pasid = (uint32_t)number;
	} else {
		take_size(info, key, number, text_trim(unit));
	}
}

static void take_line(struct parse *parse, char *key)
{
	char *value = strchr(key, ':');

	if (!value)
		return;
	*value = '\0';
	value = text_trim(value + 1);
	if (!strcmp(key, "drm-driver")) {
		parse->amdgpu = !strcmp(value, "amdgpu");
	} else if (!strcmp(key, "drm-pdev") || !strcmp(key, "pdev")) {
		text_clean(parse->info->slot, sizeof(parse->info->slot), value);
		parse->old_format = !strcmp(key, "pdev");
	} else {
		take_number(parse, key, value);
	}
}

bool fdinfo_parse(const char *text, struct fdinfo *info)
{
	struct parse parse = { .info = info };
	char line[96];

	*info = (struct fdinfo){ .vram_mib = NAN, .gtt_mib = NAN, .evicted_mib = NAN, .doorbell_mib = NAN };
	for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
		info->engine_capacity[engine] = 1;
	/* A last line without a newline is truncated. */
	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		size_t length = (size_t)(end - text);

		if (length >= sizeof(line))
			continue;
		memcpy(line, text, length);
		line[length] = '\0';
		take_line(&parse, line);
	}
	info->has_engine_time = !parse.old_format;
	if (!parse.has_client)
		info->client = info->pasid;

	/* If the driver cannot lock the client's page tables it prints no figures. That means unknown, not 0. */
	bool has_figures = !isnan(info->vram_mib) || !isnan(info->gtt_mib);

	for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
		has_figures |= info->engine_ns[engine] > 0;
	return (parse.amdgpu || parse.old_format) && info->slot[0] && (parse.has_client || info->pasid) && has_figures;
}
