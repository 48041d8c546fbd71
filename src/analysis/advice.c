#include "analysis/advice.h"

#include <string.h>

#include "analysis/work.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/heat.h"
#include "metric/partitions.h"

#define SATURATED_PCT 90.0
#define NEARLY_SATURATED_PCT 80.0
#define RELAXED_PCT 70.0
#define LIGHT_PCT 20.0
#define MEMORY_BOUND_PCT 70.0
#define UNBROKEN_PCT 99.5
#define WORKING_PCT 5.0
#define NEAR_POWER_CAP_PCT 95.0
#define THROTTLED_READINGS_PCT 50.0
#define EVICTIONS_PER_S 10.0
#define NEARLY_FULL 0.9
#define COPYING_PCT 20.0
#define RATE_TOLERANCE 0.007
#define FEED_IT "Look at the CPU, or at the input."
#define LIFT_IT "For more frames, lift the frame cap or turn vsync off."

/* How far a verdict that is shown may be from true, and for how long another must be true to replace it. */
#define MARGIN_BELOW_PCT 8.0
#define MARGIN_ABOVE_PCT 4.0
#define CLASS_MARGIN 0.1
#define ROOM_TOLERANCE 0.15
#define RIVAL_WINS_NS (5 * SECOND)
#define GLIMPSE_NS (500 * MILLISECOND)

struct evidence {
	const struct row *row;
	bool apu;
	double busy_pct;
	bool sampled; /* Else the figure is the firmware's. */
	struct work work;
	const struct advice *held; /* If not NULL, the question is whether this is still nearly true. */
	unsigned partitions; /* The maximum, if the card is partitioned and the count is unknown. */
	bool is_terse; /* The evidence is not wanted. */
	int busiest; /* Of the partitions; -1 if their loads are unknown. */
	double busiest_pct;
};

#define FOUND(seen, advice, ...) \
	((seen)->is_terse || text_format((advice)->evidence, sizeof((advice)->evidence), __VA_ARGS__))

/* Both are false for an unknown figure. */
static bool reaches(const struct evidence *seen, double pct, double threshold)
{
	return pct >= threshold - (seen->held ? fmin(MARGIN_BELOW_PCT, threshold / 4) : 0);
}

static bool is_below(const struct evidence *seen, double pct, double threshold)
{
	return pct < threshold + (seen->held ? MARGIN_ABOVE_PCT : 0);
}

static bool card_is_inactive(const struct evidence *seen, struct advice *advice)
{
	static const struct {
		const char *id;
		enum advice_level level;
		const char *verdict, *evidence, *next_step;
	} by_state[STATE_COUNT] = {
		[STATE_IDLE] = { "idle", ADVICE_NOTE, "Idle", "polling is paused so that the GPU can power down",
				 "It resumes when work arrives." },
		[STATE_ASLEEP] = { "asleep", ADVICE_NOTE, "Asleep", "the card is suspended, so it is not polled",
				   "It is read again when something wakes it." },
		[STATE_RESET] = { "reset", ADVICE_WARNING, "The GPU is being reset", "the driver is not responding",
				  "See dmesg; `wavetop log --on-hang DIR` saves the evidence next time." },
		[STATE_LOST] = { "lost", ADVICE_WARNING, "The card is gone", "it no longer responds",
				 "See dmesg, and check its cable or slot." },
	};
	enum row_state state = seen->row->state;

	if (state == STATE_ACTIVE)
		return false;
	advice->id = by_state[state].id;
	advice->level = by_state[state].level;
	advice->next_step = by_state[state].next_step;
	text_copy(advice->verdict, sizeof(advice->verdict), by_state[state].verdict);
	return FOUND(seen, advice, "%s", by_state[state].evidence);
}

static bool is_evicting(const struct evidence *seen, struct advice *advice)
{
	double evictions = row_get(seen->row, METRIC_EVICTIONS);
	double full = row_get(seen->row, METRIC_VRAM_USED) / row_get(seen->row, METRIC_VRAM_TOTAL);

	/* An APU's carve-out is always full, and what leaves it stays in the same memory. */
	return !seen->apu && reaches(seen, evictions, EVICTIONS_PER_S) && full >= NEARLY_FULL &&
	       FOUND(seen, advice, "%.0f evictions a second, VRAM %.0f%% full", evictions, 100 * full);
}

