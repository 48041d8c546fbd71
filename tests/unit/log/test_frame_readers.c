#include "base/random.h"
#include "log/frames/hud_dump.h"
#include "log/frames/mangohud.h"
#include "test.h"

#define FRAMETIME "hud/frametime_(ms)"
#define MANGOHUD_SYSTEM "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,CPU,GPU,1,6.1,Mesa,\n"

static struct frames frames;

static int read_dump(void)
{
	frames_clear(&frames);
	return hud_dump_read(test_path("hud"), -1, &frames, &err);
}

static int read_times(const char *text)
{
	test_write_text(FRAMETIME, text);
	return read_dump();
}

static int read_mangohud(const char *text)
{
	frames_clear(&frames);
	return mangohud_read(test_write_text("mango.csv", text), &frames, &err);
}

TEST(hud_frames_read_alike_with_commas_and_windows_line_ends)
{
	static const char *const texts[] = { "16.500000\n17\n120.250000\n", "16,500000\n17\n120,250000\n",
					     "\357\273\27716.5\r\n\r\n17\r\n120.25\r\n", "16.5,\n17,\n120,25;\n" };

	for (size_t i = 0; i < 4; i++) {
		CHECK_INT(read_times(texts[i]), 0);
		CHECK_INT(frames.count, 3);
		CHECK_INT(frames.frame[1].end_ns, 33500000);
		CHECK_INT(frames.frame[2].length_ns, 120250000);
	}
}

TEST(a_hud_dump_cut_anywhere_gives_only_its_whole_lines)
{
	static const char text[] = "16.512000\n17\n120.250000\n15.100000\n";
	size_t whole = 0;

	for (size_t size = 1; size < sizeof(text); size++) {
		whole += text[size - 1] == '\n';
		test_write(FRAMETIME, text, size);
		CHECK_INT(read_dump(), whole ? 0 : -ENODATA);
		CHECK_INT(frames.count, whole);
	}
}

TEST(a_garbled_hud_dump_is_refused_with_the_cause)
{
	static const char hole[] = "16.5\n\0\0\0\0"
				   "17.5\n";
	static const char *const texts[] = { "16.5\n21.910605559.755004\n", "16.5\n000\n", "16.5\n-3\n", "1e300\n" };

	for (size_t i = 0; i < 4; i++) {
		CHECK_INT(read_times(texts[i]), -EBADMSG);
		CHECK_CONTAINS(err.text, "contexts");
	}
	test_write(FRAMETIME, hole, sizeof(hole) - 1);
	CHECK_INT(read_dump(), -EBADMSG);
}

TEST(interleaved_contexts_are_refused_and_an_appended_run_replaces_the_first)
{
	test_write_text("hud/fps", "200.0\n400.0\n50.00\n50.00\n50.00\n50.00\n50.00\n50.00\n50.00\n50.00\n");
	CHECK_INT(read_times("10.00\n5.000\n20.00\n20.00\n20.00\n20.00\n20.00\n20.00\n20.00\n20.00\n"), -EBADMSG);
	CHECK_CONTAINS(err.text, "contexts");

	test_write_text("hud/fps", "200.0\n50.00\n50.00\n50.00\n50.00\n50.00\n50.00\n400.0\n40.00\n40.00\n");
	CHECK_INT(read_times("10.00\n20.00\n20.00\n20.00\n20.00\n20.00\n20.00\n5.000\n25.00\n25.00\n"), 0);
	CHECK_INT(frames.count, 3);
	CHECK_INT(frames_end_ns(&frames), 55 * MILLISECOND);
}

TEST(stalls_that_all_come_twice_mean_two_contexts)
{
	CHECK_INT(read_times("16.1\n16.2\n136.5\n137.0\n16.3\n16.1\n16.4\n266.1\n267.2\n16.2\n"), -EBADMSG);
	CHECK_INT(read_times("16.1\n16.2\n136.5\n137.0\n16.3\n16.1\n16.4\n266.1\n16.2\n"), 0);
}

TEST(the_error_covers_the_drift_of_rounded_steady_frames)
{
	FILE *file = fopen(test_write_text(FRAMETIME, ""), "w");

	for (int i = 0; i < 60000; i++)
		fputs("16.67\n", file);
	fclose(file);
	CHECK_INT(read_dump(), 0);
	CHECK_NEAR(seconds_of(frames_end_ns(&frames)), 1000, seconds_of(frames.error_ns));
	CHECK(frames.error_ns < SECOND / 2);
}

/* Writes `fps` as Mesa's hud_fps.c would, and `cpu` as each period's number. Returns the periods' ends. */
static size_t write_periods(uint64_t seed, int64_t period_us, bool with_times, int64_t *end_us)
{
	FILE *rates = fopen(test_write_text("hud/fps", ""), "w"), *cpu = fopen(test_write_text("hud/cpu", ""), "w");
	FILE *times = fopen(test_write_text(with_times ? FRAMETIME : "unused", ""), "w");
	int64_t now_us = 0, last_us = 0;
	size_t count = 0;

	for (int swaps = 2; count < 12; swaps++) {
		int64_t frame_us = 14000 + random_below(&seed, 6000) + (random_below(&seed, 100) ? 0 : 90000);

		now_us += frame_us;
		fprintf(times, "%f\n", (double)frame_us / 1000);
		if (now_us - last_us < period_us)
			continue;
		fprintf(rates, "%f\n", swaps * 1e6 / (double)(now_us - last_us));
		fprintf(cpu, "%zu\n", count);
		end_us[count++] = last_us = now_us;
		swaps = 0;
	}
	fclose(rates), fclose(cpu), fclose(times);
	return count;
}

