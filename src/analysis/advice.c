#include "analysis/advice.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/heat.h"
#include "metric/partitions.h"

#define SATURATED_PCT 90.0
#define UNBROKEN_PCT 99.5
#define WORKING_PCT 5.0
#define NEAR_POWER_CAP 0.95
#define THROTTLED_READINGS_PCT 50.0
#define EVICTIONS_PER_S 10.0
#define NEARLY_FULL 0.9
#define COPYING_PCT 20.0
/* With fewer samples, the sampling error can exceed 10 points. */
#define SAMPLES_MIN 100
#define FEED_IT "Look at the CPU, or at the input."

struct evidence {
	const struct row *row;
	bool apu;
	double busy_pct;
	bool sampled; /* Else the figure is the firmware's. */
	bool several_xccs; /* A compute card, which draws no frames. */
	unsigned partitions; /* The maximum, if the card is partitioned and the count is unknown. */
	int busiest; /* Of the partitions; -1 if their loads are unknown. */
	double busiest_pct;
};

#define FOUND(advice, ...) (text_format((advice)->evidence, sizeof((advice)->evidence), __VA_ARGS__), true)

static bool card_is_inactive(const struct evidence *seen, struct advice *advice)
{
	static const struct advice by_state[STATE_COUNT] = {
		[STATE_IDLE] = { "idle", ADVICE_NOTE, "Idle", "polling is paused so that the GPU can power down",
				 "It resumes when work arrives." },
		[STATE_ASLEEP] = { "asleep", ADVICE_NOTE, "Asleep", "the card is suspended, so it is not polled",
				   "It is read again when something wakes it." },
		[STATE_RESET] = { "reset", ADVICE_WARNING, "The GPU is being reset", "the driver is not responding",
				  "See dmesg; `wavetop log --on-hang DIR` saves the evidence next time." },
		[STATE_LOST] = { "lost", ADVICE_WARNING, "The card is gone", "it no longer responds",
				 "See dmesg, and check its cable or slot." },
	};

	if (seen->row->state == STATE_ACTIVE)
		return false;
	*advice = by_state[seen->row->state];
	return true;
}

static bool is_evicting(const struct evidence *seen, struct advice *advice)
{
	double evictions = row_get(seen->row, METRIC_EVICTIONS);
	double full = row_get(seen->row, METRIC_VRAM_USED) / row_get(seen->row, METRIC_VRAM_TOTAL);

	/* An APU's carve-out is always full, and what leaves it stays in the same memory. */
	return !seen->apu && evictions >= EVICTIONS_PER_S && full >= NEARLY_FULL &&
	       FOUND(advice, "%.0f evictions a second, VRAM %.0f%% full", evictions, 100 * full);
}

static bool is_unknown(const struct evidence *seen, struct advice *advice)
{
	return isnan(seen->busy_pct) && FOUND(advice, "too few samples, and no load reported by the firmware");
}

static bool has_saturated_part(const struct evidence *seen)
{
	return partition_highest_pct(seen->row, seen->busy_pct) >= SATURATED_PCT;
}

static bool is_hot(const struct evidence *seen, struct advice *advice)
{
	const struct heat_sensor *sensor = heat_sensor_at_limit(seen->row);

	/* Some firmware sets the flag at light load, so only a clear flag is conclusive. */
	if (!has_saturated_part(seen) || row_get(seen->row, METRIC_THROTTLE_THERMAL) < THROTTLED_READINGS_PCT)
		return false;
	return sensor && FOUND(advice, "%.0f%% busy, %s at %.0f of %.0f C", seen->busy_pct, sensor->name,
			       row_get(seen->row, sensor->reading), row_get(seen->row, sensor->limit));
}

static bool is_at_power_cap(const struct evidence *seen, struct advice *advice)
{
	double power = row_get(seen->row, METRIC_POWER_GPU), cap = row_get(seen->row, METRIC_POWER_CAP);

	return has_saturated_part(seen) && cap > 0 && power >= NEAR_POWER_CAP * cap &&
	       FOUND(advice, "%.0f%% busy at %.0f of %.0f W", seen->busy_pct, power, cap);
}

static bool is_copying(const struct evidence *seen, struct advice *advice)
{
	double copy = row_get(seen->row, METRIC_BREAKDOWN_COPY);

	return copy >= COPYING_PCT && FOUND(advice, "the GPU waits on data transfers %.0f%% of the time", copy);
}

static bool has_narrow_link(const struct evidence *seen, struct advice *advice)
{
	double lanes = row_get(seen->row, METRIC_PCIE_LANES), most = row_get(seen->row, METRIC_PCIE_MAX_LANES);
	double dma = row_get(seen->row, METRIC_DMA_BUSY);

	/* An idle card narrows its link on purpose, and a narrow link costs little while nothing is copied. */
	return !seen->apu && lanes > 0 && lanes <= most / 2 && dma >= COPYING_PCT &&
	       FOUND(advice, "x%.0f of x%.0f lanes, copy engines %.0f%% busy", lanes, most, dma);
}

