#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/json.h"
#include "base/random.h"
#include "log/read/reader.h"
#include "log/write/parts.h"
#include "log/write/writer.h"
#include "test.h"

#define FIXTURE "tests/fixtures/format1/run"

static struct columns *columns;
static struct timebase *virtual;

static const struct columns *fixture_columns(void)
{
	static const char *const keys[] = { "gpu.busy_pct", "grbm_status.ta_busy_pct", "power.cap_w", "energy.gpu_j" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		columns_add(columns = columns ?: columns_new(), keys[i]);
	return columns;
}

static int try_open(struct log_writer_config config, struct log_meta *meta, struct log_writer **writer)
{
	virtual = virtual ?: timebase_virtual_new();
	return log_writer_open(&config, fixture_columns(), meta, virtual, writer, &err);
}

static struct log_writer *open_log(struct log_writer_config config)
{
	struct log_writer *writer;

	CHECK_OK(try_open(config, NULL, &writer));
	return writer;
}

static struct row *row_at(int second)
{
	struct row *row = row_new(fixture_columns());

	row->time_ns = VIRTUAL_START_UNIX_NS + second * SECOND;
	row->mono_ns = VIRTUAL_START_NS + second * SECOND;
	row->interval_ns = SECOND;
	text_copy(row->gpu, sizeof(row->gpu), "sim:0000:03:00.0");
	return row;
}

static int put(struct log_writer *writer, struct row *row)
{
	log_writer_add(writer, row);
	row_free(row);
	return log_writer_flush(writer);
}

static void write_seconds(struct log_writer_config config, int first, int last)
{
	struct log_writer *writer = open_log(config);

	for (int second = first; second <= last; second++)
		CHECK_INT(put(writer, row_at(second)), 0);
	CHECK_INT(log_writer_close(writer, &err), 0);
}

static int count_of(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static int lines_in(const char *path)
{
	size_t size;
	const char *text = test_read(path, &size);

	CHECK_THAT(!size || text[size - 1] == '\n', "%s ends in a torn line", path);
	return count_of(text, "\n");
}

static const char *write_fixture_rows(const char *name, enum log_encoding encoding)
{
	struct log_writer *writer =
		open_log((struct log_writer_config){ .path = test_path(name), .encoding = encoding });
	struct row *busy = row_at(1), *reset = row_at(2), *idle = row_at(3);
	struct process game = { .pid = 42, .name = "game", .engine_pct = { 60 }, .vram_mib = 2048, .gtt_mib = 64 };

	busy->mono_ns += MICROSECOND;
	busy->interval_ns += MICROSECOND;
	busy->samples = 1000;
	busy->processes = process_list_copy(&(struct process_list){ .process = &game, .count = 1 });
	memcpy(busy->value, (double[]){ 61.2504, 24, 255, 180.5 }, 4 * sizeof(double));
	reset->interval_ns -= MICROSECOND;
	reset->state = STATE_RESET;
	events_parse(&reset->events, "reset;marker: a \"big\", slow scene");
	idle->samples = 998;
	idle->processes = memory_new(1, sizeof(*idle->processes));
	memcpy(idle->value, (double[]){ 0, 0, 255, 7.125 }, 4 * sizeof(double));
	CHECK(!put(writer, busy) && !put(writer, reset) && !put(writer, idle) && !log_writer_close(writer, &err));
	return test_read(test_path(name), NULL);
}

/* Takes out text that must be there. */
static void remove_added(char *text, const char *added)
{
	CHECK_CONTAINS(text, added);

	char *at = strstr(text, added);

	memmove(at, at + strlen(added), strlen(at + strlen(added)) + 1);
}

TEST(rows_are_written_as_in_the_fixtures_of_format_1)
{
	CHECK_TEXT(write_fixture_rows("a.csv", LOG_CSV), test_read(FIXTURE ".csv", NULL));

	char lines[2048];

	text_copy(lines, sizeof(lines), write_fixture_rows("a.jsonl", LOG_JSONL));
	remove_added(lines, ",\"codec_pct\":0");
	remove_added(lines, ",\"cpu_pct\":0,\"top_thread_pct\":0,\"top_thread\":null,\"rss_mib\":0,\"container\":null");
	remove_added(lines, ",\"user_queue\":false,\"pid_is_hosts\":false");
	CHECK_TEXT(lines, test_read(FIXTURE ".jsonl", NULL));
}

TEST(text_never_becomes_a_formula)
{
	static const char *const cases[][2] = {
		{ "=1+1", "'=1+1" },	     { "+1", "'+1" },	      { "-2", "'-2" },
		{ "@SUM(A1)", "'@SUM(A1)" }, { " =1", "' =1" },	      { "\t=1", "?=1" },
		{ "a\n=1", "a?=1" },	     { "a;=1", "\"a;'=1\"" }, { "marker: -1", "marker: -1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char cell[64] = "";
		FILE *stream = fmemopen(cell, sizeof(cell), "w");

		log_encode_cell(stream, cases[i][0]);
		fclose(stream);
		CHECK_TEXT(cell, cases[i][1]);
	}
}

TEST(the_metadata_of_format_1_is_read_and_written_back_alike)
{
	struct log_meta *meta;

	CHECK_INT(log_meta_read(FIXTURE ".csv.gz", &meta, &err), 0);
	CHECK_TEXT(meta->mesa, "24.2.8");
	CHECK_TEXT(meta->command, "game --level 'big scene'");
	CHECK_TEXT(dict_get(&meta->environment, "AMD_DEBUG"), "nodcc");
	CHECK_INT(meta->interval_ns, SECOND);
	CHECK_TEXT(dict_get(&meta->card[0].facts, FACT_POWER_CAP), "255");
	CHECK_INT(log_meta_write(meta, test_path("b.csv"), &err), 0);

	struct json_object *written = json_object_from_file(test_path("b.csv.meta.json"));
	struct json_object *fixture = json_object_from_file(FIXTURE ".csv.meta.json");

	CHECK(fixture && json_object_equal(written, fixture));
	json_object_put(written);
	json_object_put(fixture);
	log_meta_free(meta);
}

TEST(metadata_that_is_wrong_or_newer_is_refused_by_name)
{
	static const char *const wrong[] = { "", "[1]", "{\"version\": 1", "{}", "time,gpu\n" };
	static const char newer[] = "{\"version\": 2}", odd[] = "{\"version\":1,\"cards\":[3],\"kernel\":7}";
	struct log_meta *meta;

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		CHECK_INT(log_meta_parse(wrong[i], strlen(wrong[i]), "x.meta.json", &meta, &err), -EBADMSG);
	CHECK_CONTAINS(err.text, "x.meta.json");
	CHECK_INT(log_meta_parse(newer, strlen(newer), "x", &meta, &err), -ENOTSUP);
	CHECK_INT(log_meta_parse(odd, strlen(odd), "x", &meta, &err), 0);
	CHECK(!meta->card_count && !*meta->kernel);
	log_meta_free(meta);
}

TEST(append_keeps_every_whole_line_wherever_a_log_was_torn)
{
	uint64_t seed = 1;

	for (int trial = 0; trial < 60; trial++) {
		enum log_encoding encoding = trial % 2 ? LOG_JSONL : LOG_CSV;
		size_t size;
		const char *whole = test_read(encoding == LOG_CSV ? FIXTURE ".csv" : FIXTURE ".jsonl", &size);
		size_t kept = random_below(&seed, (uint32_t)size), nuls = 1 + random_below(&seed, 300000);
		char *torn = memcpy(memory_new(1, kept + nuls), whole, kept);
		const char *newline = strrchr(torn, '\n');
		const char *path = test_write("torn", torn, kept + (newline ? nuls : 9));
		int lines = MAX(count_of(torn, "\n"), encoding == LOG_CSV);

		write_seconds((struct log_writer_config){ .path = path, .encoding = encoding, .append = true }, 4, 5);
		CHECK_INT(lines_in(path), lines + 2);
		CHECK(!strncmp(test_read(path, NULL), whole, newline ? (size_t)(newline - torn) : 0));
		free(torn);
	}
}

TEST(append_keeps_a_last_row_that_lacks_only_its_newline)
{
	size_t size;
	const char *whole = test_read(FIXTURE ".csv", &size), *path = test_write("a.csv", whole, size - 1);

	write_seconds((struct log_writer_config){ .path = path, .append = true }, 4, 4);
	CHECK(text_after(test_read(path, NULL), whole));
	CHECK_CONTAINS(test_read(path, NULL), ",gap: logging began again\n");
}

TEST(append_refuses_other_files_and_leaves_them_alone)
{
	static const char *const others[] = { "time,mono_s,interval_s,gpu,samples,state,gpu.busy_pct,event\n1,2",
					      "my notes, with no newline", "{\"time\":\"x\"}\n" };
	struct log_writer *writer;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		const char *path = test_write("a.csv", others[i], strlen(others[i]));

		CHECK_INT(try_open((struct log_writer_config){ .path = path, .append = true }, NULL, &writer),
			  -EBADMSG);
		CHECK_TEXT(test_read(path, NULL), others[i]);
	}
	write_seconds((struct log_writer_config){ .path = test_path("a.csv"), .append = true, .replace = true }, 1, 1);
	CHECK_TEXT(test_read(test_path("a-part000001.csv"), NULL), others[2]);
}

TEST(a_second_writer_is_refused_even_with_force)
{
	const char *path = test_path("a.csv");
	struct log_writer *first = open_log((struct log_writer_config){ .path = path }), *second;

	put(first, row_at(1));
	CHECK_INT(try_open((struct log_writer_config){ .path = path }, NULL, &second), -EEXIST);
	CHECK_INT(try_open((struct log_writer_config){ .path = path, .append = true }, NULL, &second), -EBUSY);
	CHECK_INT(try_open((struct log_writer_config){ .path = path, .replace = true }, NULL, &second), -EBUSY);
	CHECK_INT(lines_in(path), 2);
	log_writer_close(first, &err);
}

TEST(parts_hold_the_asked_time_and_only_the_oldest_are_removed)
{
	struct log_writer_config config = { .path = test_path("n.csv"), .rotate_ns = 10 * SECOND, .keep = 2 };
	const char *bystander = test_write("n-part1.csv", "mine", 4);
	struct log_writer *writer;

	write_seconds(config, 1, 45);
	CHECK_INT(log_parts_find(config.path).count, 2);
	CHECK_INT(lines_in(test_path("n-part000003.csv")), 11);
	CHECK_CONTAINS(test_read(test_path("n-part000004.csv"), NULL), "event\n2026-01-01T00:00:31.000Z");
	CHECK_INT(lines_in(config.path), 6);
	CHECK_TEXT(test_read(bystander, NULL), "mine");
	unlink(config.path);
	CHECK_INT(try_open(config, NULL, &writer), -EEXIST);
	config.append = true;
	write_seconds(config, 50, 60);
	CHECK_INT(log_parts_find(config.path).newest, 5);
}

TEST(parts_keep_to_the_asked_size_and_lose_no_row)
{
	struct log_writer_config config = { .path = test_path("n.csv"), .rotate_bytes = 1000 };
	int rows;

	write_seconds(config, 1, 100);
	rows = lines_in(config.path) - 1;
	for (uint64_t part = 1; part <= log_parts_find(config.path).newest; part++) {
		char *path = log_part_path(config.path, part);

		CHECK_NEAR(strlen(test_read(path, NULL)), 960, 40);
		rows += lines_in(path) - 1;
		free(path);
	}
	CHECK_INT(rows, 100);
}

static void limit_file_size(rlim_t bytes)
{
	signal(SIGXFSZ, SIG_IGN);
	CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ bytes, RLIM_INFINITY }));
}

