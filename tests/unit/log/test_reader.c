#include <zlib.h>

#include "analysis/run.h"
#include "base/json.h"
#include "base/random.h"
#include "log/read/cell.h"
#include "test.h"

#define HEADER "time,mono_s,interval_s,gpu,power.gpu_w,event\n"

static struct row_source *open_files(const char **paths, size_t count, const struct run_options *options)
{
	struct row_source *source;

	CHECK_OK(run_open(paths, count, options, &source, &err));
	return source;
}

static struct row_source *open_text(const char *text, const struct run_options *options)
{
	return open_files(&(const char *){ test_write_text("log", text) }, 1, options);
}

static const struct row *next(struct row_source *source)
{
	const struct row *row;

	CHECK_THAT(source_next(source, &row, &err) == 1, "no row: %s", err.text);
	return row;
}

static void finish(struct row_source *source)
{
	const struct row *row;

	CHECK_INT(source_next(source, &row, &err), 0);
	source_free(source);
}

static double value_of(const struct row *row, const char *key)
{
	CHECK_THAT(columns_find(row->columns, key) >= 0, "no column %s", key);
	return row->value[columns_find(row->columns, key)];
}

TEST(plain_numbers_read_exactly_as_strtod_reads_them)
{
	uint64_t random = 1;
	char text[40];
	double value;

	for (int i = 0; i < 100000; i++) {
		text_format(text, sizeof(text), "%.*f", (int)random_below(&random, 8),
			    (random_unit(&random) - 0.3) * pow(10, random_below(&random, 8)));
		CHECK(cell_plain_number(text, '.', &value));
		CHECK_THAT(value == strtod(text, NULL), "%s reads as %.17g", text, value);
	}
}

TEST(numbers_read_as_spreadsheets_spell_them)
{
	static const struct {
		const char *text;
		unsigned marks;
		double value;
	} cases[] = { { "1,234.5", 0, 1234.5 },	     { "1.234,5", 0, 1234.5 },
		      { "1,234", MARK_POINT, 1234 }, { "1,234", MARK_COMMA, 1.234 },
		      { "1.234", MARK_COMMA, 1234 }, { "0,125", 0, 0.125 },
		      { "1 234,5", 0, 1234.5 },	     { "1'234.5", 0, 1234.5 },
		      { "1,5E+02", 0, 150 },	     { "−3", 0, -3 },
		      { "12.5 W", MARK_COMMA, 12.5 } };
	double value;

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		CHECK_THAT(cell_number(cases[i].text, cases[i].marks, "W", &value) == CELL_VALUE, "%s", cases[i].text);
		CHECK_NEAR(value, cases[i].value, 1e-9);
	}
	CHECK_INT(cell_number("1,234", 0, "", &value), CELL_AMBIGUOUS);
	CHECK_INT(cell_number("#N/A", 0, "", &value), CELL_EMPTY);
	CHECK_INT(cell_number("12 kW", 0, "W", &value), CELL_BAD);
	CHECK_INT(cell_number("inf", 0, "", &value), CELL_BAD);
}

TEST(dates_read_in_common_spellings)
{
	/* `date -ud '2025-03-14 15:09:26' +%s` */
	static const char *const spellings[] = { "2025-03-14T15:09:26.000Z",  "2025-03-14 15:09:26+00:00",
						 "2025-03-14 16:39:26 +0130", "2025/03/14 15:09:26",
						 "14.03.2025 15:09:26",	      "3/14/2025 3:09:26 PM",
						 "14/03/25 15:09:26",	      "14-Mar-2025 15:09:26",
						 "March 14, 2025 15:09:26",   "1741964966",
						 "45730.63155092593" };
	int64_t ns;

	for (size_t i = 0; i < sizeof(spellings) / sizeof(*spellings); i++) {
		CHECK_THAT(cell_time(&(struct date_reader){ 0 }, spellings[i], &ns) == CELL_VALUE, "%s", spellings[i]);
		CHECK_THAT(ns == 1741964966 * SECOND, "%s gives %lld", spellings[i], (long long)ns);
	}
	CHECK_INT(cell_time(&(struct date_reader){ 0 }, "03/04/2025 10:00", &ns), CELL_AMBIGUOUS);
	CHECK_INT(cell_time(&(struct date_reader){ 0 }, "2025-02-30 10:00", &ns), CELL_BAD);
}

