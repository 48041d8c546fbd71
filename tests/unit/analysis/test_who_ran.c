#include <unistd.h>

#include "analysis/run.h"
#include "analysis/who_ran.h"
#include "log/processes/process_log.h"
#include "test.h"

#define EPOCH_NS (1700000000 * SECOND)

static struct run_info info = { .name = "night", .card = { { .gpu = "a" }, { .gpu = "b" } }, .card_count = 2 };
static struct who_ran who_ran = { .info = &info };

static struct process worker(int pid, uint64_t started, double gfx_pct, double vram_mib)
{
	return (struct process){ .pid = pid,
				 .started = started,
				 .name = "worker",
				 .engine_pct[ENGINE_GFX] = gfx_pct,
				 .vram_mib = vram_mib,
				 .compute_units = NAN };
}

static struct process rocm(int pid, double compute_units)
{
	struct process process = worker(pid, 1, 0, 100);

	process.rocm = true;
	process.engine_pct[ENGINE_COMPUTE] = NAN;
	process.compute_units = compute_units;
	return process;
}

/* A second at 200 W that ends at `end_s`. Valid until the next. */
static struct row *row_at(int end_s, double busy_pct, const struct process *processes, size_t count)
{
	static struct row *row;

	if (!row) {
		struct columns *columns = columns_new();

		columns_add(columns, "gpu.busy_pct");
		columns_add(columns, "energy.gpu_j");
		row = row_new(columns);
	}
	row_clear(row);
	text_copy(row->gpu, sizeof(row->gpu), "a");
	row->mono_ns = end_s * SECOND;
	row->time_ns = EPOCH_NS + row->mono_ns;
	row->interval_ns = SECOND;
	row_set(row, METRIC_GPU_BUSY, busy_pct);
	row_set(row, METRIC_ENERGY_GPU, 200);
	if (processes)
		row->processes = process_list_copy(
			&(struct process_list){ .process = (struct process *)processes, .count = count });
	return row;
}

#define ROW(end_s, busy_pct, ...) \
	row_at(end_s, busy_pct, (struct process[]){ __VA_ARGS__ }, ARRAY_SIZE(((struct process[]){ __VA_ARGS__ })))

static const struct process_usage *finish(size_t count)
{
	who_ran_finish(&who_ran);
	CHECK_INT(who_ran.table.count, count);
	return who_ran.table.process;
}

/* As a reader of the CSV log does, which sees rows without lists. */
static const struct process_usage *read_back(const char *name, int from_s, int to_s, size_t count)
{
	static char *path;

	path = (char *)test_path(name);
	info.paths = &path;
	info.path_count = 1;
	who_ran_clear(&who_ran);
	for (int second = from_s + 1; second <= to_s; second++)
		who_ran_add(&who_ran, row_at(second, 50, NULL, 0));
	return finish(count);
}

static void log_worker(struct process_log *log, int pid, int from_s, int to_s)
{
	for (int second = from_s + 1; second <= to_s; second++)
		CHECK_OK(process_log_add(log, ROW(second, 50, worker(pid, 1, 50, second)), &err));
}

TEST(energy_is_shared_row_by_row_and_unlisted_work_keeps_its_part)
{
	who_ran_add(&who_ran, ROW(1, 80, worker(1, 1, 60, 10), worker(2, 1, 20, 5)));
	who_ran_add(&who_ran, ROW(2, 100, worker(1, 1, 50, 30)));
	who_ran_add(&who_ran, ROW(3, 0, worker(1, 1, 0, 20)));

	const struct process_usage *usage = finish(2);

	CHECK_NEAR(usage[0].gpu_s, 1.1, 1e-9);
	CHECK_NEAR(usage[0].energy_j, 150 + 100, 1e-9);
	CHECK_NEAR(usage[0].peak_vram_mib, 30, 0);
	CHECK_NEAR(usage[1].energy_j, 50, 1e-9);
}

TEST(a_list_stands_for_the_rows_without_one)
{
	who_ran_add(&who_ran, row_at(1, 40, NULL, 0));
	who_ran_add(&who_ran, ROW(2, 40, worker(1, 1, 40, 10)));
	who_ran_add(&who_ran, row_at(3, 40, NULL, 0));
	CHECK_NEAR(finish(1)->gpu_s, 1.2, 1e-9);
}

TEST(a_reused_pid_is_another_process_and_one_on_two_cards_is_one)
{
	who_ran_add(&who_ran, ROW(1, 30, worker(7, 100, 30, 10)));
	who_ran_add(&who_ran, ROW(2, 50, worker(7, 200, 50, 10)));

	struct row *row = ROW(2, 40, worker(7, 200, 40, 15));

	row->gpu[0] = 'b';
	who_ran_add(&who_ran, row);

	const struct process_usage *usage = finish(2);

	CHECK_NEAR(usage->gpu_s, 0.9, 1e-9);
	CHECK_NEAR(usage->peak_vram_mib, 25, 0);
	CHECK_INT(usage->cards, 3);
}