TEST(every_row_that_a_full_disk_refuses_is_written_later_or_counted)
{
	const char *path = test_path("a.csv"), *gap;
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });
	const int total = 30000;

	limit_file_size(1000);
	for (int second = 1; second < total; second++)
		put(writer, row_at(second));
	limit_file_size(RLIM_INFINITY);
	CHECK(lines_in(path) < 20);
	CHECK_CONTAINS(log_writer_notice(writer), "a.csv");
	CHECK(!log_writer_notice(writer));
	CHECK_INT(put(writer, row_at(total)), 0);
	CHECK_INT(log_writer_close(writer, &err), 0);
	CHECK_INT(count_of(test_read(path, NULL), "disk full"), 1);
	CHECK((gap = strstr(test_read(path, NULL), "gap: ")));
	CHECK_INT(lines_in(path) - 1 + atoi(gap + strlen("gap: ")), total);
}

TEST(rows_that_never_reach_the_file_make_the_close_fail)
{
	struct log_writer *writer = open_log((struct log_writer_config){ .path = test_path("a.csv") });

	limit_file_size(120);

	int cause = put(writer, row_at(1)), closed = log_writer_close(writer, &err);

	limit_file_size(RLIM_INFINITY);
	CHECK(cause == -EFBIG && closed == -EFBIG);
	CHECK_INT(lines_in(test_path("a.csv")), 1);
}

