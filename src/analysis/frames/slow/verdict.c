#include "analysis/frames/slow/verdict.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define SAMPLES_MIN 8
/* A frame this much longer than a typical one is judged by its extra time, and a shorter one as a whole. */
#define STALL_RATIO 1.25
#define WHOLE_FRAME_BUSY_PCT 80
#define CLOCK_DROP_RATIO 0.8
#define EVICTION_RATIO 3
#define EVICTED_MIB_MIN 64
#define HUD_JUMP_RATIO 3
#define VRAM_FULL_RATIO 0.9
/* 100 MiB/s, far below any link's speed: less traffic than this cannot explain the delay. */
#define SLOWEST_MOVE_MIB_PER_MS 0.1
/* The longest delay between work starting and paused polling resuming. */
#define RESUME_DELAY_NS 1.5e9
/* Bounds this close leave no doubt of how busy the GPU was. */
#define TIGHT_BOUNDS_PCT 15
#define UNBROKEN_SLACK_PCT 5

const struct verdict_name verdict_names[VERDICT_COUNT] = {
	[VERDICT_UNKNOWN] = { "unknown", "cannot tell" },
	[VERDICT_GPU_BUSY] = { "gpu_busy", "GPU busy" },
	[VERDICT_GPU_IDLE] = { "gpu_idle", "GPU idle" },
	[VERDICT_CLOCKS_DROPPED] = { "clocks_dropped", "clocks dropped" },
	[VERDICT_EVICTED] = { "evicted", "memory evicted" },
};

const struct verdict_name slow_cause_names[SLOW_CAUSE_COUNT] = {
	[SLOW_CPU_THREAD] = { "cpu_thread", "GPU idle, CPU busy" },
	[SLOW_CPU_FULL] = { "cpu_full", "GPU idle, all cores busy" },
	[SLOW_BLOCKED] = { "blocked", "GPU idle, program blocked" },
	[SLOW_OTHER_PROCESS] = { "other_process", "GPU busy for others" },
	[SLOW_MIXED] = { "mixed", "GPU partly busy" },
	[SLOW_FEW_SAMPLES] = { "few_samples", NULL },
	[SLOW_LONG_ROWS] = { "long_rows", NULL },
	[SLOW_MISALIGNED] = { "alignment", NULL },
};

const char *slow_frame_words(const struct slow_frame *slow)
{
	return slow_cause_names[slow->cause].words ?: verdict_names[slow->verdict].words;
}

static const struct {
	enum metric_id id;
	const char *name;
} clocks[CLOCK_COUNT] = {
	[CLOCK_CORE] = { METRIC_CLOCK_GFX, "core" }, [CLOCK_MEMORY] = { METRIC_CLOCK_MEM, "memory" }
};

/* A frame that waits for a copy engine waits for the GPU, though GUI_ACTIVE is clear. */
static double working_pct(const struct row *row)
{
	double pct = row_get(row, METRIC_GPU_BUSY), copy_pct = row_get(row, METRIC_BREAKDOWN_COPY);

	return copy_pct > 0 && pct < 100 ? fmin(pct + copy_pct, 100) : pct;
}

static void end_rest(struct slow_frame *slow)
{
	slow->idle_ns += fmax(slow->resting_ns - RESUME_DELAY_NS, 0);
	slow->samples += slow->resting_ns > RESUME_DELAY_NS ? SAMPLES_MIN : 0;
	slow->resting_ns = 0;
}

static void see_activity(struct slow_frame *slow, const struct row *row)
{
	double length_ns = (double)row->interval_ns, busy_ns = working_pct(row) / 100 * length_ns;
	double inside_ns = (double)(MIN(slow->end_ns - slow->error_ns, row->mono_ns) -
				    MAX(slow->start_ns + slow->error_ns, row->mono_ns - row->interval_ns));

	if (inside_ns <= 0)
		return;
	if (isnan(busy_ns) && row_state_is_rest(row->state))
		slow->resting_ns += inside_ns;
	else
		end_rest(slow);
	if (!(busy_ns >= 0 && busy_ns <= length_ns) || row->samples == 0)
		return;
	/* Count only the time that must be in the frame, because it cannot fit in the rest of the row. */
	slow->busy_ns += fmax(busy_ns - (length_ns - inside_ns), 0);
	slow->idle_ns += fmax(inside_ns - busy_ns, 0);
	slow->samples += row->samples > 0 ? (double)row->samples * inside_ns / length_ns : SAMPLES_MIN;
}

