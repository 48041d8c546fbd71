/* What a GPU with time to spare waits for, the advice for compute, and how a verdict holds steady. */
#include "analysis/advice.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"
#include "test.h"

#define DB "grbm_status.db_busy_pct"

static struct columns *columns;
static struct row *row;
static struct steady_advice steady;
static char words[512];

/* `drawing_pct` is the depth block's load. */
static void begin(double busy_pct, double drawing_pct)
{
	columns = columns_new();
	for (size_t id = 0; id < METRIC_COUNT; id++)
		columns_add(columns, metrics[id].key);
	columns_add(columns, DB);
	row = row_new(columns);
	row->samples = 1000;
	row->interval_ns = SECOND;
	row->value[columns_find(columns, DB)] = drawing_pct;
	row_set(row, METRIC_GPU_BUSY, busy_pct);
}

static void end(void)
{
	row->processes = NULL;
	row_free(row);
	columns_free(columns);
}

static void set_cadence(double rate_hz)
{
	row_set(row, METRIC_CADENCE_RATE, rate_hz);
	row_set(row, METRIC_CADENCE_BUSY, 10 * row_get(row, METRIC_GPU_BUSY) / rate_hz);
}

static const char *worded(struct advice advice)
{
	text_format(words, sizeof(words), "%s/%s %s: %s. %s", advice.id, advice.cause ?: "-", advice.verdict,
		    advice.evidence, advice.next_step);
	return words;
}

static const char *said(void)
{
	return worded(advice_for(row, NULL));
}

static const char *shown_next_second(double busy_pct)
{
	row_set(row, METRIC_GPU_BUSY, busy_pct);
	row->mono_ns += SECOND;
	advice_follow(&steady, row, NULL);
	return worded(steady.shown);
}

TEST(a_busy_thread_is_blamed_only_if_its_process_does_the_gpu_work)
{
	struct process processes[] = {
		{ .name = "skyforge", .engine_pct = { 42 }, .top_thread_pct = 99, .top_thread = "main" },
		{ .name = "browser", .engine_pct = { 3 }, .top_thread_pct = 100, .top_thread = "script" },
	};

	begin(45, 20);
	row_set(row, METRIC_CPU_TOP_THREAD, 100);
	CHECK_CONTAINS(said(), "starved/cpu Probably CPU-bound: a thread of a GPU process is at 100%.");
	row->processes = &(struct process_list){ .process = processes, .count = 2 };
	CHECK_CONTAINS(said(), "starved/cpu CPU-bound: skyforge's main thread is at 99%.");
	processes[0].top_thread_pct = 30;
	CHECK_CONTAINS(said(), "starved/- Not GPU-bound");
	/* The game is another user's. */
	row->processes = &(struct process_list){ .process = &processes[1], .count = 1 };
	CHECK_CONTAINS(said(), "starved/- Not GPU-bound");
	end();
}

TEST(a_cap_leaves_the_room_that_both_the_gpu_and_the_busiest_thread_have)
{
	begin(45, 20);
	set_cadence(59.94);
	row_set(row, METRIC_CPU_TOP_THREAD, 35);
	CHECK_CONTAINS(said(), "starved/cap Capped at 60 Hz, with room for about 130: busy 7.5 of every 16.7 ms.");
	row_set(row, METRIC_CPU_TOP_THREAD, 75);
	CHECK_CONTAINS(said(), "with room for about 80:");
	row_set(row, METRIC_CPU_TOP_THREAD, 99);
	CHECK_CONTAINS(said(), "starved/- Capped at 60 Hz, or CPU-bound");
	end();
}

TEST(an_unusual_rate_is_taken_for_a_cap_only_if_the_cpu_has_room)
{
	begin(45, 20);
	set_cadence(47.3);
	CHECK_CONTAINS(said(), "starved/- Not GPU-bound");
	row_set(row, METRIC_CPU_TOP_THREAD, 50);
	CHECK_CONTAINS(said(), "starved/cap Probably capped at 47 Hz");
	row_set(row, METRIC_CPU_BUSY, 98);
	CHECK_CONTAINS(said(), "starved/cpu Probably CPU-bound: the whole CPU is 98% busy");
	end();
}

TEST(neither_a_desktop_nor_a_transcode_is_told_about_vsync)
{
	begin(7, 2);
	set_cadence(60);
	CHECK_CONTAINS(said(), "starved/- Light load: 7% busy.");
	CHECK(!strstr(words, "vsync"));
	row_set(row, METRIC_GPU_BUSY, 40);
	row_set(row, METRIC_VIDEO_BUSY, 30);
	CHECK_CONTAINS(said(), "starved/- Not GPU-bound");
	CHECK(!strstr(words, "vsync"));
	end();
}