static bool is_unknown(const struct evidence *seen, struct advice *advice)
{
	return isnan(seen->busy_pct) && FOUND(seen, advice, "too few samples, and no load reported by the firmware");
}

static bool has_saturated_part(const struct evidence *seen)
{
	return reaches(seen, partition_highest_pct(seen->row, seen->busy_pct), SATURATED_PCT);
}

static bool is_hot(const struct evidence *seen, struct advice *advice)
{
	const struct heat_sensor *sensor = heat_sensor_at_limit(seen->row);

	/* Some firmware sets the flag at light load, so only a clear flag is conclusive. */
	if (!has_saturated_part(seen) || row_get(seen->row, METRIC_THROTTLE_THERMAL) < THROTTLED_READINGS_PCT)
		return false;
	return sensor && FOUND(seen, advice, "%.0f%% busy, %s at %.0f of %.0f °C", seen->busy_pct, sensor->name,
			       row_get(seen->row, sensor->reading), row_get(seen->row, sensor->limit));
}

static bool is_at_power_cap(const struct evidence *seen, struct advice *advice)
{
	double power = row_get(seen->row, METRIC_POWER_GPU), cap = row_get(seen->row, METRIC_POWER_CAP);

	return has_saturated_part(seen) && cap > 0 && reaches(seen, 100 * power / cap, NEAR_POWER_CAP_PCT) &&
	       FOUND(seen, advice, "%.0f%% busy at %.0f of %.0f W", seen->busy_pct, power, cap);
}

static bool is_copying(const struct evidence *seen, struct advice *advice)
{
	double copy = row_get(seen->row, METRIC_BREAKDOWN_COPY);

	return reaches(seen, copy, COPYING_PCT) &&
	       FOUND(seen, advice, "the GPU waits on data transfers %.0f%% of the time", copy);
}

static bool has_narrow_link(const struct evidence *seen, struct advice *advice)
{
	double lanes = row_get(seen->row, METRIC_PCIE_LANES), most = row_get(seen->row, METRIC_PCIE_MAX_LANES);
	double dma = row_get(seen->row, METRIC_DMA_BUSY);

	/* An idle card narrows its link on purpose, and a narrow link costs little while nothing is copied. */
	return !seen->apu && lanes > 0 && lanes <= most / 2 && reaches(seen, dma, COPYING_PCT) &&
	       FOUND(seen, advice, "x%.0f of x%.0f lanes, copy engines %.0f%% busy", lanes, most, dma);
}

/* The video engine keeps running while polling is paused. */
static bool is_only_playing_video(const struct evidence *seen, struct advice *advice)
{
	double video = seen->row->state == STATE_IDLE ? seen->work.video_pct : NAN;

	return video >= WORKING_PCT && FOUND(seen, advice, "video engine %.0f%% busy, graphics idle", video);
}

static bool is_playing_video(const struct evidence *seen, struct advice *advice)
{
	double video = seen->work.video_pct;

	return reaches(seen, video, WORKING_PCT) && is_below(seen, seen->busy_pct, video) &&
	       FOUND(seen, advice, "video engine %.0f%% busy, graphics %.0f%%", video, seen->busy_pct);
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
	return jobs == 0 && FOUND(seen, advice, "%.0f%% busy, and no fence has signalled", seen->busy_pct);
}

/* A compute queue that is mapped holds GUI_ACTIVE set on some chips, with or without work. */
static bool runs_nothing(const struct evidence *seen, struct advice *advice)
{
	return seen->sampled && row_get(seen->row, METRIC_BREAKDOWN_COMMAND) >= UNBROKEN_PCT &&
	       FOUND(seen, advice, "%.0f%% busy, with every block of the pipeline idle", seen->busy_pct);
}