static void extend_unbroken(struct unbroken *stretch, const struct row *row, bool goes_on)
{
	if (goes_on) {
		stretch->open_ns += (double)row->interval_ns;
		stretch->open_samples += row->samples < 0 ? SAMPLES_MIN : (double)row->samples;
		return;
	}
	if (stretch->was_broken && stretch->open_ns > stretch->longest_ns) {
		stretch->longest_ns = stretch->open_ns;
		stretch->longest_samples = stretch->open_samples;
	}
	stretch->was_broken = !isnan(working_pct(row));
	stretch->open_ns = stretch->open_samples = 0;
}

static void see_stretches(struct slow_frame *slow, const struct row *row)
{
	int64_t margin_ns = slow->error_ns + (slow->end_ns - slow->start_ns) / 2;

	if (row->mono_ns < slow->start_ns - margin_ns || row->mono_ns - row->interval_ns > slow->end_ns + margin_ns)
		return;
	extend_unbroken(&slow->idle, row, working_pct(row) <= UNBROKEN_SLACK_PCT);
	extend_unbroken(&slow->busy, row, working_pct(row) >= 100 - UNBROKEN_SLACK_PCT);
}

static bool has_memory_reading(const struct row *row)
{
	return !isnan(row_get(row, METRIC_EVICTIONS)) || !isnan(row_get(row, METRIC_GTT_USED));
}

void memory_reading_update(struct memory_reading *reading, const struct row *row)
{
	if (has_memory_reading(row))
		*reading = (struct memory_reading){ row->mono_ns, row_get(row, METRIC_VRAM_USED),
						    row_get(row, METRIC_GTT_USED) };
}

/* A rate covers the time since the reading before it. */
static void add_traffic(struct memory_traffic *traffic, const struct row *row, const struct memory_reading *previous)
{
	double seconds = seconds_of(row->mono_ns - previous->mono_ns), vram_mib = row_get(row, METRIC_VRAM_USED);
	struct memory_shift shift = { vram_mib - previous->vram_mib,
				      row_get(row, METRIC_GTT_USED) - previous->gtt_mib };

	traffic->seen = true;
	if (!isnan(row_get(row, METRIC_EVICTIONS))) {
		traffic->counted_s += seconds;
		traffic->evictions += row_get(row, METRIC_EVICTIONS) * seconds;
		traffic->moved_mib += row_get(row, METRIC_BYTES_MOVED) * seconds;
	}
	if (isnan(shift.vram_mib + shift.gtt_mib))
		return;
	traffic->vram_full |= vram_mib >= VRAM_FULL_RATIO * row_get(row, METRIC_VRAM_TOTAL);
	traffic->net.vram_mib += shift.vram_mib;
	traffic->net.gtt_mib += shift.gtt_mib;
	if (traffic->net.gtt_mib > traffic->peak.gtt_mib)
		traffic->peak = traffic->net;
}

void slow_frame_see_row(struct slow_frame *slow, const struct row *row, const struct memory_reading *previous)
{
	bool alone = previous->mono_ns >= slow->alone_from_ns && row->mono_ns <= slow->alone_until_ns;

	see_activity(slow, row);
	see_stretches(slow, row);
	if (has_memory_reading(row) && row->mono_ns > slow->start_ns && previous->mono_ns < slow->end_ns &&
	    row->mono_ns - previous->mono_ns <= MAX(VERDICT_REACH_NS, slow->end_ns - slow->start_ns))
		add_traffic(alone ? &slow->own : &slow->shared, row, previous);
	for (size_t i = 0; i < CLOCK_COUNT; i++) {
		double mhz = row_get(row, clocks[i].id);

		if (mhz > 0 && row->mono_ns <= slow->start_ns)
			slow->mhz_before[i] = mhz;
		else if (mhz > 0 && slow->mhz_after[i] == 0)
			slow->mhz_after[i] = mhz;
	}
}

#define SAY(slow, ...) text_append((slow)->evidence, sizeof((slow)->evidence), __VA_ARGS__)