TEST(compute_is_memory_bound_only_by_the_memory_controller)
{
	begin(98, 0);
	row_set(row, METRIC_BREAKDOWN_TEXTURE, 90);
	CHECK_CONTAINS(said(), "gpu_bound_texture/- GPU-bound, compute: 98% busy.");
	row_set(row, METRIC_MEM_BUSY, 30);
	CHECK_CONTAINS(said(), "/- GPU-bound, compute: 98% busy, memory controller 30%.");
	row_set(row, METRIC_MEM_BUSY, 85);
	CHECK_CONTAINS(said(), "gpu_bound/memory Memory-bound: 98% busy, memory controller 85%.");
	end();
}

TEST(a_card_that_is_always_busy_and_touches_no_memory_may_be_hung)
{
	begin(100, 0);
	row_set(row, METRIC_BREAKDOWN_SHADER, 100);
	row_set(row, METRIC_MEM_BUSY, 0);
	CHECK_CONTAINS(said(), "A long job or a hang: 100% busy, memory controller 0%.");
	end();
}

TEST(compute_never_gets_a_games_advice)
{
	static const enum metric_id varied[] = {
		METRIC_CPU_BUSY,	 METRIC_CPU_TOP_THREAD, METRIC_MEM_BUSY,  METRIC_BREAKDOWN_TEXTURE,
		METRIC_BREAKDOWN_SHADER, METRIC_BREAKDOWN_COPY, METRIC_EVICTIONS, METRIC_VRAM_USED,
	};
	static const char *const game_words[] = { "vsync", "frame", "resolution", "texture ", "drawing", "apped" };
	uint64_t seed = 6;

	begin(0, 0);
	row_set(row, METRIC_VRAM_TOTAL, 100);
	for (int trial = 0; trial < 3000; trial++) {
		row_set(row, METRIC_GPU_BUSY, 5 + 95 * random_unit(&seed));
		set_cadence(60);
		for (size_t i = 0; i < ARRAY_SIZE(varied); i++)
			row_set(row, varied[i], random_below(&seed, 3) ? 100 * random_unit(&seed) : NAN);
		said();
		for (size_t i = 0; i < ARRAY_SIZE(game_words); i++)
			CHECK_THAT(!strstr(strchr(words, ' '), game_words[i]), "%s", words);
	}
	end();
}

TEST(a_verdict_holds_through_a_wavering_load_and_quotes_each_second)
{
	begin(0, 20);
	shown_next_second(95);
	for (int i = 0; i < 10; i++) {
		CHECK_CONTAINS(shown_next_second(86), "- GPU-bound: 86% busy");
		CHECK_CONTAINS(shown_next_second(91), "- GPU-bound: 91% busy");
	}
	for (int i = 0; i < 5; i++)
		CHECK_CONTAINS(shown_next_second(85), "- GPU-bound");
	CHECK_CONTAINS(shown_next_second(85), "starved/- Nearly GPU-bound: 85% busy");
	CHECK_CONTAINS(shown_next_second(91), "Nearly GPU-bound: 91% busy");
	end();
}

TEST(the_verdict_of_a_short_first_row_is_not_held)
{
	begin(0, 20);
	row->interval_ns = 50 * MILLISECOND;
	CHECK_CONTAINS(shown_next_second(87), "Nearly GPU-bound");
	row->interval_ns = SECOND;
	CHECK_CONTAINS(shown_next_second(92), "- GPU-bound");
	end();
}

TEST(a_verdict_never_outlasts_figures_that_contradict_it)
{
	uint64_t seed = 5;

	begin(0, 20);
	for (int i = 0; i < 3000; i++) {
		double busy_pct = 100 * random_unit(&seed);

		shown_next_second(busy_pct);
		CHECK_THAT(!strstr(words, "Not GPU-bound") || busy_pct < 85, "%s", words);
		CHECK_THAT(!strstr(words, "- GPU-bound") || busy_pct > 80, "%s", words);
		CHECK_THAT(busy_pct < 95 || strstr(words, "- GPU-bound"), "%s", words);
	}
	end();
}

TEST(a_warning_a_reset_and_a_cause_are_shown_at_once)
{
	begin(0, 20);
	CHECK_CONTAINS(shown_next_second(45), "Not GPU-bound");
	row_set(row, METRIC_CPU_TOP_THREAD, 99);
	CHECK_CONTAINS(shown_next_second(45), "CPU-bound");
	CHECK_CONTAINS(shown_next_second(99), "- GPU-bound");
	row_set(row, METRIC_POWER_CAP, 300);
	row_set(row, METRIC_POWER_GPU, 299);
	CHECK_CONTAINS(shown_next_second(99), "power_limit");
	row_set(row, METRIC_POWER_GPU, 280);
	CHECK_CONTAINS(shown_next_second(99), "At the power limit: 99% busy at 280 of 300 W");
	row->state = STATE_RESET;
	CHECK_CONTAINS(shown_next_second(99), "reset");
	end();
}
