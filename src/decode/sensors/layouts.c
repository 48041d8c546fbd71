#include "decode/sensors/layouts.h"

#include "base/memory.h"
#include "decode/sensors/tagged.h"
#include "decode/sensors/throttle.h"

/* clang-format off */
#define GIVES(name, bytes, count, meaning, id) { name, bytes, count, FIELD_##meaning, METRIC_##id }
#define HALF(name, meaning, id) GIVES(name, 2, 1, meaning, id)
#define OTHER(name, bytes, count) { name, bytes, count, FIELD_UNUSED, 0 }
#define RESIDENCY(name, throttler) { name, 4, 1, FIELD_RESIDENCY, THROTTLER_##throttler }
#define COUNTER(name, bytes, count, which) { name, bytes, count, FIELD_COUNTER, COUNTER_##which }
#define TIMESTAMP OTHER("system_clock_counter", 8, 1)
#define CHIP_THROTTLE { "throttle_status", 4, 1, FIELD_CHIP_THROTTLE, 0 }
#define THROTTLE { "indep_throttle_status", 8, 1, FIELD_THROTTLE, 0 }
#define PADDING(bytes) OTHER("", bytes, 1)
#define ALIGN(bytes) OTHER("", bytes, 0)
#define END { 0 }

#define DISCRETE_SENSORS \
	HALF("temperature_edge", WHOLE, TEMP_EDGE), \
	HALF("temperature_hotspot", WHOLE, TEMP_JUNCTION), \
	HALF("temperature_mem", WHOLE, TEMP_MEM), \
	HALF("temperature_vrgfx", WHOLE, TEMP_VR_GFX), \
	HALF("temperature_vrsoc", WHOLE, TEMP_VR_SOC), \
	HALF("temperature_vrmem", WHOLE, TEMP_VR_MEM), \
	HALF("average_gfx_activity", WHOLE, DRIVER_BUSY), \
	HALF("average_umc_activity", WHOLE, MEM_BUSY), \
	HALF("average_mm_activity", WHOLE, VIDEO_BUSY), \
	HALF("average_socket_power", WHOLE, POWER_GPU)

#define DISCRETE_CLOCKS \
	HALF("average_gfxclk_frequency", WHOLE, CLOCK_GFX), \
	HALF("average_socclk_frequency", WHOLE, CLOCK_SOC), \
	HALF("average_uclk_frequency", SPARE_CLOCK, CLOCK_MEM), \
	HALF("average_vclk0_frequency", WHOLE, VIDEO_VCLK), \
	HALF("average_dclk0_frequency", WHOLE, VIDEO_DCLK), \
	OTHER("average_vclk1_frequency", 2, 1), \
	OTHER("average_dclk1_frequency", 2, 1), \
	HALF("current_gfxclk", WHOLE, CLOCK_GFX), \
	HALF("current_socclk", WHOLE, CLOCK_SOC), \
	HALF("current_uclk", WHOLE, CLOCK_MEM), \
	HALF("current_vclk0", WHOLE, VIDEO_VCLK), \
	HALF("current_dclk0", WHOLE, VIDEO_DCLK), \
	OTHER("current_vclk1", 2, 1), \
	OTHER("current_dclk1", 2, 1), \
	CHIP_THROTTLE, \
	HALF("current_fan_speed", WHOLE, FAN_SPEED)

static const struct layout_field v1_0[] = {
	TIMESTAMP,
	DISCRETE_SENSORS,
	OTHER("energy_accumulator", 4, 1),
	DISCRETE_CLOCKS,
	GIVES("pcie_link_width", 1, 1, WHOLE, PCIE_LANES),
	GIVES("pcie_link_speed", 1, 1, TENTHS, PCIE_SPEED),
	END
};