/* The highest of the firmware's figure, the busy bits (up to gfx8) and the processes' video usage. */
static double video_pct(const struct row *row)
{
	static const char *const keys[] = { "video.busy_pct", "srbm_status.uvd_busy_pct", "srbm_status2.vce_busy_pct",
					    "srbm_status2.vce0_busy_pct" };
	double pct = 0;

	for (size_t i = 0; row->processes && i < row->processes->count; i++)
		pct += fmax(process_video_pct(&row->processes->process[i]), 0);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		int column = columns_find(row->columns, keys[i]);

		pct = column < 0 ? pct : fmax(pct, row->value[column]);
	}
	return fmin(pct, 100);
}

/* The video engine keeps running while polling is paused. */
static bool is_only_playing_video(const struct evidence *seen, struct advice *advice)
{
	double video = seen->row->state == STATE_IDLE ? video_pct(seen->row) : NAN;

	return video >= WORKING_PCT && FOUND(advice, "video engine %.0f%% busy, graphics idle", video);
}

static bool is_playing_video(const struct evidence *seen, struct advice *advice)
{
	double video = video_pct(seen->row);

	return video >= WORKING_PCT && video > seen->busy_pct &&
	       FOUND(advice, "video engine %.0f%% busy, graphics %.0f%%", video, seen->busy_pct);
}

/* Only root has the fence counters. */
static bool finishes_no_job(const struct evidence *seen, struct advice *advice)
{
	const struct columns *columns = seen->row->columns;
	double jobs = NAN;

	if (!seen->sampled || seen->busy_pct < UNBROKEN_PCT)
		return false;
	for (size_t i = 0; i < columns->count; i++)
		if (text_after(columns->metric[i]->key, "fences."))
			jobs = fmax(jobs, seen->row->value[i]);
	return jobs == 0 && FOUND(advice, "%.0f%% busy, and no fence has signalled", seen->busy_pct);
}

/* A compute queue that is mapped holds GUI_ACTIVE set on some chips, with or without work. */
static bool runs_nothing(const struct evidence *seen, struct advice *advice)
{
	return seen->sampled && row_get(seen->row, METRIC_BREAKDOWN_COMMAND) >= UNBROKEN_PCT &&
	       FOUND(advice, "%.0f%% busy, with every block of the pipeline idle", seen->busy_pct);
}

/* The card's figure is for all partitions together: one of eight at full load may be 12% of it. */
static bool hides_partitions(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && seen->busiest < 0 && seen->busy_pct < SATURATED_PCT &&
	       seen->busy_pct * seen->partitions >= WORKING_PCT &&
	       FOUND(advice, "the card is %.0f%% busy, with no per-partition load", seen->busy_pct);
}

static bool has_full_partition(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && seen->busiest_pct >= SATURATED_PCT && seen->busy_pct < SATURATED_PCT &&
	       FOUND(advice, "partition %d is %.0f%% busy, the card %.0f%%", seen->busiest, seen->busiest_pct,
		     seen->busy_pct);
}

static bool has_starved_partitions(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && seen->busiest_pct >= WORKING_PCT && seen->busiest_pct < SATURATED_PCT &&
	       FOUND(advice, "partition %d, the busiest, has no work %.0f%% of the time", seen->busiest,
		     100 - seen->busiest_pct);
}

static bool is_nearly_idle(const struct evidence *seen, struct advice *advice)
{
	return seen->busy_pct < WORKING_PCT && FOUND(advice, "graphics engine %.0f%% busy", seen->busy_pct);
}

static bool is_starved(const struct evidence *seen, struct advice *advice)
{
	if (seen->several_xccs)
		advice->next_step = FEED_IT;
	return seen->busy_pct < SATURATED_PCT && FOUND(advice, "no work %.0f%% of the time%s", 100 - seen->busy_pct,
						       seen->sampled ? "" : " (from the firmware)");
}

/* Busy bits show where the time went, not which block the others waited for: hence "mostly". */
static bool is_in_one_class(const struct evidence *seen, struct advice *advice)
{
	static const struct {
		enum metric_id id;
		const char *name, *verdict, *next_step;
	} classes[] = {
		{ METRIC_BREAKDOWN_TEXTURE, "gpu_bound_texture", "GPU-bound, mostly textures and memory",
		  "Try a lower resolution or less texture filtering." },
		{ METRIC_BREAKDOWN_SHADER, "gpu_bound_shader", "GPU-bound, mostly shader arithmetic",
		  "Try simpler shaders; `wavetop profile` finds the hot ones." },
		{ METRIC_BREAKDOWN_GEOMETRY, "gpu_bound_geometry", "GPU-bound, mostly geometry",
		  "Try less tessellation or a shorter draw distance." },
		{ METRIC_BREAKDOWN_BACKEND, "gpu_bound_backend", "GPU-bound, mostly depth and colour",
		  "Try less MSAA, overdraw or shadow resolution." },
		{ METRIC_BREAKDOWN_COMMAND, "gpu_bound_command", "Active, but mostly waiting on commands",
		  "Look for barriers, cache flushes and many small jobs." },
	};

	for (size_t i = 0; seen->sampled && i < ARRAY_SIZE(classes); i++) {
		double pct = row_get(seen->row, classes[i].id);

		if (!(pct > seen->busy_pct / 2))
			continue;
		advice->id = classes[i].name;
		advice->next_step = classes[i].next_step;
		text_copy(advice->verdict, sizeof(advice->verdict), classes[i].verdict);
		return FOUND(advice, "%.0f%% busy, %s %.0f%%", seen->busy_pct, metrics[classes[i].id].label, pct);
	}
	return false;
}