/* The card's figure is for all partitions together: one of eight at full load may be 12% of it. */
static bool hides_partitions(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && seen->busiest < 0 && seen->busy_pct < SATURATED_PCT &&
	       seen->busy_pct * seen->partitions >= WORKING_PCT &&
	       FOUND(seen, advice, "the card is %.0f%% busy, with no per-partition load", seen->busy_pct);
}

static bool has_full_partition(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && reaches(seen, seen->busiest_pct, SATURATED_PCT) &&
	       seen->busy_pct < SATURATED_PCT &&
	       FOUND(seen, advice, "partition %d is %.0f%% busy, the card %.0f%%", seen->busiest, seen->busiest_pct,
		     seen->busy_pct);
}

static bool has_starved_partitions(const struct evidence *seen, struct advice *advice)
{
	return seen->partitions > 1 && reaches(seen, seen->busiest_pct, WORKING_PCT) &&
	       is_below(seen, seen->busiest_pct, SATURATED_PCT) &&
	       FOUND(seen, advice, "partition %d, the busiest, has no work %.0f%% of the time", seen->busiest,
		     100 - seen->busiest_pct);
}

static bool is_nearly_idle(const struct evidence *seen, struct advice *advice)
{
	return is_below(seen, seen->busy_pct, WORKING_PCT) &&
	       FOUND(seen, advice, "graphics engine %.0f%% busy", seen->busy_pct);
}

static bool has_time_to_spare(const struct evidence *seen)
{
	return reaches(seen, seen->busy_pct, WORKING_PCT) && is_below(seen, seen->busy_pct, SATURATED_PCT);
}

/* The refresh rate or common frame cap that the work repeats at; NAN if there is none. */
static double usual_rate_hz(const struct evidence *seen)
{
	static const double rates_hz[] = {
		24, 25, 30, 40, 45, 48, 50, 60, 72, 75, 90, 100, 120, 144, 165, 180, 240, 360
	};
	double rate_hz = row_get(seen->row, METRIC_CADENCE_RATE);

	for (size_t i = 0; rate_hz > 0 && i < ARRAY_SIZE(rates_hz); i++)
		if (fabs(rate_hz / rates_hz[i] - 1) <= (seen->held ? 2 : 1) * RATE_TOLERANCE)
			return rates_hz[i];
	return NAN;
}

static bool is_a_game_with_time_to_spare(const struct evidence *seen)
{
	return has_time_to_spare(seen) && reaches(seen, seen->busy_pct, LIGHT_PCT) && !seen->work.compute &&
	       !seen->work.uses_video;
}

static bool has_busy_thread(const struct evidence *seen, struct advice *advice)
{
	const struct process *process = seen->work.process;
	double pct = seen->work.thread_pct;

	if (!has_time_to_spare(seen) || !reaches(seen, pct, SATURATED_PCT))
		return false;
	if (!process || !*process->top_thread)
		return FOUND(seen, advice, "a thread of %s is at %.0f%%", process ? process->name : "a GPU process",
			     pct);
	if (!strcmp(process->top_thread, MAIN_THREAD))
		return FOUND(seen, advice, "%s's main thread is at %.0f%%", process->name, pct);
	return FOUND(seen, advice, "%s's thread %s is at %.0f%%", process->name, process->top_thread, pct);
}

static bool is_cpu_bound(const struct evidence *seen, struct advice *advice)
{
	/* Without the processes, the thread may be a bystander's. */
	text_copy(advice->verdict, sizeof(advice->verdict), seen->work.process ? "CPU-bound" : "Probably CPU-bound");
	return has_busy_thread(seen, advice);
}

/* Some frame limiters wait by spinning. */
static bool is_capped_or_cpu_bound(const struct evidence *seen, struct advice *advice)
{
	double rate_hz = usual_rate_hz(seen);

	if (!is_a_game_with_time_to_spare(seen) || isnan(rate_hz))
		return false;
	text_format(advice->verdict, sizeof(advice->verdict), "Capped at %.0f Hz, or CPU-bound", rate_hz);
	return has_busy_thread(seen, advice);
}