static const struct layout_field v1_1_to_3[] = {
	DISCRETE_SENSORS,
	COUNTER("energy_accumulator", 8, 1, ENERGY),
	TIMESTAMP,
	DISCRETE_CLOCKS,
	HALF("pcie_link_width", WHOLE, PCIE_LANES),
	HALF("pcie_link_speed", TENTHS, PCIE_SPEED),
	OTHER("gfx_activity_acc", 4, 1),
	OTHER("mem_activity_acc", 4, 1),
	OTHER("temperature_hbm", 2, 4),
	/* From 1.2 */
	OTHER("firmware_timestamp", 8, 1),
	/* From 1.3 */
	HALF("voltage_soc", WHOLE, VOLTAGE_SOC),
	HALF("voltage_gfx", WHOLE, VOLTAGE_GFX),
	HALF("voltage_mem", WHOLE, VOLTAGE_MEM),
	THROTTLE,
	END
};

#define INSTINCT_SENSORS \
	HALF("temperature_hotspot", WHOLE, TEMP_JUNCTION), \
	HALF("temperature_mem", WHOLE, TEMP_MEM), \
	HALF("temperature_vrsoc", WHOLE, TEMP_VR_SOC), \
	HALF("curr_socket_power", WHOLE, POWER_GPU), \
	HALF("average_gfx_activity", WHOLE, DRIVER_BUSY), \
	HALF("average_umc_activity", WHOLE, MEM_BUSY)

#define INSTINCT_ENERGY COUNTER("energy_accumulator", 8, 1, ENERGY), TIMESTAMP

#define INSTINCT_LINKS \
	OTHER("gfxclk_lock_status", 4, 1), \
	HALF("pcie_link_width", WHOLE, PCIE_LANES), \
	HALF("pcie_link_speed", TENTHS, PCIE_SPEED), \
	HALF("xgmi_link_width", WHOLE, XGMI_LANES), \
	HALF("xgmi_link_speed", WHOLE, XGMI_SPEED), \
	OTHER("gfx_activity_acc", 4, 1), \
	OTHER("mem_activity_acc", 4, 1), \
	OTHER("pcie_bandwidth_acc", 8, 1), \
	OTHER("pcie_bandwidth_inst", 8, 1), \
	OTHER("pcie_l0_to_recov_count_acc", 8, 1), \
	OTHER("pcie_replay_count_acc", 8, 1), \
	OTHER("pcie_replay_rover_count_acc", 8, 1)

#define INSTINCT_NAKS OTHER("pcie_nak_sent_count_acc", 4, 1), OTHER("pcie_nak_rcvd_count_acc", 4, 1)
#define XGMI_DATA COUNTER("xgmi_read_data_acc", 8, 8, XGMI_READ), COUNTER("xgmi_write_data_acc", 8, 8, XGMI_WRITTEN)
#define FIRMWARE_TIMESTAMP OTHER("firmware_timestamp", 8, 1)

#define INSTINCT_CLOCKS \
	GIVES("current_gfxclk", 2, 8, FIRST_CLOCK, CLOCK_GFX), \
	GIVES("current_socclk", 2, 4, FIRST_CLOCK, CLOCK_SOC), \
	GIVES("current_vclk0", 2, 4, FIRST_CLOCK, VIDEO_VCLK), \
	GIVES("current_dclk0", 2, 4, FIRST_CLOCK, VIDEO_DCLK), \
	HALF("current_uclk", WHOLE, CLOCK_MEM)

/* In these two layouts the driver always writes 0 to throttle_status (smu_v13_0_6_ppt.c). */
static const struct layout_field v1_4[] = {
	INSTINCT_SENSORS,
	GIVES("vcn_activity", 2, 4, WHOLE, VIDEO_BUSY),
	INSTINCT_ENERGY,
	OTHER("throttle_status", 4, 1),
	INSTINCT_LINKS,
	XGMI_DATA,
	FIRMWARE_TIMESTAMP,
	INSTINCT_CLOCKS,
	END
};

static const struct layout_field v1_5[] = {
	INSTINCT_SENSORS,
	GIVES("vcn_activity", 2, 4, WHOLE, VIDEO_BUSY),
	GIVES("jpeg_activity", 2, 32, WHOLE, VIDEO_JPEG_BUSY),
	INSTINCT_ENERGY,
	OTHER("throttle_status", 4, 1),
	INSTINCT_LINKS,
	INSTINCT_NAKS,
	XGMI_DATA,
	FIRMWARE_TIMESTAMP,
	INSTINCT_CLOCKS,
	END
};

