#include "ui/model/sections.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/bits.h"
#include "metric/partitions.h"
#include "ui/model/workload.h"

static void add_gauge(struct section *section, struct gauge gauge)
{
	*ARRAY_APPEND(section->gauge, section->count, section->capacity) = gauge;
}

void section_clear(struct section *section)
{
	free(section->gauge);
	*section = (struct section){ 0 };
}

/* There is a column for each partition that the card could have. */
static bool is_spare_partition(const struct view *view, int column)
{
	for (unsigned i = partition_count(view->now); i < PARTITIONS_MAX; i++)
		if (view->columns->column_of[partition_busy_id(i)] == column)
			return true;
	return false;
}

/* A run's columns are the union over its cards. */
static bool card_has(const struct view *view, int column)
{
	return column >= 0 && !is_spare_partition(view, column) &&
	       (!view->shares_columns || view->known_ns[column] != NEVER_KNOWN);
}

static bool is_never_read(const struct view *view, int column)
{
	const struct metric *metric = view->columns->metric[column];

	return view->known_ns[column] == NEVER_KNOWN && dict_get(&view->now->absent, metric->key);
}

/* Globs over the keys. After '!', the metric is shown even if it is absent, to say why. */
static const struct selection {
	const char *title, *keys[24];
} summaries[] = {
	[SUMMARY_BLOCKS] = { "Blocks",
			     { "!gpu.busy_pct", "grbm_status.spi_busy_pct", "grbm_status.ta_busy_pct",
			       "grbm_status.db_busy_pct", "grbm_status.cb_busy_pct", "grbm_status.ge_busy_pct",
			       "grbm_status.vgt_busy_pct", "dma.busy_pct", "grbm_status.pa_busy_pct",
			       "grbm_status.sc_busy_pct", "grbm_status.sx_busy_pct", "grbm_status.cp_busy_pct",
			       "driver.mem_busy_pct", "video.busy_pct", "driver.busy_pct" } },
	[SUMMARY_SENSORS] = { "Sensors and memory",
			      { "frame.rate_fps", "!power.gpu_w", "!clock.gfx_mhz", "!mem.vram_used_mib",
				"temp.junction_c", "cpu.busy_pct", "cpu.top_thread_pct", "!temp.edge_c",
				"mem.gtt_used_mib", "clock.mem_mhz", "fan.speed_rpm", "temp.mem_c", "voltage.gfx_mv",
				"pcie.speed_gts", "pcie.lanes", "frame.time_ms" } },
	[SUMMARY_BREAKDOWN] = { "Time split",
				{ "breakdown.command_pct", "breakdown.geometry_pct", "breakdown.texture_pct",
				  "breakdown.shader_pct", "breakdown.backend_pct", "breakdown.copy_pct",
				  "breakdown.idle_pct" } },
	[SUMMARY_DRIVER] = { "Driver and limits",
			     { "throttle.*", "ecc.*corrected_errors", "xgmi.*_per_s", "driver.*_per_s", "gating.*",
			       "cmd.*", "fences.*" } },
};

static const struct selection compute_blocks = {
	"Compute",
	{ "!gpu.busy_pct", "partition*.busy_pct", "driver.mem_busy_pct", "grbm_status.spi_busy_pct",
	  "grbm_status.ta_busy_pct", "xcc0.grbm_status.spi_busy_pct", "xcc0.grbm_status.ta_busy_pct", "dma.busy_pct",
	  "grbm_status.cp_busy_pct", "driver.busy_pct", "video.busy_pct" }
};

static const struct selection video_blocks = { "Video",
					       { "!gpu.busy_pct", "video.busy_pct", "srbm_status.uvd_busy_pct",
						 "srbm_status2.vce*_busy_pct", "video.jpeg_busy_pct",
						 "grbm_status.spi_busy_pct", "dma.busy_pct", "driver.mem_busy_pct",
						 "partition*.busy_pct", "driver.busy_pct", "video.*_mhz" } };

/* An APU shares its power and memory with the CPU, and has no fan or link of its own. */
static const struct selection apu_sensors = {
	"Sensors and memory",
	{ "frame.rate_fps", "!power.gpu_w", "!clock.gfx_mhz", "!mem.vram_used_mib", "mem.gtt_used_mib", "!temp.edge_c",
	  "cpu.busy_pct", "npu.busy_pct", "dram.read_mb_per_s", "cpu.top_thread_pct", "power.gfx_w", "power.cpu_w",
	  "temp.cpu_c", "clock.mem_mhz", "clock.cpu_mhz", "dram.write_mb_per_s", "frame.time_ms" }
};

