#include "analysis/advice.h"
#include "test.h"

struct reading {
	enum metric_id id;
	double value;
};

static const char *advise(const struct reading *readings, size_t count, int64_t samples, bool apu)
{
	struct columns *columns = columns_new();

	for (size_t i = 0; i < count; i++)
		columns_add(columns, metrics[readings[i].id].key);

	struct row *row = row_new(columns);

	for (size_t i = 0; i < count; i++)
		row_set(row, readings[i].id, readings[i].value);
	row->samples = samples;

	struct advice advice = advice_for(row, &(struct card){ .apu = apu });

	CHECK(*advice.verdict && *advice.evidence && *advice.next_step);
	row_free(row);
	columns_free(columns);
	return advice.id;
}

#define ADVISE_WITH(samples, apu, ...) \
	advise((struct reading[]){ __VA_ARGS__ }, sizeof((struct reading[]){ __VA_ARGS__ }) / sizeof(struct reading), \
	       samples, apu)
#define ADVISE(...) ADVISE_WITH(1000, false, __VA_ARGS__)

TEST(a_throttle_flag_counts_only_on_a_busy_gpu_near_that_limit)
{
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 20 }, { METRIC_THROTTLE_POWER, 100 }, { METRIC_POWER_GPU, 40 },
			  { METRIC_POWER_CAP, 300 }),
		   "starved");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 99 }, { METRIC_THROTTLE_THERMAL, 100 }, { METRIC_TEMP_JUNCTION, 60 },
			  { METRIC_TEMP_JUNCTION_LIMIT, 110 }),
		   "gpu_bound");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 99 }, { METRIC_TEMP_JUNCTION, 109 }, { METRIC_TEMP_JUNCTION_LIMIT, 110 }),
		   "thermal_limit");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 99 }, { METRIC_POWER_GPU, 299 }, { METRIC_POWER_CAP, 300 }),
		   "power_limit");
}

TEST(a_split_card_at_a_limit_is_not_said_to_have_room)
{
#define HALF_AT_WORK { METRIC_GPU_BUSY, 50 }, { METRIC_PARTITION0_BUSY, 0 }, { METRIC_PARTITION1_BUSY, 99 }
	CHECK_TEXT(ADVISE(HALF_AT_WORK, { METRIC_POWER_GPU, 400 }, { METRIC_POWER_CAP, 750 }), "partition_bound");
	CHECK_TEXT(ADVISE(HALF_AT_WORK, { METRIC_POWER_GPU, 499 }, { METRIC_POWER_CAP, 500 }), "power_limit");
	CHECK_TEXT(ADVISE(HALF_AT_WORK, { METRIC_TEMP_JUNCTION, 99 }, { METRIC_TEMP_JUNCTION_LIMIT, 100 }),
		   "thermal_limit");
}

TEST(full_vram_is_a_warning_only_with_evictions_and_never_on_an_apu)
{
#define FULL { METRIC_GPU_BUSY, 50 }, { METRIC_VRAM_USED, 500 }, { METRIC_VRAM_TOTAL, 512 }
	CHECK_TEXT(ADVISE(FULL, { METRIC_EVICTIONS, 0 }), "starved");
	CHECK_TEXT(ADVISE(FULL, { METRIC_EVICTIONS, 200 }), "vram_evictions");
	CHECK_TEXT(ADVISE_WITH(1000, true, FULL, { METRIC_EVICTIONS, 200 }), "starved");
}

TEST(a_narrow_link_is_named_only_while_it_is_in_use)
{
#define NARROW { METRIC_GPU_BUSY, 50 }, { METRIC_PCIE_LANES, 4 }, { METRIC_PCIE_MAX_LANES, 16 }
	CHECK_TEXT(ADVISE(NARROW, { METRIC_DMA_BUSY, 1 }), "starved");
	CHECK_TEXT(ADVISE(NARROW, { METRIC_DMA_BUSY, 45 }), "narrow_link");
}

TEST(a_class_is_named_only_if_it_has_most_of_the_busy_time)
{
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 98 }, { METRIC_BREAKDOWN_GEOMETRY, 70 }), "gpu_bound_geometry");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 98 }, { METRIC_BREAKDOWN_GEOMETRY, 40 }), "gpu_bound");
}

TEST(playing_a_film_is_not_blamed_on_the_cpu)
{
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 8 }, { METRIC_VIDEO_BUSY, 36 }), "video");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 60 }, { METRIC_VIDEO_BUSY, 36 }), "starved");
}

TEST(an_idle_rocm_queue_is_not_told_to_look_for_barriers)
{
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 100 }, { METRIC_BREAKDOWN_COMMAND, 100 }), "active_without_work");
	CHECK_TEXT(ADVISE({ METRIC_GPU_BUSY, 100 }, { METRIC_BREAKDOWN_COMMAND, 70 }), "gpu_bound_command");
}

TEST(a_busy_card_whose_fences_stand_still_is_not_called_gpu_bound)
{
	struct columns *columns = columns_new();
	int busy = columns_add(columns, "gpu.busy_pct"), fences = columns_add(columns, "fences.gfx_per_s");
	struct row *row = row_new(columns);

	row->samples = 1000;
	row->value[busy] = 100;
	CHECK_TEXT(advice_for(row, NULL).id, "gpu_bound");
	row->value[fences] = 0;
	CHECK_TEXT(advice_for(row, NULL).id, "no_job_ends");
	row_free(row);
	columns_free(columns);
}

TEST(a_handful_of_samples_gives_no_verdict)
{
	CHECK_TEXT(ADVISE_WITH(5, false, { METRIC_GPU_BUSY, 100 }), "unknown");
}

TEST(video_that_only_a_process_shows_is_named_while_polling_is_paused)
{
	struct columns *columns = columns_new();
	struct row *row = row_new(columns);
	struct process player = { .engine_pct = { [ENGINE_DECODE] = 30 } };

	row->state = STATE_IDLE;
	CHECK_TEXT(advice_for(row, NULL).id, "idle");
	row->processes = &(struct process_list){ .process = &player, .count = 1 };
	CHECK_TEXT(advice_for(row, NULL).id, "video");
	row->processes = NULL;
	row_free(row);
	columns_free(columns);
}