#define INSTINCT_COUNTERS \
	INSTINCT_ENERGY, \
	COUNTER("accumulation_counter", 4, 1, CYCLES), \
	RESIDENCY("prochot_residency_acc", PROCHOT_GFX), \
	RESIDENCY("ppt_residency_acc", PPT0), \
	RESIDENCY("socket_thm_residency_acc", TEMP_GPU), \
	RESIDENCY("vr_thm_residency_acc", TEMP_VR_SOC), \
	RESIDENCY("hbm_thm_residency_acc", TEMP_MEM), \
	INSTINCT_LINKS, \
	INSTINCT_NAKS, \
	XGMI_DATA

/* struct amdgpu_xcp_metrics and its successors. Each name begins with `in`. */
#define XCP_LOADS(in, jpeg_engines) \
	ALIGN(8), \
	{ in "gfx_busy_inst", 4, 8, FIELD_XCC_LOAD, 0 }, \
	GIVES(in "jpeg_busy", 2, jpeg_engines, BUSIEST, VIDEO_JPEG_BUSY), \
	GIVES(in "vcn_busy", 2, 4, BUSIEST, VIDEO_BUSY), \
	OTHER(in "gfx_busy_acc", 8, 8)
#define XCP_V1_0(in) XCP_LOADS(in, 32)
#define XCP_V1_1(in) XCP_LOADS(in, 32), OTHER(in "gfx_below_host_limit_acc", 8, 8)
#define XCP_V1_2(in) \
	XCP_LOADS(in, 40), \
	OTHER(in "gfx_below_host_limit_ppt_acc", 8, 8), \
	OTHER(in "gfx_below_host_limit_thm_acc", 8, 8), \
	OTHER(in "gfx_low_utilization_acc", 8, 8), \
	OTHER(in "gfx_below_host_limit_total_acc", 8, 8)

#define INSTINCT_PARTITIONS(XCP) \
	FIRMWARE_TIMESTAMP, \
	INSTINCT_CLOCKS, \
	OTHER("num_partition", 2, 1), \
	XCP("xcp_stats[0]."), XCP("xcp_stats[1]."), XCP("xcp_stats[2]."), XCP("xcp_stats[3]."), \
	XCP("xcp_stats[4]."), XCP("xcp_stats[5]."), XCP("xcp_stats[6]."), XCP("xcp_stats[7]."), \
	OTHER("pcie_lc_perf_other_end_recovery", 4, 1)

#define INSTINCT_FROM_V1_7 \
	INSTINCT_SENSORS, \
	OTHER("mem_max_bandwidth", 8, 1), \
	INSTINCT_COUNTERS, \
	{ "xgmi_link_status", 2, 8, FIELD_LINK_STATUS, 0 }, \
	PADDING(2)

static const struct layout_field v1_6[] = { INSTINCT_SENSORS, INSTINCT_COUNTERS, INSTINCT_PARTITIONS(XCP_V1_0), END };
static const struct layout_field v1_7[] = { INSTINCT_FROM_V1_7, INSTINCT_PARTITIONS(XCP_V1_1), END };
static const struct layout_field v1_8[] = { INSTINCT_FROM_V1_7, INSTINCT_PARTITIONS(XCP_V1_2), END };
static const struct layout_field xcp_v1_0[] = { INSTINCT_CLOCKS, XCP_V1_2(""), END };

#define APU_TEMPERATURES(cores) \
	HALF("temperature_gfx", HUNDREDTHS, TEMP_EDGE), \
	HALF("temperature_soc", HUNDREDTHS, TEMP_SOC), \
	GIVES("temperature_core", 2, cores, HUNDREDTHS, TEMP_CPU)

#define APU_SENSORS \
	APU_TEMPERATURES(8), \
	OTHER("temperature_l3", 2, 2), \
	HALF("average_gfx_activity", APU_LOAD, DRIVER_BUSY), \
	HALF("average_mm_activity", APU_VIDEO_LOAD, VIDEO_BUSY)