static const struct selection *selection_for(const struct view *view, enum summary summary)
{
	static const struct selection *const blocks[WORKLOAD_COUNT] = { [WORKLOAD_GRAPHICS] =
										&summaries[SUMMARY_BLOCKS],
									[WORKLOAD_COMPUTE] = &compute_blocks,
									[WORKLOAD_VIDEO] = &video_blocks };

	if (summary == SUMMARY_BLOCKS)
		return blocks[partition_count(view->now) > 1 ? WORKLOAD_COMPUTE : workload_of(view)];
	return summary == SUMMARY_SENSORS && view->card->apu ? &apu_sensors : &summaries[summary];
}

static void add_matches(struct section *section, const struct view *view, const char *glob)
{
	bool always = *glob == '!';
	size_t count_before = section->count, fixed = strcspn(glob += always, "*");

	for (int i = 0; i < (int)view->columns->count; i++) {
		const struct metric *metric = view->columns->metric[i];

		if (!strncmp(glob, metric->key, fixed) && !fnmatch(glob, metric->key, 0) &&
		    (always || (card_has(view, i) && (view->now->state != STATE_ACTIVE || !is_never_read(view, i)))))
			add_gauge(section, (struct gauge){ .metric = metric, .column = i });
	}
	for (size_t i = 0; always && section->count == count_before && i < METRIC_COUNT; i++)
		if (!strcmp(metrics[i].key, glob))
			add_gauge(section, (struct gauge){ .metric = &metrics[i], .column = -1 });
}

struct section section_summary(const struct view *view, enum summary summary)
{
	struct section section = { 0 };
	int firmware = view->columns->column_of[METRIC_DRIVER_BUSY];
	const struct selection *selection = selection_for(view, summary);

	text_copy(section.title, sizeof(section.title), selection->title);
	for (const char *const *glob = selection->keys; *glob; glob++)
		add_matches(&section, view, *glob);

	/* Without samples, the firmware's figure is the only load that there is. */
	bool unsampled =
		view->history.count && isnan(row_get(view->now, METRIC_GPU_BUSY)) && !isnan(view_value(view, firmware));

	for (size_t i = section.count; unsampled && i-- > 2;) {
		struct gauge gauge = section.gauge[i];

		if (gauge.column == firmware) {
			section.gauge[i] = section.gauge[i - 1];
			section.gauge[i - 1] = gauge;
		}
	}
	return section;
}

static size_t kind_of(const struct gauge *gauge)
{
	static const char *const kinds[] = { "frame.", "power.", "temp.", "fan.", "voltage.", "clock.",
					     "mem.",   "dram.",	 "pcie.", "npu.", "cpu." };
	size_t kind = 0;

	while (kind < ARRAY_SIZE(kinds) && !text_after(gauge->metric->key, kinds[kind]))
		kind++;
	return kind;
}

void section_group(struct section *section, int rows)
{
	for (int i = 1; i < MIN(rows, (int)section->count); i++) {
		struct gauge gauge = section->gauge[i];
		int at = i;

		for (; at > 0 && kind_of(&section->gauge[at - 1]) > kind_of(&gauge); at--)
			section->gauge[at] = section->gauge[at - 1];
		section->gauge[at] = gauge;
	}
}