TEST(periods_are_recovered_from_rates_alone)
{
	int64_t end_us[12];

	static const int64_t periods_us[] = { 0, 250000, 500000, 1000000 };

	for (uint64_t seed = 0; seed < 40; seed++) {
		int64_t period_us = periods_us[seed % 4];
		size_t count = write_periods(seed, period_us, false, end_us);

		CHECK_INT(read_dump(), 0);
		CHECK_INT(frames.count, count);
		CHECK_INT(frames.periods, period_us > 0);
		for (size_t i = 0; i < count; i++)
			CHECK_NEAR((double)frames.frame[i].end_ns, (double)end_us[i] * 1000,
				   1e5 + (double)frames.error_ns);
	}
}

TEST(a_shorter_series_goes_to_the_frames_of_its_periods)
{
	int64_t end_us[12];
	size_t period = 0;

	write_periods(7, 250000, true, end_us);
	CHECK_INT(read_dump(), 0);
	CHECK_TEXT(frames.series[0].key, "hud.cpu");
	for (size_t i = 0; i < frames.count; i++) {
		period += frames.frame[i].end_ns > end_us[period] * 1000;
		CHECK_INT(frames.series[0].value[i], period);
	}
}

TEST(mangohud_reads_alike_in_each_version_and_from_a_spreadsheet)
{
	static const char *const texts[] = {
		MANGOHUD_SYSTEM
		"fps,frametime,gpu_load,cpu_load,elapsed\n50,20000,0,3.5,30000000\n8,125000,0,4,155000000\n",
		"v1\nv0.8.1\n--SYSTEM INFO--\n" MANGOHUD_SYSTEM
		"--FRAME METRICS--\nfps,frametime,cpu_load,elapsed,gpu_load\n"
		"0.002,409000,1,1000,0\n50,20,3.5,30000000,0\n8,125,4,155000000,0\n50,2",
		"\"FPS\";\"FrameTime\";cpu_load;elapsed;\r\n50;20,000;3,5;3,0E+07;\r\n;;;;\r\n8;125;4;155000000;",
		"fps;frametime;cpu_load;elapsed\n50;20.000;3,5;30.000.000\n8;125.000;4;155.000.000\n",
	};

	for (size_t i = 0; i < 4; i++) {
		CHECK_OK(read_mangohud(texts[i]));
		CHECK_INT(frames.count, 2);
		CHECK_INT(frames.frame[0].length_ns, 20 * MILLISECOND);
		CHECK_INT(frames.frame[1].end_ns, 155 * MILLISECOND);
		CHECK_INT(frames.series_count, 1);
		CHECK_NEAR(frames.series[0].value[0], 3.5, 0);
	}
}

TEST(mangohud_samples_are_periods_not_frames)
{
	CHECK_INT(read_mangohud("fps,frametime,elapsed\n50,20000,100000000\n50,20000,200000000\n25,40000,300000000\n"),
		  0);
	CHECK(frames.periods);
	CHECK_INT(frames.frame[2].length_ns, 100 * MILLISECOND);
	CHECK_NEAR(frame_time_ms(&frames.frame[2]), 40, 1e-9);
}

TEST(a_bad_mangohud_file_is_refused_by_line)
{
	CHECK_INT(read_mangohud(""), -ENODATA);
	CHECK_INT(read_mangohud(MANGOHUD_SYSTEM "fps,frametime,elapsed\n"), -ENODATA);
	CHECK_INT(read_mangohud("time,mono_s\n1,2\n"), -EBADMSG);
	CHECK_INT(read_mangohud("fps,frametime,elapsed\n50,20,90000000\n50,20,30000000\n"), -EBADMSG);
	CHECK_CONTAINS(err.text, "mango.csv:3: elapsed");
	CHECK_INT(read_mangohud("fps,frametime,elapsed\n50,5,19,8,30000000\n"), -EBADMSG);
	CHECK_CONTAINS(err.text, "decimal commas");
	CHECK_INT(read_mangohud("fps,frametime,elapsed\n,20000,30000000\n,20000,50000000\n"), -EBADMSG);
	CHECK_CONTAINS(err.text, "unit");
}

TEST(a_first_fps_that_is_no_number_takes_its_unit_from_the_next_row)
{
	CHECK_OK(read_mangohud("fps,frametime,elapsed\ninf,20000,30000000\n50,20000,50000000\n"));
	CHECK_INT(frames.count, 2);
	CHECK_INT(frames.frame[0].length_ns, 20000000);
}