TEST(a_run_appended_after_a_reboot_follows_on_by_the_date)
{
	struct row_source *source = open_text(HEADER "2026-01-01T00:00:00Z,9000,1,a,1,\n"
						     "2026-01-01T00:00:00Z,9000,1,b,2,\n"
						     "2026-01-01T00:10:00Z,30,1,a,3,\n"
						     "2026-01-01T00:10:00Z,30,1,b,4,\n",
					      NULL);

	next(source);
	next(source);

	const struct row *row = next(source);

	CHECK_INT(row->mono_ns, 9600 * SECOND);
	CHECK_INT(events_count(&row->events, EVENT_RESTART), 1);
	CHECK_INT(next(source)->mono_ns, 9600 * SECOND);
	CHECK_INT(source->info->card_count, 2);
	finish(source);
}

TEST(a_card_is_chosen_by_index_or_by_the_end_of_its_slot)
{
	static const struct run_options choices[] = { { .reader.gpu = "1" }, { .reader.gpu = "0A:00.0" } };

	for (int i = 0; i < 2; i++) {
		struct row_source *source =
			open_text(HEADER ",5,1,0000:03:00.0,10,\n,5,1,0000:0a:00.0,20,\n", &choices[i]);

		CHECK_NEAR(row_get(next(source), METRIC_POWER_GPU), 20, 0);
		finish(source);
	}
}

TEST(a_mark_leads_back_to_the_same_row_across_compressed_parts)
{
	const char *paths[] = { test_path("later.csv.gz"), test_path("earlier.csv.gz") };
	static struct source_mark marks[20];
	struct row_source *source;
	uint64_t random = 7;

	for (int part = 0; part < 2; part++) {
		gzFile file = gzopen(paths[part], "wb1");

		gzputs(file, HEADER);
		for (int i = 10000 * !part; i < 10000 * !part + 10000; i++)
			gzprintf(file, ",%d,1,a,%d,\n", i + 1, i);
		gzclose(file);
	}
	CHECK_INT(run_open(paths, 2, NULL, &source, &err), 0);
	for (int i = 0; i < 20000; i++) {
		if (i % 1000 == 0)
			source_tell(source, &marks[i / 1000]);
		CHECK_NEAR(row_get(next(source), METRIC_POWER_GPU), i, 0);
	}
	for (int i = 0; i < 60; i++) {
		uint32_t mark = random_below(&random, 20);

		CHECK_INT(source_seek(source, &marks[mark], &err), 0);
		CHECK_NEAR(row_get(next(source), METRIC_POWER_GPU), 1000 * mark, 0);
	}
	CHECK_INT(source->info->warnings.count, 0);
	source_free(source);
}

TEST(a_log_cut_at_any_byte_gives_its_whole_rows_and_no_wrong_one)
{
	static const char *const logs[] = {
		HEADER ",1,1,a,125.5,\n,2,1,a,125.5,\"marker: a, b\"\n,3,1,a,125.5,\n",
		"{\"mono_s\":1,\"power.gpu_w\":125.5}\n{\"mono_s\":2,\"power.gpu_w\":125.5}\n",
		"Time (seconds),X.Y,\n1.0,125.5,\n2.0,125.5,\n",
	};

	for (size_t i = 0; i < 3; i++) {
		for (size_t size = 0; size <= strlen(logs[i]); size++) {
			const char *path = test_write("cut", logs[i], size);
			struct row_source *source;
			const struct row *row;
			int rows = 0, whole = logs[i][0] == '{' ? 0 : -1; /* A header is no row. */

			for (size_t at = 0; at < size; at++)
				whole += logs[i][at] == '\n';
			if (run_open(&path, 1, NULL, &source, &err)) {
				CHECK_THAT(whole <= 0, "%s", err.text);
				continue;
			}
			for (; source_next(source, &row, &err) > 0; rows++)
				CHECK_NEAR(row->value[0], 125.5, 0);
			/* A last line without a newline counts if its numbers are whole. */
			CHECK_THAT(rows == whole || (rows == whole + 1 && size && logs[i][size - 1] != '\n'),
				   "%d rows in %.*s", rows, (int)size, logs[i]);
			source_free(source);
		}
	}
}

TEST(zeros_in_the_middle_cost_only_the_line_that_they_tore)
{
	static const char text[] = HEADER ",1,1,a,10,\n,2,1,a,2\0\0\0\0,3,1,a,30,\n,4,1,a,lots,\n";
	const char *path = test_write("log", text, sizeof(text) - 1);
	struct row_source *source = open_files(&path, 1, NULL);

	CHECK_NEAR(next(source)->value[0], 10, 0);
	CHECK_NEAR(next(source)->value[0], 30, 0);
	CHECK(isnan(next(source)->value[0]));
	CHECK_CONTAINS(source->info->warnings.text[source->info->warnings.count - 1], "line 4: \"lots\"");
	finish(source);
}