TEST(a_pipe_that_nobody_reads_blocks_nothing_and_holds_whole_rows)
{
	static char piped[1 << 20];
	const char *path = test_path("pipe");
	int reader = mkfifo(path, 0600) ?: open(path, O_RDONLY | O_NONBLOCK), cause = 0;
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });

	signal(SIGPIPE, SIG_IGN);
	for (int second = 1; second < 3000; second++)
		cause = put(writer, row_at(second));
	CHECK_INT(cause, -EAGAIN);
	CHECK_INT(log_writer_pollfd(writer).events, POLLOUT);
	CHECK(read(reader, piped, sizeof(piped) - 1) > 0 && text_ends_with(piped, "\n"));
	close(reader);
	CHECK_INT(log_writer_flush(writer), -EPIPE);
	CHECK_INT(log_writer_close(writer, &err), 0);
}

TEST(the_metadata_gains_the_first_power_cap_and_keeps_earlier_runs)
{
	const char *path = test_path("a.csv");
	struct log_meta *meta;

	for (int run = 1; run <= 2; run++) {
		struct log_writer *writer;
		struct row *row = row_at(run);

		log_meta_add_card(meta = log_meta_new(), &(struct card){ .gpu = "sim:0000:03:00.0" });
		CHECK_INT(try_open((struct log_writer_config){ .path = path, .append = true }, meta, &writer), 0);
		row_set(row, METRIC_POWER_CAP, 100 * run);
		put(writer, row);
		CHECK_CONTAINS(test_read(test_path("a.csv.meta.json"), NULL), "\"power_cap_w\": \"100\"");
		log_writer_close(writer, &err);
		log_meta_free(meta);
	}
	CHECK_INT(log_meta_read(path, &meta, &err), 0);
	CHECK_TEXT(dict_get(&meta->card[0].facts, FACT_POWER_CAP), "200");
	CHECK_INT(json_object_array_length(json_object_object_get(meta->extra, "earlier")), 1);
	log_meta_free(meta);
}