#define APU_POWER_AND_CLOCKS \
	HALF("average_socket_power", SOCKET_POWER, POWER_GPU), \
	HALF("average_cpu_power", THOUSANDTHS, POWER_CPU), \
	HALF("average_soc_power", THOUSANDTHS, POWER_SOC), \
	HALF("average_gfx_power", THOUSANDTHS, POWER_GFX), \
	OTHER("average_core_power", 2, 8), \
	HALF("average_gfxclk_frequency", WHOLE, CLOCK_GFX), \
	HALF("average_socclk_frequency", WHOLE, CLOCK_SOC), \
	HALF("average_uclk_frequency", WHOLE, CLOCK_MEM), \
	HALF("average_fclk_frequency", WHOLE, CLOCK_FABRIC), \
	HALF("average_vclk_frequency", WHOLE, VIDEO_VCLK), \
	HALF("average_dclk_frequency", WHOLE, VIDEO_DCLK), \
	HALF("current_gfxclk", WHOLE, CLOCK_GFX), \
	HALF("current_socclk", WHOLE, CLOCK_SOC), \
	HALF("current_uclk", WHOLE, CLOCK_MEM), \
	HALF("current_fclk", WHOLE, CLOCK_FABRIC), \
	HALF("current_vclk", WHOLE, VIDEO_VCLK), \
	HALF("current_dclk", WHOLE, VIDEO_DCLK), \
	GIVES("current_coreclk", 2, 8, WHOLE, CLOCK_CPU), \
	OTHER("current_l3clk", 2, 2), \
	CHIP_THROTTLE, \
	OTHER("fan_pwm", 2, 1)

static const struct layout_field v2_0[] = { TIMESTAMP, APU_SENSORS, APU_POWER_AND_CLOCKS, END };

static const struct layout_field v2_1_to_4[] = {
	APU_SENSORS,
	TIMESTAMP,
	APU_POWER_AND_CLOCKS,
	/* From 2.2 */
	THROTTLE,
	/* From 2.3 */
	OTHER("average_temperature_gfx", 2, 1),
	OTHER("average_temperature_soc", 2, 1),
	OTHER("average_temperature_core", 2, 8),
	OTHER("average_temperature_l3", 2, 2),
	/* From 2.4 */
	HALF("average_cpu_voltage", WHOLE, VOLTAGE_CPU),
	HALF("average_soc_voltage", WHOLE, VOLTAGE_SOC),
	HALF("average_gfx_voltage", WHOLE, VOLTAGE_GFX),
	HALF("average_cpu_current", THOUSANDTHS, CURRENT_CPU),
	HALF("average_soc_current", THOUSANDTHS, CURRENT_SOC),
	HALF("average_gfx_current", THOUSANDTHS, CURRENT_GFX),
	END
};