/* In the order on the boards. A key goes to the first place that has a glob or a group of bits for it. */
#define NO_BITS (-1)
static const struct place { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the table's columns */
	enum board_kind board;
	const char *key, *title;
	int bits;
	const char *globs[5];
} places[] = {
	{ BOARD_BLOCKS, "engines", "Engines", NO_BITS, { "gpu.*", "dma.*", "driver.busy_pct", "cadence.*" } },
	{ BOARD_BLOCKS, "partitions", "Partitions", NO_BITS, { "partition*" } },
	{ BOARD_BLOCKS, "breakdown", "Time split", NO_BITS, { "breakdown.*" } },
	{ BOARD_BLOCKS, "grbm", "GRBM", BITS_GRBM, { 0 } },
	{ BOARD_BLOCKS, "grbm2", "GRBM2", BITS_GRBM2, { 0 } },
	{ BOARD_BLOCKS, "se", "Shader engine", BITS_SHADER_ENGINE, { 0 } },
	{ BOARD_BLOCKS, "srbm", "SRBM and memory hub", BITS_SRBM, { "driver.mem_busy_pct" } },
	{ BOARD_BLOCKS, "ta", "TA texture unit", BITS_TA, { 0 } },
	{ BOARD_BLOCKS, "geometry", "VGT/GE geometry", BITS_GEOMETRY, { 0 } },
	{ BOARD_BLOCKS, "sdma", "SDMA copy", BITS_SDMA, { 0 } },
	{ BOARD_BLOCKS, "video", "UVD/VCE/VCN video", BITS_VIDEO, { "video.*" } },
	{ BOARD_BLOCKS, "gating", "Clock and power gating", BITS_GATING, { "gating.*" } },
	{ BOARD_BLOCKS, "cp", "CP busy", BITS_CP, { 0 } },
	{ BOARD_BLOCKS, "cp_stalled", "CP stalled", BITS_CP_STALLED, { 0 } },
	{ BOARD_SENSORS, "frames", "Frames", NO_BITS, { "frame.*", "hud.*" } },
	{ BOARD_SENSORS, "power", "Power", NO_BITS, { "power*", "energy.*", "voltage.*", "current.*" } },
	{ BOARD_SENSORS, "clocks", "Clocks and DPM levels", NO_BITS, { "clock.*", "dpm.*clk*", "performance_level" } },
	{ BOARD_SENSORS, "heat", "Temperatures and fan", NO_BITS, { "temp.*", "fan.*" } },
	{ BOARD_SENSORS, "throttle", "Throttling", NO_BITS, { "throttle*" } },
	{ BOARD_SENSORS, "memory", "Memory", NO_BITS, { "mem.*" } },
	{ BOARD_SENSORS, "apu", "NPU and DRAM", NO_BITS, { "npu.*", "dram.*" } },
	{ BOARD_SENSORS, "cpu", "CPU", NO_BITS, { "cpu.*" } },
	{ BOARD_SENSORS, "ecc", "ECC errors", NO_BITS, { "ecc.*" } },
	{ BOARD_SENSORS, "xgmi", "XGMI links", NO_BITS, { "xgmi*" } },
	{ BOARD_SENSORS, "link", "PCIe link", NO_BITS, { "pcie.*", "dpm.pcie" } },
	{ BOARD_SENSORS, "driver", "Driver counters", NO_BITS, { "driver.*" } },
	{ BOARD_SENSORS, "fences", "Fences by ring", NO_BITS, { "fences.*" } },
	{ BOARD_SENSORS, "sriov", "SR-IOV", NO_BITS, { "sriov*" } },
	{ BOARD_SENSORS, "tuning", "Tuning", NO_BITS, { "tuning.*" } },
	{ BOARD_SENSORS, "command", "Recorded command", NO_BITS, { "cmd.*" } },
	{ BOARD_SENSORS, "other", "Other", NO_BITS, { "*" } },
};
static const struct place card_place = { BOARD_SENSORS, "card", "Card", NO_BITS, { 0 } };
static const struct place absent_places[] = {
	{ BOARD_BLOCKS, "absent_blocks", "Not available", NO_BITS, { 0 } },
	{ BOARD_SENSORS, "absent_sensors", "Not available", NO_BITS, { 0 } },
};

#define RANKS_PER_PLACE 100
#define NO_INSTANCE (-1)

static const struct place *place_of(const char *key, int *instance)
{
	struct bit_description bit;
	bool is_bit = bit_describe(key, &bit);

	*instance = is_bit && bit.group == BITS_SHADER_ENGINE ? bit.reg->instance : NO_INSTANCE;
	for (const struct place *place = places; place < places + ARRAY_SIZE(places); place++) {
		if (is_bit && place->bits == (int)bit.group)
			return place;
		for (const char *const *glob = place->globs; !is_bit && *glob; glob++)
			if (!fnmatch(*glob, key, 0))
				return place;
	}
	return &places[ARRAY_SIZE(places) - 1];
}

struct board_builder {
	struct section_list list;
	const struct view *view;
	enum board_kind board;
	const char *filter;
};

static void add_to_board(struct board_builder *builder, const struct place *place, int order, int instance,
			 struct gauge gauge)
{
	struct section_list *list = &builder->list;
	struct section section = { .rank = order * RANKS_PER_PLACE + instance };
	const char *texts[] = { section.title, gauge.metric ? gauge.metric->key : gauge.name,
				gauge.metric ? view_label(builder->view, gauge.metric) : gauge.words };
	size_t at = 0;

	if (place->board != builder->board)
		return;
	text_copy(section.key, sizeof(section.key), place->key);
	text_copy(section.title, sizeof(section.title), place->title);
	if (gauge.engines > 1) {
		text_append(section.key, sizeof(section.key), "_all");
		text_append(section.title, sizeof(section.title), "s 0 to %d, %%", gauge.engines - 1);
	} else if (instance != NO_INSTANCE) {
		text_append(section.key, sizeof(section.key), "%d", instance);
		text_append(section.title, sizeof(section.title), " %d", instance);
	}
	while (at < ARRAY_SIZE(texts) && !strcasestr(texts[at], builder->filter))
		at++;
	if (at == ARRAY_SIZE(texts))
		return;
	for (at = 0; at < list->count && list->section[at].rank != section.rank;)
		at++;
	if (at == list->count)
		*ARRAY_APPEND(list->section, list->count, list->capacity) = section;
	add_gauge(&list->section[at], gauge);
}