TEST(taking_rows_back_leaves_what_the_file_held_before)
{
	struct log_writer_config config = { .path = test_path("a.csv"), .append = true };

	for (int run = 0; run < 2; run++) {
		struct log_writer *writer = open_log(config);

		CHECK(!put(writer, row_at(1)) && !put(writer, row_at(2)) && log_writer_take_back(writer));
		CHECK(!put(writer, row_at(3)) && !log_writer_close(writer, &err));
		CHECK_INT(lines_in(config.path), 2 + run);
		CHECK_INT(count_of(test_read(config.path, NULL), "mono_s"), 1);
		CHECK_INT(count_of(test_read(config.path, NULL), "gap: "), run);
	}
}

TEST(rows_in_a_finished_part_are_not_taken_back)
{
	struct log_writer_config config = { .path = test_path("a.csv"), .rotate_ns = 2 * SECOND };
	struct log_writer *writer = open_log(config);

	for (int second = 1; second <= 3; second++)
		CHECK_INT(put(writer, row_at(second)), 0);
	CHECK(!log_writer_take_back(writer) && !log_writer_close(writer, &err));
	CHECK_INT(lines_in(test_path("a-part000001.csv")), 3);
	CHECK_INT(lines_in(config.path), 2);
}

TEST(the_events_of_dropped_rows_reach_the_next_row_that_is_written)
{
	const char *path = test_path("a.csv");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });

	limit_file_size(1000);
	for (int second = 1; second < 30000; second++) {
		struct row *row = row_at(second);

		if (second == 29000)
			events_parse(&row->events, "reset;marker: 7");
		put(writer, row);
	}
	limit_file_size(RLIM_INFINITY);
	CHECK(!put(writer, row_at(30000)) && !log_writer_close(writer, &err));
	CHECK_CONTAINS(test_read(path, NULL), " rows could not be written;reset;marker: 7\"\n");
}

TEST(a_deleted_or_truncated_log_begins_again_with_a_header_and_an_event)
{
	const char *path = test_path("logs/a.csv");

	for (int harm = 0; harm < 3; harm++) {
		mkdir(test_path("logs"), 0777);

		struct log_writer *writer = open_log((struct log_writer_config){ .path = path, .replace = true });

		put(writer, row_at(1));
		CHECK_INT(harm ? unlink(path) : truncate(path, 0), 0);
		CHECK(harm < 2 || !rmdir(test_path("logs")));
		CHECK(!put(writer, row_at(2)) && !put(writer, row_at(3)));
		CHECK_CONTAINS(log_writer_notice(writer), harm ? "deleted" : "truncated");
		CHECK_OK(log_writer_close(writer, &err));
		CHECK(text_after(test_read(path, NULL), "time,mono_s,"));
		CHECK_INT(lines_in(path), 3);
		CHECK_INT(count_of(test_read(path, NULL), "gap: the file was"), 1);
	}
}