/* amdgpu_bo_move() counts each eviction that copies, and its bytes. */
static bool evictions_explain_it(struct slow_frame *slow, const struct memory_traffic *traffic,
				 const struct row *typical, double extra_ms)
{
	double usual = fmax(row_get(typical, METRIC_EVICTIONS), 0) * traffic->counted_s;

	if (traffic->evictions <= fmax(0.5, EVICTION_RATIO * usual))
		return false;
	if (traffic->moved_mib > 0 && traffic->moved_mib < SLOWEST_MOVE_MIB_PER_MS * extra_ms) {
		SAY(slow, "; evictions moved only %.3g MiB", traffic->moved_mib);
		return false;
	}
	SAY(slow, "; the driver evicted %.0f buffer%s", traffic->evictions, traffic->evictions < 1.5 ? "" : "s");
	if (traffic->moved_mib > 0)
		SAY(slow, " and moved %.0f MiB", traffic->moved_mib);
	return true;
}

/* Freeing textures while staging others looks the same, so this is only for radeon and logs that lack the counter. */
static bool usage_shows_eviction(struct slow_frame *slow, const struct memory_traffic *traffic)
{
	double left_mib = -traffic->peak.vram_mib, grown_mib = traffic->peak.gtt_mib;

	if (left_mib >= EVICTED_MIB_MIN && grown_mib >= left_mib / 2)
		SAY(slow, "; %.0f MiB left VRAM while GTT grew", left_mib);
	else if (traffic->vram_full && grown_mib >= EVICTED_MIB_MIN)
		SAY(slow, "; GTT grew by %.0f MiB while VRAM was full", grown_mib);
	else
		return false;
	return true;
}

static bool was_evicted(struct slow_frame *slow, const struct row *typical, double extra_ms)
{
	const struct memory_traffic *traffic = slow->own.seen ? &slow->own : &slow->shared;

	if (traffic->counted_s > 0 ? evictions_explain_it(slow, traffic, typical, extra_ms)
				   : usage_shows_eviction(slow, traffic))
		return true;
	if (slow->own.seen && slow->shared.evictions > 0.5)
		SAY(slow, "; evictions in this or an adjacent slow frame");
	return false;
}

/* Asked only of a busy GPU: a low clock on a waiting one is the effect, not the cause. */
static bool clocks_explain_it(struct slow_frame *slow, const struct row *typical, double extra_ms)
{
	double busy_ms = row_get(slow->row, METRIC_GPU_BUSY) / 100 * row_get(slow->row, METRIC_FRAME_TIME);

	for (size_t i = 0; i < CLOCK_COUNT; i++) {
		double mhz = row_get(slow->row, clocks[i].id), usual_mhz = row_get(typical, clocks[i].id);

		/* A frame between two readings had a low clock if both are low. */
		if (isnan(mhz) && slow->mhz_before[i] > 0 && slow->mhz_after[i] > 0)
			mhz = fmax(slow->mhz_before[i], slow->mhz_after[i]);
		if (mhz < CLOCK_DROP_RATIO * usual_mhz && busy_ms * (1 - mhz / usual_mhz) >= extra_ms / 3) {
			SAY(slow, "; %s clock %.0f MHz (typical %.0f)", clocks[i].name, mhz, usual_mhz);
			return true;
		}
	}
	return false;
}

static void name_busiest_class(struct slow_frame *slow, const struct row *typical)
{
	enum metric_id busiest = METRIC_COUNT;
	double most = 0;

	for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
		if (id != METRIC_BREAKDOWN_IDLE && text_after(metrics[id].key, "breakdown.") &&
		    row_get(slow->row, id) > most) {
			most = row_get(slow->row, id);
			busiest = id;
		}
	}
	if (busiest == METRIC_COUNT)
		return;
	slow->busiest_class = metrics[busiest].key;
	SAY(slow, "; most in %s, %.0f%%", metrics[busiest].label, most);
	if (!isnan(row_get(typical, busiest)))
		SAY(slow, " (typical %.0f%%)", row_get(typical, busiest));
}

/* Such as num-compilations, which tells a shader compile from other waits. */
static void name_hud_jump(struct slow_frame *slow, const struct row *typical)
{
	const struct columns *columns = typical->columns;
	size_t named = columns->count;
	double most = HUD_JUMP_RATIO;

	for (size_t i = 0; i < columns->count; i++) {
		double ratio = slow->row->value[i] / typical->value[i];

		if (ratio > most && text_after(columns->metric[i]->key, "hud.")) {
			most = ratio;
			named = i;
		}
	}
	if (named < columns->count)
		SAY(slow, "; %s %.4g (typical %.4g)", columns->metric[named]->key, slow->row->value[named],
		    typical->value[named]);
}