/* `gauge` is a bit of shader engine 0, whose key has "_se0.". */
static void find_engines(const struct view *view, struct gauge *gauge)
{
	char key[METRIC_KEY_MAX];
	char *digit = strrchr(text_copy(key, sizeof(key), gauge->metric->key), '.') - 1;

	for (int i = 0; i < ENGINES_MAX; i++) {
		*digit = (char)('0' + i);
		gauge->engine_column[i] = columns_find(view->columns, key);
		if (card_has(view, gauge->engine_column[i]))
			gauge->engines = i + 1;
	}
}

static bool first_engine_has(const struct view *view, const char *any_key)
{
	char key[METRIC_KEY_MAX];

	strrchr(text_copy(key, sizeof(key), any_key), '.')[-1] = '0';
	return card_has(view, columns_find(view->columns, key));
}

static void add_by_key(struct board_builder *builder, const char *key, struct gauge gauge)
{
	int instance;
	const struct place *place = place_of(key, &instance);

	if (instance != NO_INSTANCE && gauge.metric && !*builder->filter && first_engine_has(builder->view, key)) {
		if (instance > 0)
			return;
		find_engines(builder->view, &gauge);
	}
	add_to_board(builder, place, (int)(place - places), instance, gauge);
}

static struct gauge words_of(const struct dict_entry *entry)
{
	return (struct gauge){ .column = -1, .name = entry->key, .words = entry->value };
}

static enum board_kind board_of_absent(const char *key)
{
	char sample[METRIC_KEY_MAX];
	int instance;

	if (text_ends_with(key, ".*"))
		key = text_format(sample, sizeof(sample), "%.*sany_pct", (int)strlen(key) - 1, key);
	return place_of(key, &instance)->board;
}

/* The order within a panel. Limits and sizes seldom change. */
enum interest { READINGS, LIMITS, NEVER_READ };

static enum interest interest_of(const struct view *view, int column)
{
	if (is_never_read(view, column))
		return NEVER_READ;
	return view->columns->metric[column]->fold == FOLD_LAST ? LIMITS : READINGS;
}

static bool is_beside_its_reading(const struct view *view, int column)
{
	const struct metric *limit = view->columns->metric[column];

	if (limit->flags & METRIC_SAMPLED || !(view_value(view, column) > 0))
		return false;
	for (int i = 0; i < (int)view->columns->count; i++)
		if (view->columns->metric[i]->unit == limit->unit && view->known_ns[i] != NEVER_KNOWN &&
		    view_limit_column(view, i) == column)
			return true;
	return false;
}

static void add_columns(struct board_builder *builder, enum interest interest)
{
	const struct columns *columns = builder->view->columns;

	for (int i = 0; i < (int)columns->count; i++)
		if (card_has(builder->view, i) && interest_of(builder->view, i) == interest &&
		    (*builder->filter || !is_beside_its_reading(builder->view, i)))
			add_by_key(builder, columns->metric[i]->key,
				   (struct gauge){ .metric = columns->metric[i], .column = i });
}

static void add_absent(struct board_builder *builder, int order)
{
	const struct dict *absent = &builder->view->card->absent;
	const char *last_reason = "";

	for (size_t i = 0; i < absent->count; i++) {
		const struct dict_entry *entry = &absent->entry[i];
		struct gauge gauge = words_of(entry);

		if (board_of_absent(entry->key) != builder->board)
			continue;
		if (!*builder->filter && !strcmp(entry->value, last_reason))
			gauge.words = "likewise";
		last_reason = entry->value;
		add_to_board(builder, &absent_places[builder->board], order, NO_INSTANCE, gauge);
	}
}

static int by_rank(const void *a, const void *b)
{
	return ((const struct section *)a)->rank - ((const struct section *)b)->rank;
}

struct section_list sections_of_board(const struct view *view, enum board_kind board, const char *filter)
{
	struct board_builder builder = { .view = view, .board = board, .filter = filter };
	const struct dict *details = &view->now->details, *facts = &view->card->facts;
	const int last = ARRAY_SIZE(places);

	add_columns(&builder, READINGS);
	for (size_t i = 0; i < details->count; i++)
		add_by_key(&builder, details->entry[i].key, words_of(&details->entry[i]));
	add_columns(&builder, LIMITS);
	add_columns(&builder, NEVER_READ);
	for (size_t i = 0; i < facts->count; i++)
		add_to_board(&builder, &card_place, last, NO_INSTANCE, words_of(&facts->entry[i]));
	add_absent(&builder, last + 1);
	if (builder.list.count)
		qsort(builder.list.section, builder.list.count, sizeof(*builder.list.section), by_rank);
	return builder.list;
}

void sections_clear(struct section_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		section_clear(&list->section[i]);
	free(list->section);
	*list = (struct section_list){ 0 };
}