/* A compute runtime may spin while it waits, for another card too. */
static bool feeds_compute_slowly(const struct evidence *seen, struct advice *advice)
{
	return seen->work.compute && has_busy_thread(seen, advice);
}

static bool has_busy_machine(const struct evidence *seen, struct advice *advice)
{
	double pct = row_get(seen->row, METRIC_CPU_BUSY);

	/* A program that hardly runs is not held back by the others. */
	return has_time_to_spare(seen) && reaches(seen, pct, SATURATED_PCT) &&
	       reaches(seen, seen->work.thread_pct, LIGHT_PCT) &&
	       FOUND(seen, advice, "the whole CPU is %.0f%% busy", pct);
}

/* The rate at which the GPU or the busiest thread would have no time left, as a round number. */
static double room_hz(const struct evidence *seen, double rate_hz, double busy_ms)
{
	double room = fmin(1000 / busy_ms, rate_hz * 100 / seen->work.thread_pct), step = room < 100 ? 5 : 10;

	if (seen->held && fabs(room / seen->held->room_hz - 1) < ROOM_TOLERANCE)
		return seen->held->room_hz;
	return step * round(room / step);
}

static bool word_cap(const struct evidence *seen, struct advice *advice, const char *opening, double rate_hz)
{
	double busy_ms = row_get(seen->row, METRIC_CADENCE_BUSY);

	if (!is_a_game_with_time_to_spare(seen) || !(rate_hz > 0 && busy_ms > 0))
		return false;
	advice->room_hz = room_hz(seen, rate_hz, busy_ms);
	text_format(advice->verdict, sizeof(advice->verdict), "%s at %.0f Hz, with ", opening, rate_hz);
	if (advice->room_hz < (1 + ROOM_TOLERANCE) * rate_hz)
		text_append(advice->verdict, sizeof(advice->verdict), "little room");
	else
		text_append(advice->verdict, sizeof(advice->verdict), "room for about %.0f", advice->room_hz);
	return FOUND(seen, advice, "busy %.1f of every %.1f ms", busy_ms, 1000 / rate_hz);
}

static bool is_capped(const struct evidence *seen, struct advice *advice)
{
	return !(seen->work.thread_pct >= SATURATED_PCT) && word_cap(seen, advice, "Capped", usual_rate_hz(seen));
}

/* A steady rhythm at any other rate, with neither the GPU nor a thread near its limit. */
static bool is_probably_capped(const struct evidence *seen, struct advice *advice)
{
	return is_below(seen, seen->busy_pct, RELAXED_PCT) && is_below(seen, seen->work.thread_pct, RELAXED_PCT) &&
	       word_cap(seen, advice, "Probably capped", row_get(seen->row, METRIC_CADENCE_RATE));
}

static const char *source_note(const struct evidence *seen)
{
	return seen->sampled ? "" : " (from the firmware)";
}

/* A desktop, or the drawing that goes with a video. */
static bool is_lightly_loaded(const struct evidence *seen, struct advice *advice)
{
	return !seen->work.compute && has_time_to_spare(seen) && is_below(seen, seen->busy_pct, LIGHT_PCT) &&
	       FOUND(seen, advice, "%.0f%% busy%s", seen->busy_pct, source_note(seen));
}

static bool is_nearly_saturated(const struct evidence *seen, struct advice *advice)
{
	return has_time_to_spare(seen) && reaches(seen, seen->busy_pct, NEARLY_SATURATED_PCT) &&
	       FOUND(seen, advice, "%.0f%% busy%s", seen->busy_pct, source_note(seen));
}

static bool is_starved(const struct evidence *seen, struct advice *advice)
{
	if (seen->work.uses_video)
		advice->next_step = "The video engine works too: see the process list.";
	else if (seen->work.thread_pct < SATURATED_PCT)
		advice->next_step = "No thread is at its limit: look for a frame cap, or waits on I/O.";
	return has_time_to_spare(seen) && is_below(seen, seen->busy_pct, NEARLY_SATURATED_PCT) &&
	       FOUND(seen, advice, "no work %.0f%% of the time%s", 100 - seen->busy_pct, source_note(seen));
}

