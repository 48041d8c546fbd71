#include "analysis/frames/verdict.h"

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

const struct verdict_name verdict_names[VERDICT_COUNT] = {
	[VERDICT_UNKNOWN] = { "unknown", "cannot tell" },
	[VERDICT_GPU_BUSY] = { "gpu_busy", "GPU busy" },
	[VERDICT_GPU_IDLE] = { "gpu_idle", "GPU idle" },
	[VERDICT_CLOCKS_DROPPED] = { "clocks_dropped", "clocks dropped" },
	[VERDICT_EVICTED] = { "evicted", "memory evicted" },
};

static void see_activity(struct slow_frame *slow, const struct row *row)
{
	double length_ns = (double)row->interval_ns, busy_ns = row_get(row, METRIC_GPU_BUSY) / 100 * length_ns;
	double inside_ns = (double)(MIN(slow->end_ns - slow->error_ns, row->mono_ns) -
				    MAX(slow->start_ns + slow->error_ns, row->mono_ns - row->interval_ns));

	if (inside_ns <= 0 || !(busy_ns >= 0 && busy_ns <= length_ns) || row->samples == 0)
		return;
	/* Only what cannot fit in the rest of the row was surely in the frame. */
	slow->busy_ns += fmax(busy_ns - (length_ns - inside_ns), 0);
	slow->idle_ns += fmax(inside_ns - busy_ns, 0);
	slow->samples += row->samples > 0 ? (double)row->samples * inside_ns / length_ns : SAMPLES_MIN;
}

void slow_frame_see_row(struct slow_frame *slow, const struct row *row, int64_t counted_from_ns)
{
	double evictions = row_get(row, METRIC_EVICTIONS);
	struct memory_use use = { true, row_get(row, METRIC_VRAM_USED), row_get(row, METRIC_GTT_USED) };
	int64_t counted_ns = row->mono_ns - counted_from_ns;

	see_activity(slow, row);
	/* A rate covers the time since the reading before it. */
	if (!isnan(evictions) && row->mono_ns > slow->start_ns && counted_from_ns < slow->end_ns &&
	    counted_ns <= MAX(VERDICT_REACH_NS, slow->end_ns - slow->start_ns)) {
		slow->evictions += evictions * seconds_of(counted_ns);
		slow->evictions_s += seconds_of(counted_ns);
	}
	if (isnan(use.vram_mib) || isnan(use.gtt_mib))
		return;
	if (row->mono_ns <= slow->start_ns && row->mono_ns >= slow->start_ns - VERDICT_REACH_NS)
		slow->before = use;
	if (!slow->after.known && row->mono_ns >= slow->end_ns && row->mono_ns <= slow->end_ns + VERDICT_REACH_NS)
		slow->after = use;
}

#define SAY(slow, ...) text_append((slow)->evidence, sizeof((slow)->evidence), __VA_ARGS__)

static bool was_evicted(struct slow_frame *slow, const struct row *typical)
{
	double usual = fmax(row_get(typical, METRIC_EVICTIONS), 0) * slow->evictions_s;
	double left_mib = slow->before.vram_mib - slow->after.vram_mib;

	if (slow->evictions > 0.5 && slow->evictions > EVICTION_RATIO * usual) {
		SAY(slow, "; the driver evicted %.0f buffers", slow->evictions);
		return true;
	}
	if (slow->before.known && slow->after.known && left_mib >= EVICTED_MIB_MIN &&
	    slow->after.gtt_mib - slow->before.gtt_mib >= left_mib / 2) {
		SAY(slow, "; %.0f MiB left VRAM while GTT grew", left_mib);
		return true;
	}
	return false;
}

/* Asked only of a busy GPU: a low clock on a waiting one is the effect, not the cause. */
static bool clocks_explain_it(struct slow_frame *slow, const struct row *typical, double extra_ms)
{
	static const struct {
		enum metric_id id;
		const char *name;
	} clocks[] = { { METRIC_CLOCK_GFX, "core" }, { METRIC_CLOCK_MEM, "memory" } };
	double busy_ms = row_get(slow->row, METRIC_GPU_BUSY) / 100 * row_get(slow->row, METRIC_FRAME_TIME);

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		double mhz = row_get(slow->row, clocks[i].id), usual_mhz = row_get(typical, clocks[i].id);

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

/* How busy the frame must be for the GPU to have had at least half of its extra time. */
static double busy_threshold_pct(double ms, const struct row *typical)
{
	double usual_ms = row_get(typical, METRIC_FRAME_TIME), usual_pct = row_get(typical, METRIC_GPU_BUSY);

	if (!(ms >= STALL_RATIO * usual_ms))
		return WHOLE_FRAME_BUSY_PCT;
	return fmax((usual_pct * usual_ms + 50 * (ms - usual_ms)) / ms, 50);
}

static void say_why_unknown(struct slow_frame *slow, bool placed)
{
	slow->evidence[0] = '\0';
	if (!placed)
		SAY(slow, "its place in the log is too uncertain");
	else if (slow->row->columns->column_of[METRIC_GPU_BUSY] < 0)
		SAY(slow, "the log has no gpu.busy_pct");
	else if (slow->samples < SAMPLES_MIN)
		SAY(slow, "too few samples: %.0f surely in the frame", floor(slow->samples));
	else
		SAY(slow, "too few samples or rows: it was busy anything from %.0f%% to %.0f%%", slow->busy_low_pct,
		    slow->busy_high_pct);
}

void slow_frame_judge(struct slow_frame *slow, const struct row *typical)
{
	double length_ns = (double)(slow->end_ns - slow->start_ns), ms = row_get(slow->row, METRIC_FRAME_TIME);
	double threshold_pct = busy_threshold_pct(ms, typical), busy_pct = row_get(slow->row, METRIC_GPU_BUSY);
	bool placed = 2 * (double)slow->error_ns < length_ns, sampled = slow->samples >= SAMPLES_MIN;

	slow->busy_low_pct = 100 * slow->busy_ns / length_ns;
	slow->busy_high_pct = 100 - 100 * slow->idle_ns / length_ns;
	if (isnan(busy_pct))
		SAY(slow, "no samples");
	else
		SAY(slow, "busy %.0f%%", busy_pct);
	if (!isnan(busy_pct) && !isnan(row_get(typical, METRIC_GPU_BUSY)))
		SAY(slow, " (typical %.0f%%)", row_get(typical, METRIC_GPU_BUSY));
	if (placed && was_evicted(slow, typical)) {
		slow->verdict = VERDICT_EVICTED;
	} else if (sampled && slow->busy_high_pct < threshold_pct) {
		slow->verdict = VERDICT_GPU_IDLE;
	} else if (!sampled || slow->busy_low_pct < threshold_pct) {
		say_why_unknown(slow, placed);
	} else if (clocks_explain_it(slow, typical, ms - row_get(typical, METRIC_FRAME_TIME))) {
		slow->verdict = VERDICT_CLOCKS_DROPPED;
	} else {
		slow->verdict = VERDICT_GPU_BUSY;
		name_busiest_class(slow, typical);
	}
}