TEST(umr_counts_become_shares_and_a_pause_in_logging_is_a_gap)
{
#define UMR "Time (seconds),GRBM.GUI_ACTIVE,GRBM.TA_BUSY,GRBM.CPC_BUSY,DRM.VRAM,\n"
	struct row_source *source =
		open_text(UMR "50.0,80,40,5,9000,\n51.0,100,0,0,9000,\n" UMR "54.0,1,0,0,9000,\n", NULL);
	const struct row *row = next(source);

	CHECK_NEAR(value_of(row, "gpu.busy_pct"), 80, 0);
	CHECK_NEAR(value_of(row, "grbm_status.ta_busy_pct"), 40, 0);
	CHECK_NEAR(value_of(row, "grbm_status2.cpc_busy_pct"), 5, 0);
	CHECK_NEAR(value_of(row, "umr.drm.vram"), 9000, 0);
	next(source);
	CHECK_INT(next(source)->interval_ns, SECOND);
	finish(source);

	source = open_text(UMR "50.0,80,40,5,9000,\n51.0,750,0,0,9000,\n", NULL);
	CHECK_NEAR(value_of(next(source), "gpu.busy_pct"), 8, 0);
	CHECK_CONTAINS(source->info->warnings.text[0], "taking 1000");
	source_free(source);
}

TEST(a_umr_log_reads_alike_after_pandas_or_a_spreadsheet)
{
	static const char *const saved[] = {
		",Time (seconds),GRBM.GUI_ACTIVE,Unnamed: 2\n0,50.5,80,\n1,Time (seconds),GRBM.GUI_ACTIVE,\n2,51.5,20,\n",
		"Time (seconds);GRBM.GUI_ACTIVE\r\n50,5;80\r\n51,5;20\r\n",
		"\"grbm.gui_active\"\t\"time (seconds)\"\n\"80\"\t\"50.5\"\n\"20\"\t\"51.5\"\n",
		"Time..seconds.,GRBM.GUI_ACTIVE,X\n50.5,80,NA\n51.5,20,NA\n",
		"Time (seconds), GRBM.GUI_ACTIVE,\n50.5, 80\n51.5, 20\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(saved); i++) {
		struct row_source *source = open_text(saved[i], NULL);

		CHECK_INT(source->columns->count, 1);
		CHECK_NEAR(value_of(next(source), "gpu.busy_pct"), 80, 0);
		CHECK_INT(next(source)->mono_ns, 51500 * MILLISECOND);
		CHECK_INT(source->info->warnings.count, 1);
		finish(source);
	}
}

TEST(a_umr_log_whose_columns_change_is_refused)
{
	const char *path = test_write_text("umr.log", UMR "1,1,1,1,1,\nTime (seconds),GRBM.TA_BUSY,\n2,1,\n");
	struct row_source *source;

	CHECK_INT(reader_open(&path, 1, NULL, &source, &err), -EBADMSG);
	CHECK_CONTAINS(err.text, "line 3: a second header");
}

TEST(radeontop_has_unpadded_microseconds_mebibytes_and_gigahertz)
{
	struct row_source *source =
		open_text("Dumping to -, until termination.\n"
			  "1700000000.5000: bus 03, gpu 12.50%, ee 1.00%, vram 3.00% 240.25mb, sclk 20.00% 0.500ghz\n"
			  "1700000001.250000: bus 03, gpu 7,50%, ee 1,00%, vram 3,00% 240,25mb, sclk 20,00% 1,250ghz\n"
			  "1700000002.1: bus 03, gpu 7.50%, ee 1.00%, vram 3.00% 24",
			  NULL);
	const struct row *row = next(source);

	CHECK_INT(row->time_ns, 1700000000 * SECOND + 5 * MILLISECOND);
	CHECK_NEAR(value_of(row, "gpu.busy_pct"), 12.5, 0);
	CHECK_NEAR(value_of(row, "mem.vram_used_mib"), 240.25, 0);
	row = next(source);
	CHECK_NEAR(value_of(row, "clock.gfx_mhz"), 1250, 0);
	CHECK_INT(row->interval_ns, 1245 * MILLISECOND);
	finish(source);
}

