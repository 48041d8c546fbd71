/* The load "rocm" keeps each XCC that it runs on 90% busy. */
#include "analysis/advice.h"
#include "core/device/driver.h"
#include "metric/partitions.h"
#include "support/watch.h"

#define DEVICE "/sys/bus/pci/devices/0000:03:00.0/"
#define KFD_NODES "/sys/class/kfd/kfd/topology/nodes/"

static void split(const char *load, unsigned conditions, unsigned count, unsigned working)
{
	watch_machine("mi300x", load);
	sim_set_conditions(sim, conditions);
	sim_set_partitions(sim, 0, count, working);
}

static const char *advice_id(const struct row *row)
{
	return advice_for(row, monitor_card(watch.monitor, 0)).id;
}

TEST(work_on_another_partition_is_neither_idle_nor_0_percent)
{
	split("rocm", SIM_LINUX_7_3, 8, 1 << 5);

	const struct row *row = watch_last_row(30);

	CHECK_INT(watch_rows_in(STATE_ACTIVE), 30);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 90.0 / 8, 0.5);
	CHECK_NEAR(watch_mean("partition5.busy_pct"), 90, 0.01);
	CHECK_NEAR(watch_mean("partition0.busy_pct"), 0, 0);
	CHECK_TEXT(advice_id(row), "partition_bound");
	CHECK_CONTAINS(advice_for(row, NULL).evidence, "partition 5 is 90% busy");
	watch_end();
}

TEST(no_figure_of_the_first_xcc_is_given_as_the_cards)
{
	split("rocm", 0, 2, 1 << 0);
	watch_last_row(3);

	const struct card *card = monitor_card(watch.monitor, 0);

	CHECK_NEAR(watch_mean("gpu.busy_pct"), 45, 0.01);
	CHECK(isnan(watch_mean("grbm_status.spi_busy_pct")) && isnan(watch_mean("breakdown.idle_pct")));
	CHECK_CONTAINS(card_why_absent(card, "grbm_status.spi_busy_pct"), "only the first XCC");
	CHECK_CONTAINS(dict_get(&card->facts, FACT_BUSY_SOURCE), "firmware");
	CHECK(!card_why_absent(card, "gpu.busy_pct"));
	CHECK_INT(sim_audit(sim, 0).counts.register_reads, 0);
	watch_end();
}

TEST(the_first_xccs_bits_are_polled_on_request_under_their_own_keys)
{
	split("rocm", SIM_LINUX_7_3, 4, 1 << 0);
	watch.config.access = ACCESS_IOCTL;
	watch_last_row(4);
	CHECK_NEAR(watch_mean("xcc0.grbm_status.gui_active_pct"), 90, 1.5);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 22.5, 0.6);
	CHECK(isnan(watch_mean("grbm_status.gui_active_pct")) && isnan(watch_mean("dma.busy_pct")));

	/* 5% on one XCC of eight is below what the firmware's figure is trusted for. */
	sim_set_load(sim, 0, "light");
	sim_set_partitions(sim, 0, 8, 1 << 7);
	watch_last_row(2);
	CHECK_TEXT(advice_id(watch_last_row(30)), "starved");
	CHECK_INT(watch_rows_in(STATE_ACTIVE), 30);
	CHECK_NEAR(watch_mean("xcc0.grbm_status.gui_active_pct"), 0, 0);
	watch_end();
}

TEST(a_kernel_without_xcc_loads_leaves_partitions_unknown_and_the_card_not_idle)
{
	split("steady", 0, 8, 1 << 3);

	const struct row *row = watch_last_row(2);

	CHECK_NEAR(row_get(row, METRIC_PARTITIONS_IN_USE), 8, 0);
	CHECK(isnan(row_get(row, METRIC_PARTITION3_BUSY)));
	CHECK_CONTAINS(dict_get(&row->absent, "partition3.busy_pct"), "newer kernel");
	CHECK_TEXT(advice_id(row), "partitions_unknown");
	sim_set_load(sim, 0, "idle");
	CHECK_TEXT(advice_id(watch_last_row(2)), "idle");
	watch_end();
}

TEST(the_load_alone_can_be_chosen_in_any_power_mode)
{
	for (enum power_mode mode = POWER_AUTO; mode <= POWER_PASSIVE; mode++) {
		split("rocm", 0, 1, 1);
		watch.config.metrics = "gpu.busy_pct";
		watch.config.power = mode;
		CHECK_TEXT(advice_id(watch_last_row(3)), "gpu_bound");
		CHECK_NEAR(watch_mean("gpu.busy_pct"), 90, 0.01);
		watch_end();
	}
}

TEST(partitions_that_appear_and_go_are_followed)
{
	split("rocm", SIM_LINUX_7_3, 1, 1);

	const struct row *row = watch_last_row(2);

	CHECK_NEAR(row_get(row, METRIC_PARTITION0_BUSY), 90, 0.01);
	CHECK_CONTAINS(dict_get(&row->absent, "partition3.busy_pct"), "no such partition in SPX mode");
	CHECK(!partition_node(row, NULL, 3));

	sim_set_partitions(sim, 0, 4, 1 << 3);
	row = watch_last_row(3);
	CHECK_INT(watch_events("partitions: from SPX to QPX"), 1);
	CHECK_NEAR(row_get(row, METRIC_PARTITION3_BUSY), 90, 0.01);
	CHECK_NEAR(row_get(row, METRIC_PARTITION2_BUSY), 0, 0);
	CHECK_TEXT(partition_node(row, NULL, 0), "/dev/dri/renderD129");
	CHECK_TEXT(partition_node(row, NULL, 3), "/dev/dri/renderD147");

	sim_set_partitions(sim, 0, 2, 1 << 1);
	row = watch_last_row(3);
	CHECK_NEAR(row_get(row, METRIC_PARTITION1_BUSY), 90, 0.01);
	CHECK(isnan(row_get(row, METRIC_PARTITION3_BUSY)) && !partition_node(row, NULL, 3));
	CHECK_INT(sim_audit(sim, 0).counts.kernel_warnings, 0);
	watch_end();
}