static bool is_saturated(const struct evidence *seen)
{
	return reaches(seen, seen->busy_pct, SATURATED_PCT);
}

static bool is_memory_bound(const struct evidence *seen, struct advice *advice)
{
	double memory = row_get(seen->row, METRIC_MEM_BUSY);

	return seen->work.compute && is_saturated(seen) && reaches(seen, memory, MEMORY_BOUND_PCT) &&
	       FOUND(seen, advice, "%.0f%% busy, memory controller %.0f%%", seen->busy_pct, memory);
}

static const struct time_class {
	enum metric_id metric;
	const char *id, *verdict, *next_step;
} classes[] = {
	{ METRIC_BREAKDOWN_TEXTURE, "gpu_bound_texture", "GPU-bound, mostly textures and memory",
	  "Try a lower resolution or less texture filtering." },
	{ METRIC_BREAKDOWN_SHADER, "gpu_bound_shader", "GPU-bound, mostly shaders",
	  "Try a lower shader quality; `wavetop profile` finds the hot ones." },
	{ METRIC_BREAKDOWN_GEOMETRY, "gpu_bound_geometry", "GPU-bound, mostly geometry",
	  "Try less tessellation or a shorter draw distance." },
	{ METRIC_BREAKDOWN_BACKEND, "gpu_bound_backend", "GPU-bound, mostly depth and colour",
	  "Try less MSAA, overdraw or shadow resolution." },
	{ METRIC_BREAKDOWN_COMMAND, "gpu_bound_command", "Active, but mostly waiting on commands",
	  "Look for barriers, cache flushes and many small jobs." },
};

/* The class with most of the busy time; NULL if there is none. */
static const struct time_class *main_class(const struct evidence *seen)
{
	for (const struct time_class *class = classes; seen->sampled && class < classes + ARRAY_SIZE(classes);
	     class ++) {
		double margin = !seen->held ? 0 : strcmp(seen->held->id, class->id) ? CLASS_MARGIN : -CLASS_MARGIN;

		if (row_get(seen->row, class->metric) > seen->busy_pct * (0.5 + margin))
			return class;
	}
	return NULL;
}

/* Busy bits cannot tell a shader that calculates from one that waits for memory. */
static bool is_computing(const struct evidence *seen, struct advice *advice)
{
	const struct time_class *class = main_class(seen);
	double memory = row_get(seen->row, METRIC_MEM_BUSY);

	if (!seen->work.compute || !is_saturated(seen) || (class && class->metric == METRIC_BREAKDOWN_COMMAND))
		return false;
	advice->id = class ? class->id : advice->id;
	if (seen->busy_pct >= UNBROKEN_PCT && memory < 1) {
		text_copy(advice->verdict, sizeof(advice->verdict), "A long job or a hang");
		advice->next_step = "Nothing reaches memory. As root, the waves show which it is.";
	}
	if (isnan(memory))
		return FOUND(seen, advice, "%.0f%% busy%s", seen->busy_pct, source_note(seen));
	return FOUND(seen, advice, "%.0f%% busy, memory controller %.0f%%", seen->busy_pct, memory);
}

/* Busy bits show where the time went, not which block the others waited for: hence "mostly". */
static bool is_in_one_class(const struct evidence *seen, struct advice *advice)
{
	const struct time_class *class = main_class(seen);

	if (!class || !is_saturated(seen))
		return false;
	advice->id = class->id;
	advice->next_step = class->next_step;
	text_copy(advice->verdict, sizeof(advice->verdict), class->verdict);
	return FOUND(seen, advice, "%.0f%% busy, %s %.0f%%", seen->busy_pct, metrics[class->metric].label,
		     row_get(seen->row, class->metric));
}

static bool is_busy(const struct evidence *seen, struct advice *advice)
{
	return is_saturated(seen) && !main_class(seen) &&
	       FOUND(seen, advice, "%.0f%% busy%s", seen->busy_pct, seen->sampled ? ", mixed work" : source_note(seen));
}