/* How busy the frame must be for the GPU to have had at least half of its extra time. */
static double busy_threshold_pct(double ms, const struct row *typical)
{
	double usual_ms = row_get(typical, METRIC_FRAME_TIME), usual_pct = working_pct(typical);

	if (!(ms >= STALL_RATIO * usual_ms))
		return WHOLE_FRAME_BUSY_PCT;
	return fmax((usual_pct * usual_ms + 50 * (ms - usual_ms)) / ms, 50);
}

static double span_ns(const struct slow_frame *slow)
{
	return (double)(slow->end_ns - slow->start_ns);
}

static bool is_placed(const struct slow_frame *slow)
{
	return 2 * (double)slow->error_ns < span_ns(slow);
}

static void say_why_unknown(struct slow_frame *slow)
{
	double doubt_pct = slow->busy_high_pct - slow->busy_low_pct;
	double misplaced_pct = 200 * (double)slow->error_ns / span_ns(slow);
	bool sampled = slow->samples >= SAMPLES_MIN;
	char error[NUMBER_TEXT_MAX];

	if (sampled && doubt_pct <= TIGHT_BOUNDS_PCT) {
		slow->cause = SLOW_MIXED;
		return;
	}
	slow->evidence[0] = '\0';
	if (slow->row->columns->column_of[METRIC_GPU_BUSY] < 0) {
		SAY(slow, "the log has no gpu.busy_pct");
	} else if (misplaced_pct > doubt_pct / 2) {
		slow->cause = SLOW_MISALIGNED;
		SAY(slow, "its place in the log is known only to within %s",
		    number_format_duration(error, slow->error_ns));
	} else if (!sampled) {
		slow->cause = SLOW_FEW_SAMPLES;
		if (slow->samples < 1)
			SAY(slow, "no samples");
		else
			SAY(slow, "only %.0f sample%s", floor(slow->samples), slow->samples < 2 ? "" : "s");
	} else {
		slow->cause = SLOW_LONG_ROWS;
		SAY(slow, "the log allows anything from %.0f%% to %.0f%% busy", slow->busy_low_pct,
		    slow->busy_high_pct);
	}
}

/* The share of the frame that a stretch fills, if it is too long for ordinary frames and not too long for this one. */
static double filled_pct(const struct slow_frame *slow, const struct unbroken *stretch, double usual_ns)
{
	if (stretch->longest_samples < SAMPLES_MIN || stretch->longest_ns < 4 * usual_ns ||
	    stretch->longest_ns > span_ns(slow) + 2 * usual_ns)
		return 0;
	return fmin(100 * (stretch->longest_ns - 2 * usual_ns) / span_ns(slow), 100);
}

/* Ordinary frames both work and wait. So where the frame's place is uncertain, a stretch of only one of the two must be
 * this frame's, if no other slow frame is near. */
static void judge_by_stretch(struct slow_frame *slow, const struct row *typical, double threshold_pct)
{
	double usual_ns = 1e6 * row_get(typical, METRIC_FRAME_TIME), usual_pct = working_pct(typical);
	double idle_pct = usual_pct > 4 * UNBROKEN_SLACK_PCT ? filled_pct(slow, &slow->idle, usual_ns) : 0;
	double busy_pct = usual_pct < 100 - 4 * UNBROKEN_SLACK_PCT ? filled_pct(slow, &slow->busy, usual_ns) : 0;
	bool idle = idle_pct > 50 && 100 - idle_pct < threshold_pct, busy = busy_pct >= threshold_pct;
	char error[NUMBER_TEXT_MAX];

	if (idle == busy || slow->error_ns > VERDICT_REACH_NS || slow->rival_ns <= 2 * slow->error_ns)
		return;
	slow->verdict = idle ? VERDICT_GPU_IDLE : VERDICT_GPU_BUSY;
	slow->cause = SLOW_CAUSE_NONE;
	slow->busy_low_pct = idle ? 0 : busy_pct;
	slow->busy_high_pct = idle ? 100 - idle_pct : 100;
	slow->evidence[0] = '\0';
	SAY(slow, "%s for %.0f ms without a break, within %s of its place", idle ? "idle" : "busy",
	    (idle ? slow->idle : slow->busy).longest_ns / 1e6, number_format_duration(error, slow->error_ns));
}