TEST(rocm_work_is_estimated_or_unknown_and_never_zero)
{
	who_ran_add(&who_ran, ROW(1, 90, rocm(1, NAN), worker(9, 1, 10, 1)));
	who_ran_add(&who_ran, ROW(2, 80, rocm(2, 30), rocm(3, 10)));
	who_ran_add(&who_ran, ROW(3, 5, rocm(4, NAN), rocm(5, NAN)));

	const struct process_usage *usage = finish(6);

	CHECK(usage[0].pid == 1 && usage[0].estimated);
	CHECK_NEAR(usage[0].gpu_s, 0.8, 1e-9);
	CHECK_NEAR(usage[1].gpu_s, 0.6, 1e-9);
	CHECK_NEAR(usage[2].energy_j, 50, 1e-9);
	CHECK(usage[4].pid == 4 && isnan(usage[4].gpu_s) && isnan(usage[4].energy_j));
}

TEST(very_many_processes_fit_in_bounded_memory_and_lose_no_time)
{
	double sum_s = 0, kept_s = 0;

	srand48(1);
	for (int second = 1; second <= 5000; second++) {
		double pct = 10 * drand48();

		who_ran_add(&who_ran, ROW(second, 100, worker(1, 1, 50, 1), worker(second + 1, 1, pct, 1)));
		sum_s += 0.5 + pct / 100;
	}
	who_ran_finish(&who_ran);
	CHECK(who_ran.table.capacity <= 2 * USAGE_PROCESSES_MAX);
	for (size_t i = 0; i < who_ran.table.count; i++)
		kept_s += who_ran.table.process[i].gpu_s;
	CHECK_NEAR(kept_s + who_ran.table.others.gpu_s, sum_s, 1e-6);
	CHECK_NEAR(who_ran.table.process[0].gpu_s, 2500, 1e-6);
	CHECK_INT((int64_t)who_ran.table.count + who_ran.table.other_count, 5001);
}

TEST(the_file_gives_any_window_and_is_whole_without_being_closed)
{
	struct process_log *log = process_log_open(test_path("night.csv"), false);

	log_worker(log, 1, 0, 1000);
	CHECK_NEAR(read_back("night.csv", 0, 1000, 1)->gpu_s, 500, 5);
	CHECK_OK(process_log_close(log, &err));
	CHECK_NEAR(read_back("night.csv", 0, 1000, 1)->energy_j, 200000, 1e-3);
	CHECK_NEAR(read_back("night.csv", 703, 808, 1)->gpu_s, 52.5, 1e-6);
	CHECK_NEAR(read_back("night.csv", 10, 20, 1)->peak_vram_mib, 20, 0);
	CHECK_INT(info.warnings.count, 0);
	read_back("night.csv", 2000, 2100, 0);
	CHECK(!who_ran.recorded);
}

TEST(appending_goes_on_after_a_torn_line_and_rotation_moves_the_file)
{
	test_write_text("night.csv.processes", "{\"version\":1,\"ti");

	struct process_log *log = process_log_open(test_path("night.csv"), true);

	log_worker(log, 9, 0, 3);
	process_log_take_back(log);
	log_worker(log, 1, 0, 4);
	CHECK_OK(process_log_rotate(log, test_path("part.csv"), &err));
	log_worker(log, 2, 4, 6);
	CHECK_OK(process_log_close(log, &err));
	CHECK_NEAR(read_back("part.csv.gz", 0, 6, 1)->gpu_s, 2, 1e-6);
	CHECK_CONTAINS(info.warnings.text[0], "damaged lines");
	CHECK_INT(read_back("night.csv", 0, 6, 1)->pid, 2);
	process_log_close(process_log_open(test_path("night.csv"), false), &err);
	CHECK(access(test_path("night.csv.processes"), F_OK));
}

TEST(usage_that_could_not_be_written_is_kept_and_the_failure_is_told_once)
{
	struct process_log *log = process_log_open(test_path("later/night.csv"), false);

	CHECK_INT(process_log_add(log, ROW(1, 50, worker(1, 1, 50, 1)), &err), -ENOENT);
	log_worker(log, 1, 1, 30);
	test_write_text("later/night.csv", "");
	CHECK_OK(process_log_close(log, &err));
	CHECK_NEAR(read_back("later/night.csv", 0, 30, 1)->gpu_s, 15, 1e-6);
}

TEST(the_first_format_of_the_processes_file_opens_whole)
{
	struct row_source *source;
	const struct row *row;

	CHECK_OK(run_open((const char *[]){ "tests/fixtures/processes1/night.csv" }, 1, NULL, &source, &err));
	who_ran.info = source->info;
	while (source_next(source, &row, &err) > 0)
		who_ran_add(&who_ran, row);

	const struct process_usage *usage = finish(3);

	CHECK_TEXT(usage[0].container, "slurm:12");
	CHECK(usage[0].estimated && usage[0].energy_j == 2700 && usage[0].peak_vram_mib == 8000);
	CHECK_TEXT(usage[1].name, "blender");
	CHECK(usage[2].gpu_s == 3 && usage[2].peak_vram_mib == 64);
	CHECK_INT(who_ran.unreadable, 3);
	source_free(source);
}