TEST(a_log_that_an_editor_saves_over_keeps_the_rows_written_while_it_was_open)
{
	const char *path = test_path("a.csv");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });

	put(writer, row_at(1));

	const char *loaded = test_read(path, NULL), *saved = test_write_text("saved", loaded);

	CHECK(!put(writer, row_at(2)) && !put(writer, row_at(3)) && !rename(saved, path));
	CHECK(!put(writer, row_at(4)) && !log_writer_close(writer, &err));
	CHECK_INT(lines_in(path), 5);
	CHECK_INT(count_of(test_read(path, NULL), "T00:00:02"), 1);
}

TEST(a_file_that_takes_the_logs_place_is_left_alone)
{
	const char *path = test_path("a.csv");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });

	CHECK(!put(writer, row_at(1)) && !rename(test_write_text("mine", "my notes"), path));
	CHECK_INT(put(writer, row_at(2)), 0);
	CHECK_CONTAINS(log_writer_notice(writer), "a_2.csv");
	CHECK_OK(log_writer_close(writer, &err));
	CHECK_TEXT(test_read(path, NULL), "my notes");
	CHECK_INT(lines_in(test_path("a_2.csv")), 2);
}

TEST(a_log_that_was_moved_away_goes_on_under_its_name_and_loses_no_row)
{
	const char *path = test_path("a.csv"), *moved = test_path("moved.csv");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });

	CHECK(!put(writer, row_at(1)) && !rename(path, moved));
	for (int second = 2; second <= 10; second++)
		CHECK_INT(put(writer, row_at(second)), 0);
	CHECK_OK(log_writer_close(writer, &err));
	CHECK(lines_in(moved) <= 4);
	CHECK_INT(lines_in(moved) + lines_in(path), 12);
}

TEST(a_deleted_log_that_cannot_be_made_again_fails_the_close)
{
	const char *path = test_write_text("logs/a.csv", "");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path, .replace = true });

	CHECK(!unlink(path) && !rmdir(test_path("logs")));
	test_write_text("logs", "now a file");
	CHECK(put(writer, row_at(1)) < 0 && log_writer_close(writer, &err) < 0);
	CHECK_CONTAINS(err.text, "1 rows were not written");
}

/* test_read() would unpack it, with zlib's own reader, and fail unless it is whole. Free the result. */
static char *read_packed(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	char *bytes = memory_new(1, *size = (size_t)lseek(fd, 0, SEEK_END));

	CHECK_INT(pread(fd, bytes, *size, 0), *size);
	close(fd);
	return bytes;
}

TEST(a_compressed_log_is_whole_after_every_row_and_has_the_text_of_a_plain_one)
{
	for (enum log_encoding encoding = 0; encoding < LOG_ENCODING_COUNT; encoding++) {
		struct log_writer_config plain = { test_path("a"), encoding, .replace = true }, packed = plain;

		packed.path = test_path("a.gz");

		struct log_writer *writers[] = { open_log(plain), open_log(packed) };

		for (int second = 1; second <= 20; second++) {
			CHECK(!put(writers[0], row_at(second)) && !put(writers[1], row_at(second)));
			CHECK_TEXT(test_read(packed.path, NULL), test_read(plain.path, NULL));
		}
		CHECK(!log_writer_close(writers[0], &err) && !log_writer_close(writers[1], &err));
	}
}

/* The whole lines that gzread() finds before a cut. */
static int lines_before_cut(const char *path)
{
	static char text[1 << 16];
	gzFile file = gzopen(path, "rb");
	int got = gzread(file, text, sizeof(text) - 1);

	gzclose(file);
	text[MAX(got, 0)] = '\0';
	return count_of(text, "\n");
}

static int rows_read_from(const char *path)
{
	struct row_source *source;
	const struct row *row;
	int rows = 0, ret;

	CHECK_OK(reader_open(&path, 1, NULL, &source, &err));
	while ((ret = source_next(source, &row, &err)) > 0)
		rows++;
	CHECK_OK(ret);
	source_free(source);
	return rows;
}