TEST(json_lines_may_have_any_order_escapes_and_processes)
{
	struct row_source *source = open_text(
		"{\"mono_s\":1,\"interval_s\":1,\"power.gpu_w\":null,\"processes\":null,\"event\":null}\n"
		"{ \"event\": \"marker: \\u00e9\", \"processes\": [{\"pid\": 7, \"name\": \"a]\"}], \"power.gpu_w\": 1e2, \"mono_s\": 2 }\n",
		&(struct run_options){ .reader.processes = true });

	CHECK(isnan(row_get(next(source), METRIC_POWER_GPU)));

	const struct row *row = next(source);

	CHECK_NEAR(row_get(row, METRIC_POWER_GPU), 100, 0);
	CHECK_TEXT(row->events.event->text, "marker: é");
	CHECK_TEXT(row->processes->process[0].name, "a]");
	CHECK(isnan(row->processes->process[0].vram_mib));
	finish(source);
}

TEST(json_lines_read_in_place_as_json_c_reads_them)
{
	static const char *const nested[] = { "null", "[]", "[{\"name\":\"]}\\\"\"}]", "[{\"a\":[1,{}]}]" };
	static const char *const events[] = { "null", "\"marker: a,b}\"", "\"marker: \\\"\\u00e9\"", "\"marker: é\"" };
	static char text[1 << 17];
	const char *line = text;
	uint64_t seed = 1;

	for (int i = 1; i <= 500; i++) {
		char watts[40];

		text_format(watts, sizeof(watts), i % 7 ? "%.*f" : "%.*e", (int)random_below(&seed, 14),
			    (random_unit(&seed) - 0.1) * 500);
		text_append(text, sizeof(text),
			    "{\"mono_s\":%d,\"interval_s\":1,\"power.gpu_w\":%s%s,\"processes\":%s,\"event\":%s}\n", i,
			    i % 3 ? "" : " ", i % 11 ? watts : "null", nested[random_below(&seed, 4)],
			    events[random_below(&seed, 4)]);
	}

	struct row_source *source = open_text(text, &(struct run_options){ 0 });

	for (; *line; line = strchr(line, '\n') + 1) {
		struct json_object *object = json_tokener_parse(line), *watts = json_get(object, "power.gpu_w");
		const struct row *row = next(source);
		double value = row_get(row, METRIC_POWER_GPU);

		CHECK_INT(row->mono_ns, json_object_get_int(json_get(object, "mono_s")) * SECOND);
		CHECK_THAT(watts ? value == json_object_get_double(watts) : isnan(value), "%.17g in %.80s", value,
			   line);
		CHECK_TEXT(row->events.count ? row->events.event->text : "",
			   json_text_of(json_get(object, "event")) ?: "");
		json_object_put(object);
	}
	finish(source);
}

TEST(a_window_counts_from_the_start_or_back_from_the_end)
{
	struct row_source *source = open_text(HEADER ",11,1,a,1,\n,12,1,a,2,\n,13,1,a,3,\n,14,1,a,4,\n",
					      &(struct run_options){ .from_ns = SECOND, .to_ns = -SECOND });

	CHECK_NEAR(next(source)->value[0], 2, 0);
	CHECK_INT(source_seek(source, NULL, &err), 0);
	CHECK_NEAR(next(source)->value[0], 2, 0);
	CHECK_NEAR(next(source)->value[0], 3, 0);
	finish(source);
}

TEST(parts_are_read_by_number_although_the_date_was_set_back)
{
	const char *paths[] = { test_write_text("n.csv", HEADER "2026-01-01T01:00:00Z,13,1,a,3,\n"),
				test_write_text("n-part1000000.csv", HEADER "2026-01-01T02:00:00Z,12,1,a,2,\n"),
				test_write_text("n-part999999.csv", HEADER "2026-01-01T03:00:00Z,11,1,a,1,\n") };
	struct row_source *source = open_files(paths, ARRAY_SIZE(paths), NULL);

	for (int watts = 1; watts <= 3; watts++)
		CHECK_NEAR(value_of(next(source), "power.gpu_w"), watts, 0);
	CHECK_INT(source->info->warnings.count, 0);
	finish(source);
}

TEST(the_last_part_alone_says_that_there_are_others)
{
	const char *path = test_write_text("n.csv", HEADER "2026-01-01T00:00:02Z,12,1,a,2,\n");
	struct row_source *source;

	test_write_text("n-part000001.csv", HEADER "2026-01-01T00:00:01Z,11,1,a,1,\n");
	CHECK_OK(run_open(&path, 1, NULL, &source, &err));
	CHECK_INT(source->info->warnings.count, 1);
	CHECK_CONTAINS(source->info->warnings.text[0], "/n-part* for the 1 before it");
	source_free(source);
}