enum rule_flag {
	WARNS = 1 << 0,
	STEADY = 1 << 1, /* It can be held, so its test must be complete without the rules before it. */
};

/* The first matching rule wins. */
/* clang-format off */
static const struct advice_rule {
	bool (*holds)(const struct evidence *seen, struct advice *advice);
	unsigned flags;
	const char *id, *cause, *verdict;
	const char *next_step, *compute_step; /* The second is NULL if the first suits compute too. */
} rules[] = {
	{ is_only_playing_video, 0, "video", NULL, "Only video work", "See the process list.", NULL },
	{ card_is_inactive, 0, NULL, NULL, "", NULL, NULL },
	{ is_evicting, WARNS | STEADY, "vram_evictions", NULL, "Out of VRAM",
	  "Lower the texture quality, or close other programs.", "Use a smaller batch or model, or close other programs." },
	{ is_unknown, 0, "unknown", NULL, "Cannot tell", "Raise --rate or -i; `wavetop info` shows what is missing.", NULL },
	{ is_hot, WARNS | STEADY, "thermal_limit", NULL, "At the thermal limit",
	  "Improve the cooling, or lower the power cap.", NULL },
	{ is_at_power_cap, WARNS | STEADY, "power_limit", NULL, "At the power limit",
	  "A higher cap or an undervolt may raise the clock.", NULL },
	{ has_narrow_link, WARNS | STEADY, "narrow_link", NULL, "Copying over a narrow PCIe link",
	  "Check the slot, riser and firmware settings.", NULL },
	{ is_copying, STEADY, "copy_bound", NULL, "Loading", "Copy less, or overlap the copies with other work.", NULL },
	{ finishes_no_job, 0, "no_job_ends", NULL, "No job is finishing", "A long job, ROCm or a hang: check the waves.", NULL },
	{ runs_nothing, 0, "active_without_work", NULL, "Active, but no shader runs",
	  "An idle ROCm queue does this, and so does a wait on a fence.", NULL },
	{ is_playing_video, STEADY, "video", NULL, "Mostly video work", "See the process list.", NULL },
	{ hides_partitions, 0, "partitions_unknown", NULL, "A partition is busy", "`wavetop info` says why.", NULL },
	{ has_full_partition, STEADY, "partition_bound", NULL, "GPU-bound in a partition",
	  "Other partitions have room for more work.", NULL },
	{ has_starved_partitions, STEADY, "starved", NULL, "Not GPU-bound", FEED_IT, NULL },
	{ is_nearly_idle, STEADY, "idle", NULL, "Nearly idle", "See the process list for other engines.", NULL },
	{ is_capped_or_cpu_bound, STEADY, "starved", NULL, "",
	  "A frame limiter can spin: lift the cap, and see if the rate rises.", NULL },
	{ feeds_compute_slowly, STEADY, "starved", "cpu", "Probably CPU-bound",
	  "Profile that thread: it may also be spinning while it waits.", NULL },
	{ is_cpu_bound, STEADY, "starved", "cpu", "",
	  "Lighten that thread's work; a lower resolution will not help.", NULL },
	{ is_capped, STEADY, "starved", "cap", "", LIFT_IT, NULL },
	{ has_busy_machine, STEADY, "starved", "cpu", "Probably CPU-bound", "Close other programs, or give it more cores.", NULL },
	{ is_probably_capped, STEADY, "starved", "cap", "", LIFT_IT, NULL },
	{ is_lightly_loaded, STEADY, "starved", NULL, "Light load", "The GPU has plenty of room.", NULL },
	{ is_nearly_saturated, STEADY, "starved", NULL, "Nearly GPU-bound", "The GPU has little room left.", NULL },
	{ is_starved, STEADY, "starved", NULL, "Not GPU-bound", "Look at vsync, a frame cap or the CPU.", FEED_IT },
	{ is_memory_bound, STEADY, "gpu_bound", "memory", "Memory-bound",
	  "Move fewer bytes: smaller types, fused kernels, more reuse.", NULL },
	{ is_computing, STEADY, "gpu_bound", NULL, "GPU-bound, compute",
	  "`wavetop profile` shows whether the waves calculate or wait.", NULL },
	{ is_in_one_class, STEADY, NULL, NULL, "", NULL, NULL },
	{ is_busy, STEADY, "gpu_bound", NULL, "GPU-bound", "Try a lower resolution, and compare the runs.", NULL },
};
/* clang-format on */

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