TEST(a_mode_that_is_unknown_or_does_not_fit_leaves_the_cards_load)
{
	static const char *const cases[][2] = { { "UNKNOWN\n", "being changed" },
						{ "\033[2J", "newer than" },
						{ "", "being changed" },
						{ "TPX\n", "do not fit" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		split("rocm", SIM_LINUX_7_3, 2, 3);
		machine_set_text(DEVICE "current_compute_partition", cases[i][0]);

		const struct row *row = watch_last_row(2);

		CHECK_NEAR(row_get(row, METRIC_GPU_BUSY), 90, 0.01);
		CHECK(isnan(row_get(row, METRIC_PARTITION0_BUSY)));
		CHECK_CONTAINS(dict_get(&row->absent, "partition0.busy_pct"), cases[i][1]);
		CHECK(!strchr(partition_mode(row, NULL) ?: "", '\033'));
		watch_end();
	}
}

TEST(without_ip_discovery_the_firmware_tells_how_many_xccs_there_are)
{
	split("rocm", SIM_LINUX_7_3, 8, 1 << 7);
	sim_break_file(sim, DEVICE "ip_discovery", -ENOENT);
	CHECK_NEAR(row_get(watch_last_row(2), METRIC_PARTITION7_BUSY), 90, 0.01);
	watch_end();
}

TEST(the_mode_is_not_read_during_a_reset)
{
	split("rocm", 0, 8, 2);
	watch.config.metrics = "partition.in_use";
	watch_last_row(2);
	sim_reset(sim, 0, 4 * SECOND);
	CHECK_NEAR(row_get(watch_last_row(8), METRIC_PARTITIONS_IN_USE), 8, 0);
	CHECK_INT(sim_audit(sim, 0).counts.kernel_warnings, 0);
	CHECK_INT(watch_events("partitions"), 0);
	watch_end();
}

static const char *card_named(const char *choice)
{
	gpu_list_clear(&gpus);
	CHECK_INT(gpu_list_find(host, &gpus, NULL), 0);
	return gpu_list_choose(&gpus, choice, &watch.err) ? watch.err.text : gpus.gpu->slot;
}

TEST(a_partitions_node_names_its_card)
{
	split("idle", 0, 2, 0);
	CHECK_TEXT(card_named("/dev/dri/renderD150"), "0000:03:00.0");
	CHECK_INT(sim_add_card(sim, "mi300x", "idle"), 1);
	sim_set_partitions(sim, 1, 8, 0);
	CHECK_TEXT(card_named("/dev/dri/renderD145"), "0000:03:00.0");
	CHECK_TEXT(card_named("/dev/dri/renderD152"), "0000:04:00.0");
	CHECK_TEXT(card_named("renderD158"), "0000:04:00.0");
	CHECK_CONTAINS(card_named("/dev/dri/renderD150"), "no partition uses this node");
	CHECK_CONTAINS(card_named("/dev/dri/renderD159"), "no such AMD GPU");
	CHECK_CONTAINS(card_named("/dev/dri/renderD128"), "no such AMD GPU");
	watch_end();
}

/* The other nodes are not in its /dev, and KFD refuses to describe them. */
static void enter_container_of_partition_2(void)
{
	static const int others[] = { 129, 145, 147 };
	char path[HOST_PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		sim_break_file(sim, text_format(path, sizeof(path), "/dev/dri/renderD%d", others[i]), -ENOENT);
		sim_break_file(sim, text_format(path, sizeof(path), KFD_NODES "%d/gpu_id", others[i] - 128), -EPERM);
	}
	sim_set_root(sim, false);
}

TEST(a_container_with_only_a_partitions_node_is_served_through_it)
{
	split("rocm", SIM_LINUX_7_3, 4, 1 << 2);
	enter_container_of_partition_2();
	CHECK_TEXT(card_named("/dev/dri/renderD146"), "0000:03:00.0");
	gpu_list_clear(&gpus);
	watch.config.access = ACCESS_IOCTL;

	const struct row *row = watch_last_row(3);

	CHECK(row->samples > 900);
	CHECK_NEAR(row_get(row, METRIC_EVICTIONS), 0, 0);
	CHECK_NEAR(row_get(row, METRIC_PARTITION2_BUSY), 90, 0.01);
	CHECK_NEAR(row_get(row, METRIC_PARTITION1_BUSY), 0, 0);
	CHECK_TEXT(partition_node(row, NULL, 2), "/dev/dri/renderD146");
	CHECK(!partition_node(row, NULL, 1));
	CHECK_INT(sim_audit(sim, 0).counts.kernel_warnings, 0);
	watch_end();
}

TEST(a_partitions_node_that_lacks_only_permission_is_the_one_named)
{
	split("rocm", SIM_NO_PERMISSION, 4, 1 << 2);
	enter_container_of_partition_2();
	card_named("0");
	CHECK_INT(driver_open_node(gpus.gpu, &watch.err), -EACCES);
	CHECK_CONTAINS(watch.err.text, "no permission to open /dev/dri/renderD146");
	watch_end();
}