static void judge_gpu(struct slow_frame *slow, const struct row *typical)
{
	double ms = row_get(slow->row, METRIC_FRAME_TIME), usual_ms = row_get(typical, METRIC_FRAME_TIME);
	double threshold_pct = busy_threshold_pct(ms, typical), busy_pct = working_pct(slow->row);
	bool sampled = slow->samples >= SAMPLES_MIN;

	slow->busy_low_pct = 100 * slow->busy_ns / span_ns(slow);
	slow->busy_high_pct = 100 - 100 * slow->idle_ns / span_ns(slow);
	if (isnan(busy_pct))
		SAY(slow, "no samples");
	else
		SAY(slow, "busy %.0f%%", busy_pct);
	if (!isnan(busy_pct) && !isnan(working_pct(typical)))
		SAY(slow, " (typical %.0f%%)", working_pct(typical));
	if (is_placed(slow) && ms >= STALL_RATIO * usual_ms && was_evicted(slow, typical, ms - usual_ms)) {
		slow->verdict = VERDICT_EVICTED;
	} else if (sampled && slow->busy_high_pct < threshold_pct) {
		slow->verdict = VERDICT_GPU_IDLE;
	} else if (!sampled || slow->busy_low_pct < threshold_pct) {
		say_why_unknown(slow);
	} else if (clocks_explain_it(slow, typical, ms - usual_ms)) {
		slow->verdict = VERDICT_CLOCKS_DROPPED;
	} else {
		slow->verdict = VERDICT_GPU_BUSY;
		name_busiest_class(slow, typical);
	}
	if (slow->cause == SLOW_MISALIGNED)
		judge_by_stretch(slow, typical, threshold_pct);
}

static void say_load(struct slow_frame *slow, const char *name, const struct load_range *near,
		     const struct load_range *usual)
{
	if (!(near->count > 0))
		return;
	SAY(slow, "; %s %.0f%%", name, near->least);
	if (round(near->most) > round(near->least))
		SAY(slow, " to %.0f%%", near->most);
	SAY(slow, " (typical %.0f%%)", load_mean(usual));
}

/* At the end of a run, the reading that would show the frame may never have been taken. */
static bool has_later_reading(const struct slow_frame *slow)
{
	return slow->loads_until_ns - slow->end_ns >= LOAD_REACH_NS / 2;
}

static void judge_cpu(struct slow_frame *slow, const struct loads *usual)
{
	const struct load_range *thread = &slow->loads.of[LOAD_THREAD], *machine = &slow->loads.of[LOAD_MACHINE];
	double ms = span_ns(slow) / 1e6;

	say_load(slow, "busiest thread", thread, &usual->of[LOAD_THREAD]);
	say_load(slow, "CPU", machine, &usual->of[LOAD_MACHINE]);
	/* Readings that another slow frame shares may show that one. */
	if (slow->verdict != VERDICT_GPU_IDLE || slow->rival_ns < LOAD_REACH_NS)
		return;
	if (load_shows_work(thread, &usual->of[LOAD_THREAD], ms))
		slow->cause = SLOW_CPU_THREAD;
	else if (load_is_saturated(machine))
		slow->cause = SLOW_CPU_FULL;
	else if (has_later_reading(slow) && load_shows_wait(thread, &usual->of[LOAD_THREAD], ms))
		slow->cause = SLOW_BLOCKED;
}

static void judge_command(struct slow_frame *slow)
{
	const struct load_range *own = &slow->loads.of[LOAD_COMMAND];

	if (!has_later_reading(slow) || !load_is_too_low(own, slow->busy_low_pct, span_ns(slow) / 1e6))
		return;
	slow->cause = SLOW_OTHER_PROCESS;
	SAY(slow, "; the command's own use was %.1f%%", own->most);
}

void slow_frame_judge(struct slow_frame *slow, const struct row *typical, const struct loads *usual)
{
	end_rest(slow);
	judge_gpu(slow, typical);
	if (slow->verdict == VERDICT_GPU_BUSY)
		judge_command(slow);
	if (slow->verdict == VERDICT_GPU_IDLE || slow->cause == SLOW_MIXED || slow->cause == SLOW_OTHER_PROCESS)
		judge_cpu(slow, usual);
	name_hud_jump(slow, typical);
	if (is_placed(slow) && slow->row->state >= STATE_RESET)
		SAY(slow, "; the GPU was %s", row_state_names[slow->row->state]);
}