static struct evidence evidence_of(const struct row *row, const struct card *card)
{
	struct evidence seen = { .row = row, .apu = card && card->apu, .busy_pct = row_get(row, METRIC_GPU_BUSY) };
	bool several_xccs = !card_samples(card, &metrics[METRIC_GPU_BUSY]);

	seen.sampled =
		!isnan(seen.busy_pct) && !several_xccs && (row->samples < 0 || row->samples >= ADVICE_SAMPLES_MIN);
	if (!seen.sampled && (!several_xccs || isnan(seen.busy_pct)))
		seen.busy_pct = row_get(row, METRIC_DRIVER_BUSY);
	seen.work = work_of(row, card, seen.busy_pct);
	see_partitions(&seen, card);
	return seen;
}

static bool apply(const struct advice_rule *rule, const struct evidence *seen, struct advice *advice)
{
	/* Field by field, since a report tries most rules on every row, and clearing the texts would dominate. */
	advice->id = rule->id;
	advice->level = rule->flags & WARNS ? ADVICE_WARNING : ADVICE_NOTE;
	advice->next_step = rule->next_step;
	advice->cause = rule->cause;
	advice->room_hz = 0;
	*advice->verdict = *advice->evidence = '\0';
	if (!rule->holds(seen, advice))
		return false;
	advice->rule = rule;
	if (!*advice->verdict)
		text_copy(advice->verdict, sizeof(advice->verdict), rule->verdict);
	if (seen->work.compute && rule->compute_step)
		advice->next_step = rule->compute_step;
	return true;
}

/* The rules cover every load between them. */
static struct advice first_that_holds(const struct evidence *seen)
{
	struct advice advice = { 0 };

	for (const struct advice_rule *rule = rules; !apply(rule, seen, &advice); rule++)
		continue;
	return advice;
}

struct advice advice_for(const struct row *row, const struct card *card)
{
	struct evidence seen = evidence_of(row, card);

	return first_that_holds(&seen);
}

struct advice advice_without_evidence(const struct row *row, const struct card *card)
{
	struct evidence seen = evidence_of(row, card);

	seen.is_terse = true;
	return first_that_holds(&seen);
}

bool advice_is_same(const struct advice *a, const struct advice *b)
{
	if (!a->id || !b->id || strcmp(a->id, b->id))
		return false;
	/* An idle card is idle whether or not it is polled, and so is one that only plays video. */
	return a->rule == b->rule || !(a->rule->flags & b->rule->flags & STEADY);
}

/* A change of state, a warning, and a cause for what had none. */
static bool is_news(const struct advice *fresh, const struct advice *shown)
{
	return !(fresh->rule->flags & STEADY) || (fresh->level == ADVICE_WARNING && fresh->rule < shown->rule) ||
	       (fresh->cause && !shown->cause && !strcmp(fresh->id, shown->id));
}

void advice_follow(struct steady_advice *steady, const struct row *row, const struct card *card)
{
	struct evidence seen = evidence_of(row, card);
	struct advice fresh = first_that_holds(&seen), shown = steady->shown, held = { 0 };
	bool may_hold = steady->may_hold;

	if (!advice_is_same(&fresh, &steady->rival))
		steady->rival_ns = row->mono_ns;
	steady->rival = steady->shown = fresh;
	steady->may_hold = row->interval_ns >= GLIMPSE_NS;
	if (!may_hold || !(shown.rule->flags & STEADY) || is_news(&fresh, &shown))
		return;
	if (!advice_is_same(&fresh, &shown) && row->mono_ns - steady->rival_ns >= RIVAL_WINS_NS)
		return;
	seen.held = &shown;
	if (apply(shown.rule, &seen, &held) && advice_is_same(&held, &shown))
		steady->shown = held;
}