static const struct layout_field v3_0[] = {
	APU_TEMPERATURES(16),
	HALF("temperature_skin", HUNDREDTHS, TEMP_SKIN),
	HALF("average_gfx_activity", APU_LOAD, DRIVER_BUSY),
	HALF("average_vcn_activity", APU_VIDEO_LOAD, VIDEO_BUSY),
	GIVES("average_ipu_activity", 2, 8, MEAN, NPU_BUSY),
	GIVES("average_core_c0_activity", 2, 16, WHOLE, CPU_TOP_CORE),
	HALF("average_dram_reads", WHOLE, DRAM_READ),
	HALF("average_dram_writes", WHOLE, DRAM_WRITE),
	OTHER("average_ipu_reads", 2, 1),
	OTHER("average_ipu_writes", 2, 1),
	TIMESTAMP,
	GIVES("average_socket_power", 4, 1, THOUSANDTHS, POWER_GPU),
	HALF("average_ipu_power", THOUSANDTHS, NPU_POWER),
	OTHER("average_apu_power", 4, 1),
	GIVES("average_gfx_power", 4, 1, THOUSANDTHS, POWER_GFX),
	OTHER("average_dgpu_power", 4, 1),
	GIVES("average_all_core_power", 4, 1, THOUSANDTHS, POWER_CPU),
	OTHER("average_core_power", 2, 16),
	OTHER("average_sys_power", 2, 1),
	OTHER("stapm_power_limit", 2, 1),
	OTHER("current_stapm_power_limit", 2, 1),
	HALF("average_gfxclk_frequency", WHOLE, CLOCK_GFX),
	HALF("average_socclk_frequency", WHOLE, CLOCK_SOC),
	OTHER("average_vpeclk_frequency", 2, 1),
	HALF("average_ipuclk_frequency", WHOLE, NPU_CLOCK),
	HALF("average_fclk_frequency", WHOLE, CLOCK_FABRIC),
	HALF("average_vclk_frequency", WHOLE, VIDEO_VCLK),
	HALF("average_uclk_frequency", WHOLE, CLOCK_MEM),
	OTHER("average_mpipu_frequency", 2, 1),
	GIVES("current_coreclk", 2, 16, WHOLE, CLOCK_CPU),
	OTHER("current_core_maxfreq", 2, 1),
	HALF("current_gfx_maxfreq", WHOLE, CLOCK_GFX_LIMIT),
	RESIDENCY("throttle_residency_prochot", PROCHOT_CPU),
	RESIDENCY("throttle_residency_spl", SPL),
	RESIDENCY("throttle_residency_fppt", FPPT),
	RESIDENCY("throttle_residency_sppt", SPPT),
	RESIDENCY("throttle_residency_thm_core", TEMP_CORE),
	RESIDENCY("throttle_residency_thm_gfx", TEMP_GPU),
	RESIDENCY("throttle_residency_thm_soc", TEMP_SOC),
	OTHER("time_filter_alphavalue", 4, 1),
	END
};

const struct layout layouts[] = {
	{ 1, 0, 80, LAYOUT_DISCRETE, v1_0 },
	{ 1, 1, 96, LAYOUT_DISCRETE, v1_1_to_3 },
	{ 1, 2, 104, LAYOUT_DISCRETE, v1_1_to_3 },
	{ 1, 3, 120, LAYOUT_DISCRETE, v1_1_to_3 },
	{ 1, 4, 288, LAYOUT_INSTINCT, v1_4 },
	{ 1, 5, 360, LAYOUT_INSTINCT, v1_5 },
	{ 1, 6, 1664, LAYOUT_INSTINCT, v1_6 },
	{ 1, 7, 2208, LAYOUT_INSTINCT, v1_7 },
	{ 1, 8, 3872, LAYOUT_INSTINCT, v1_8 },
	{ 1, 9, 0, LAYOUT_INSTINCT, NULL },
	{ 2, 0, 120, LAYOUT_APU, v2_0 },
	{ 2, 1, 120, LAYOUT_APU, v2_1_to_4 },
	{ 2, 2, 128, LAYOUT_APU, v2_1_to_4 },
	{ 2, 3, 152, LAYOUT_APU, v2_1_to_4 },
	{ 2, 4, 168, LAYOUT_APU, v2_1_to_4 },
	{ 3, 0, 264, LAYOUT_NEW_APU, v3_0 },
	{ 1, 0, 488, LAYOUT_PARTITION, xcp_v1_0 },
	{ 1, 1, 0, LAYOUT_PARTITION, NULL },
};
/* clang-format on */
const size_t layout_count = ARRAY_SIZE(layouts);

static bool next_plain_field(const struct layout *layout, struct layout_cursor *cursor)
{
	const struct layout_field *next = &layout->fields[cursor->index];
	size_t end = cursor->index ? cursor->offset + (size_t)cursor->field.bytes * cursor->field.count
				   : LAYOUT_HEADER_BYTES;

	if (!next->name)
		return false;
	cursor->field = *next;
	cursor->offset = roundup(end, (size_t)next->bytes);
	cursor->index++;
	return cursor->offset < layout->size;
}

bool layout_next_field(const struct layout *layout, const void *blob, size_t size, struct layout_cursor *cursor)
{
	while (layout->fields ? next_plain_field(layout, cursor) : tagged_next_field(blob, size, cursor))
		if (cursor->field.count && (!cursor->field.name || *cursor->field.name))
			return true;
	return false;
}

const char *layout_file(const struct layout *layout)
{
	return layout->family == LAYOUT_PARTITION ? "xcp_metrics" : "gpu_metrics";
}
