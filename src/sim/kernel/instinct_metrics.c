/* MI300's gpu_metrics: struct gpu_metrics_v1_5 on Linux 6.12, and the tagged layout 1.9 of smu_v13_0_6_ppt.h on 7.3,
 * without the fields that would be all ones here. */
#include <math.h>
#include <string.h>

#include "sim/kernel/kernel.h"

#define V1_5_SIZE 360
#define LINKS 8 /* The first is not wired. */
#define LINK_LANES 16
#define LINK_GTS 32
#define READ_KB_PER_BUSY_S 2e6 /* On each link. */
#define WRITTEN_KB_PER_BUSY_S 1e6

/* enum amdgpu_metrics_attr_unit */
enum unit { PLAIN, MHZ, CELSIUS, WATTS, NS, TENS_OF_NS, GTS, TENTHS_OF_GTS, GB_PER_S, KB, PERCENT };
#define NOT_IN_1_5 0

struct table {
	uint8_t byte[1024];
	bool tagged;
	size_t size;
	uint32_t fields;
};

struct field {
	unsigned id; /* enum amdgpu_metrics_attr_id */
	enum unit unit;
	size_t bytes, offset_in_1_5;
};

static void put(struct table *table, size_t offset, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		table->byte[offset + i] = (uint8_t)(value >> 8 * i);
}

/* NAN is a value that the driver leaves all ones. */
static void add_array(struct table *table, struct field field, const double *values, size_t count)
{
	uint64_t type = field.bytes == 2 ? 2 : field.bytes == 4 ? 4 : 6;
	size_t offset = table->tagged ? table->size + 8 : field.offset_in_1_5;

	if (table->tagged) {
		put(table, table->size, 8, (uint64_t)field.unit << 24 | type << 20 | field.id << 10 | count);
		table->size = offset + count * field.bytes;
		table->fields++;
	}
	for (size_t i = 0; offset != NOT_IN_1_5 && i < count; i++)
		put(table, offset + i * field.bytes, field.bytes, isnan(values[i]) ? UINT64_MAX : (uint64_t)values[i]);
}

static void add(struct table *table, struct field field, double value)
{
	add_array(table, field, &value, 1);
}

static void add_socket(struct table *table, struct sim_card *card, const struct sim_sensors *now)
{
	struct sim_work work = sim_card_work(card);
	const double residency[] = { 0, work.power_limited, work.heat_limited, 0, 0 };

	add(table, (struct field){ 0, CELSIUS, 2, 4 }, now->junction_c);
	add(table, (struct field){ 1, CELSIUS, 2, 6 }, now->mem_c);
	add(table, (struct field){ 2, CELSIUS, 2, 8 }, now->edge_c);
	add(table, (struct field){ 3, WATTS, 2, 10 }, now->power_w);
	add(table, (struct field){ 4, PERCENT, 2, 12 }, now->busy_pct);
	add(table, (struct field){ 5, PERCENT, 2, 14 }, now->memory_busy_pct);
	add(table, (struct field){ 7, PLAIN, 8, 88 }, sim_card_energy_j(card) * 65536);
	add(table, (struct field){ 8, NS, 8, 96 }, (double)card->now_ns);
	add(table, (struct field){ 9, PLAIN, 8, NOT_IN_1_5 }, (double)(card->now_ns - card->added_ns) / 1e6);
	for (unsigned i = 0; i < 5; i++)
		add(table, (struct field){ 10 + i, PLAIN, 8, NOT_IN_1_5 }, residency[i] / 1e6);
	add(table, (struct field){ 16, PLAIN, 2, 112 }, now->pcie_lanes);
	add(table, (struct field){ 17, TENTHS_OF_GTS, 2, 114 }, now->pcie_gts * 10);
}

static void add_links(struct table *table, struct sim_card *card)
{
	double busy_s = sim_card_work(card).block[SIM_GUI] / 1e9;
	double read[LINKS] = { 0 }, written[LINKS] = { 0 }, up[LINKS] = { NAN };

	for (unsigned link = 1; link < LINKS; link++) {
		read[link] = busy_s * READ_KB_PER_BUSY_S;
		written[link] = busy_s * WRITTEN_KB_PER_BUSY_S;
		up[link] = !(card->links_down >> link & 1);
	}
	add(table, (struct field){ 18, PLAIN, 2, 116 }, LINK_LANES);
	add(table, (struct field){ 19, GTS, 2, 118 }, LINK_GTS);
	add_array(table, (struct field){ 29, KB, 8, 176 }, read, LINKS);
	add_array(table, (struct field){ 30, KB, 8, 240 }, written, LINKS);
	add_array(table, (struct field){ 31, PLAIN, 2, NOT_IN_1_5 }, up, LINKS);
}

static void add_engines(struct table *table, const struct sim_card *card, const struct sim_sensors *now)
{
	const double video[4] = { now->video_busy_pct }, jpeg[32] = { 0 };
	const double soc_mhz[4] = { 1100, 1100, 1100, 1100 }, video_mhz[4] = { 29, 29, 29, 29 };
	double mhz[SIM_XCCS], busy[SIM_XCCS];

	for (unsigned xcc = 0; xcc < SIM_XCCS; xcc++) {
		mhz[xcc] = now->gfx_mhz;
		busy[xcc] = card->idle_xccs >> xcc & 1 ? 0 : now->working_xcc_pct;
	}
	add(table, (struct field){ 32, TENS_OF_NS, 8, 304 }, (double)card->now_ns / 10);
	add_array(table, (struct field){ 33, MHZ, 2, 312 }, mhz, SIM_XCCS);
	add_array(table, (struct field){ 34, MHZ, 2, 328 }, soc_mhz, 4);
	add_array(table, (struct field){ 35, MHZ, 2, 336 }, video_mhz, 4);
	add_array(table, (struct field){ 36, MHZ, 2, 344 }, video_mhz, 4);
	add(table, (struct field){ 37, MHZ, 2, 352 }, now->mem_mhz);
	add_array(table, (struct field){ 40, PERCENT, 4, NOT_IN_1_5 }, busy, SIM_XCCS);
	add_array(table, (struct field){ 41, PERCENT, 2, 24 }, jpeg, 32);
	add_array(table, (struct field){ 42, PERCENT, 2, 16 }, video, 4);
}

static void show_table(const struct sim_node *node, FILE *out)
{
	struct sim_sensors now = sim_card_sensors(node->card);
	struct table table = { .tagged = node->card->sim->conditions & SIM_LINUX_7_3 };

	memset(table.byte, 0xff, sizeof(table.byte));
	table.size = table.tagged ? 8 : V1_5_SIZE;
	add_socket(&table, node->card, &now);
	add_links(&table, node->card);
	add_engines(&table, node->card, &now);
	put(&table, 0, 2, table.size);
	put(&table, 2, 2, table.tagged ? 0x0901 : 0x0501);
	if (table.tagged)
		put(&table, 4, 4, table.fields);
	else
		put(&table, 104, 4, 0); /* throttle_status */
	fwrite(table.byte, 1, table.size, out);
}

const struct sim_file_ops sim_instinct_metrics_ops = { .show = show_table, .traits = FILE_SENSOR };