TEST(a_compressed_log_that_is_cut_anywhere_is_read_and_continued_with_every_whole_line)
{
	struct log_writer_config config = { .path = test_path("a.csv.gz"), .append = true };
	uint64_t seed = 2;
	size_t size;

	write_seconds(config, 1, 10);
	write_seconds(config, 11, 20);

	char *whole = read_packed(config.path, &size);

	for (size_t kept = 2; kept <= size; kept += 1 + random_below(&seed, 4)) {
		size_t nuls = random_below(&seed, 2) && whole[kept - 1] ? 16 + random_below(&seed, 40000) : 0;
		char *torn = memcpy(memory_new(1, kept + nuls), whole, kept);
		int lines = MAX(lines_before_cut(test_write("a.csv.gz", torn, kept)), 1);

		test_write("a.csv.gz", torn, kept + nuls);
		if (lines > 1)
			CHECK_NEAR(rows_read_from(config.path), lines - 0.5, 0.5);
		write_seconds(config, 21, 22);
		CHECK_INT(lines_in(config.path), lines + 2);
		CHECK_INT(rows_read_from(config.path), lines + 1);
		free(torn);
	}
	free(whole);
}

TEST(a_long_compressed_log_is_read_while_it_grows_and_can_be_continued)
{
	struct log_writer_config config = { .path = test_path("a.csv.gz"), .append = true };
	struct log_writer *writer = open_log(config);
	struct row_source *source;
	const struct row *read;
	int second = 0, rows = 0;

	while (second < 60000) {
		struct row *row = row_at(++second);

		log_writer_add(writer, row);
		row_free(row);
	}
	CHECK(!log_writer_flush(writer) && !reader_open(&config.path, 1, NULL, &source, &err));
	while (source_next(source, &read, &err) > 0)
		if (++rows % 500 == 0)
			put(writer, row_at(++second));
	CHECK(rows >= 60000 && !source->info->warnings.count);
	source_free(source);
	CHECK_OK(log_writer_close(writer, &err));
	write_seconds(config, second + 1, second + 1);
	CHECK_INT(lines_in(config.path), second + 2);
}

TEST(a_compressed_log_stays_whole_on_a_full_disk_and_catches_up)
{
	const char *path = test_path("a.csv.gz");
	struct log_writer *writer = open_log((struct log_writer_config){ .path = path });
	int cause = 0;

	limit_file_size(500);
	for (int second = 1; second < 100; second++)
		cause = put(writer, row_at(second));
	limit_file_size(RLIM_INFINITY);
	CHECK_INT(cause, -EFBIG);
	CHECK(lines_in(path) > 5);
	CHECK(!put(writer, row_at(100)) && !log_writer_close(writer, &err));
	CHECK_INT(lines_in(path), 101);
}

TEST(compressed_parts_keep_to_the_asked_size_on_disk)
{
	struct log_writer_config config = { .path = test_path("n.csv.gz"), .rotate_bytes = 2000, .keep = 2 };
	size_t size;

	write_seconds(config, 1, 500);
	CHECK_INT(log_parts_find(config.path).count, 2);

	char *path = log_part_path(config.path, log_parts_find(config.path).newest);

	free(read_packed(path, &size));
	CHECK_NEAR(size, 1900, 100);
	CHECK(text_ends_with(path, ".csv.gz") && strstr(path, "/n-part0") &&
	      text_after(test_read(path, NULL), "time,"));
	free(path);
}

TEST(append_leaves_a_compressed_log_alone_that_is_damaged_or_misnamed)
{
	struct log_writer_config config = { .path = test_path("a.csv.gz"), .append = true };
	struct log_writer *writer;
	size_t size, size_after;

	write_seconds(config, 1, 10);

	char *damaged = read_packed(config.path, &size);

	damaged[size - 6] ^= 1;
	test_write("a.csv.gz", damaged, size);
	CHECK_INT(try_open(config, NULL, &writer), -EBADMSG);

	char *after = read_packed(config.path, &size_after);

	CHECK(size_after == size && !memcmp(after, damaged, size));
	free(after);
	free(damaged);
	test_write_text("a.csv.gz", test_read(FIXTURE ".csv", NULL));
	CHECK_INT(try_open(config, NULL, &writer), -EBADMSG);
	CHECK_CONTAINS(err.text, "not compressed");
}