static bool is_busy(const struct evidence *seen, struct advice *advice)
{
	if (seen->several_xccs)
		advice->next_step = "`wavetop profile` finds the hot instructions.";
	return FOUND(advice, "%.0f%% busy%s", seen->busy_pct, seen->sampled ? ", mixed work" : " (from the firmware)");
}

/* The first matching rule wins. */
static const struct rule {
	bool (*holds)(const struct evidence *seen, struct advice *advice);
	struct advice advice;
} rules[] = {
	{ is_only_playing_video, { "video", ADVICE_NOTE, "Only video work", "", "See the process list." } },
	{ card_is_inactive, { 0 } },
	{ is_evicting,
	  { "vram_evictions", ADVICE_WARNING, "Out of VRAM", "",
	    "Lower the texture quality, or close other programs." } },
	{ is_unknown,
	  { "unknown", ADVICE_NOTE, "Cannot tell", "", "Raise --rate or -i; `wavetop info` shows what is missing." } },
	{ is_hot,
	  { "thermal_limit", ADVICE_WARNING, "At the thermal limit", "",
	    "Improve the cooling, or lower the power cap." } },
	{ is_at_power_cap,
	  { "power_limit", ADVICE_WARNING, "At the power limit", "",
	    "A higher cap or an undervolt may raise the clock." } },
	{ has_narrow_link,
	  { "narrow_link", ADVICE_WARNING, "Copying over a narrow PCIe link", "",
	    "Check the slot, riser and firmware settings." } },
	{ is_copying, { "copy_bound", ADVICE_NOTE, "Loading", "", "Upload less, or overlap it with drawing." } },
	{ finishes_no_job,
	  { "no_job_ends", ADVICE_NOTE, "No job is finishing", "", "A long job, ROCm or a hang: check the waves." } },
	{ runs_nothing,
	  { "active_without_work", ADVICE_NOTE, "Active, but no shader runs", "",
	    "An idle ROCm queue does this, and so does a wait on a fence." } },
	{ is_playing_video, { "video", ADVICE_NOTE, "Mostly video work", "", "See the process list." } },
	{ hides_partitions,
	  { "partitions_unknown", ADVICE_NOTE, "A partition is busy", "", "`wavetop info` says why." } },
	{ has_full_partition,
	  { "partition_bound", ADVICE_NOTE, "GPU-bound in a partition", "",
	    "Other partitions have room for more work." } },
	{ has_starved_partitions, { "starved", ADVICE_NOTE, "Not GPU-bound", "", FEED_IT } },
	{ is_nearly_idle, { "idle", ADVICE_NOTE, "Nearly idle", "", "See the process list for other engines." } },
	{ is_starved, { "starved", ADVICE_NOTE, "Not GPU-bound", "", "Look at vsync, a frame cap or the CPU." } },
	{ is_in_one_class, { 0 } },
	{ is_busy, { "gpu_bound", ADVICE_NOTE, "GPU-bound", "", "Try a lower resolution, and compare the runs." } },
};

static void see_partitions(struct evidence *seen, const struct card *card)
{
	seen->partitions = partition_count(seen->row);
	if (!seen->partitions) {
		const char *mode = partition_mode(seen->row, card);

		seen->partitions = mode && strcmp(mode, "SPX") ? PARTITIONS_MAX : 0;
	}
	seen->busiest = -1;
	seen->busiest_pct = NAN;
	for (unsigned i = 0; i < seen->partitions; i++) {
		double pct = row_get(seen->row, partition_busy_id(i));

		if (!isnan(pct) && !(pct <= seen->busiest_pct)) {
			seen->busiest = (int)i;
			seen->busiest_pct = pct;
		}
	}
}

struct advice advice_for(const struct row *row, const struct card *card)
{
	struct evidence seen = { .row = row, .apu = card && card->apu, .busy_pct = row_get(row, METRIC_GPU_BUSY) };
	struct advice advice;

	seen.several_xccs = !card_samples(card, &metrics[METRIC_GPU_BUSY]);
	seen.sampled = !isnan(seen.busy_pct) && !seen.several_xccs && (row->samples < 0 || row->samples >= SAMPLES_MIN);
	if (!seen.sampled && (!seen.several_xccs || isnan(seen.busy_pct)))
		seen.busy_pct = row_get(row, METRIC_DRIVER_BUSY);
	see_partitions(&seen, card);
	for (const struct rule *rule = rules;; rule++) {
		advice = rule->advice;
		if (rule->holds(&seen, &advice))
			return advice;
	}
}
