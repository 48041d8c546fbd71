/* The profiler against the simulator's true shares, and its statistics against made-up populations. */
#include "base/random.h"
#include "core/profile/profiler.h"
#include "core/profile/rounds.h"
#include "support/sim_probe.h"
#include "ui/keys.h"
#include "ui/profile/view.h"

static struct profile profile;
static struct sim_hot_spot truth[16];
static size_t truth_count;

static void start(const char *chip, const char *load)
{
	machine_start(chip, load);
	truth_count = sim_hot_spots(sim, 0, truth, ARRAY_SIZE(truth));
}

static int take(struct profile_request request)
{
	profile_clear(&profile);

	int ret = profile_take(gpus.gpu, &request, &profile, &err);

	check_card_is_unharmed();
	return ret;
}

static const struct profile_spot *spot_at(uint64_t pc)
{
	for (size_t i = 0; i < profile.spot_count; i++)
		if (profile.spot[i].pc == pc)
			return &profile.spot[i];
	test_fail(__FILE__, __LINE__, "no spot at %#llx", (unsigned long long)pc);
}

static struct share share_at(uint64_t pc)
{
	return profile_share(&profile, &spot_at(pc)->count);
}

TEST(shares_are_true_within_three_points_in_each_generation_and_nothing_is_written)
{
	static const char *const chips[] = { "tahiti", "hawaii", "polaris10", "vega10", "navi21", "navi31", "navi48" };
	char wait[SHADER_PHRASE_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		start(chips[i], "full");
		CHECK_INT(take((struct profile_request){ .duration_ns = 2 * SECOND }), 0);
		CHECK_INT(profile.spot_count, truth_count);
		for (size_t n = 0; n < truth_count; n++)
			CHECK_NEAR(share_at(truth[n].pc).pct, 100 * truth[n].share, 3);
		CHECK_INT(profile.spot->pc, truth->pc);
		CHECK_TEXT(profile_words_wait(wait, &profile.spot->count), "vector memory");
		CHECK_INT(profile.shader_count, 2);
		CHECK_INT(profile.shader->shader->stage, STAGE_PIXEL);
		CHECK_NEAR(profile_share(&profile, &profile.shader->count).pct, 82, 3);
		CHECK_NEAR(profile_mean_waves(&profile) / (double)sim_waves(sim, 0, NULL, 0), 1, 0.1);
		CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);
		CHECK_INT(sim_audit(sim, 0).counts.reads_while_off, 0);
	}
}

TEST(error_bars_hold_the_true_share_19_times_in_20)
{
	double held = 0, tries = 0;

	start("renoir", "rocm");
	for (int run = 0; run < 60; run++) {
		CHECK_INT(take((struct profile_request){ .duration_ns = SECOND / 4 }), 0);
		for (size_t n = 0; n < truth_count; n++, tries++)
			held += fabs(share_at(truth[n].pc).pct - 100 * truth[n].share) <=
				share_at(truth[n].pc).error_pct;
	}
	CHECK_NEAR(held / tries, 0.95, 0.04);
}

TEST(error_bars_allow_for_bursts_whose_samples_are_all_alike)
{
	uint64_t random = 5;
	double held = 0;

	for (int run = 0; run < 1000; run++) {
		struct hits part = { 0 }, whole = { 0 };

		for (int burst = 0; burst < 200; burst++) {
			unsigned group = random_below(&random, HIT_GROUPS);
			bool hit = random_unit(&random) < 0.3;

			for (int i = 0; i < 20; i++) {
				hits_add(&whole, group, 1);
				if (hit)
					hits_add(&part, group, 1);
			}
		}
		held += fabs(hits_share(&part, &whole).pct - 30) <= hits_share(&part, &whole).error_pct;
	}
	CHECK_NEAR(held / 1000, 0.95, 0.025);
}

/* Groups at 40% and 60% in turn have a standard error of 10 / sqrt(groups - 1) points. */
TEST(an_error_bar_is_students_t_of_the_printed_tables_times_the_standard_error)
{
	static const struct {
		unsigned groups;
		double t;
	} cases[] = { { 8, 2.3646 }, { 16, 2.1314 }, { 32, 2.0395 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct hits part = { 0 }, whole = { 0 };

		for (unsigned sample = 0; sample < 100 * cases[i].groups; sample++) {
			unsigned group = sample / 100;

			hits_add(&whole, group, 1);
			if (sample % 100 < (group % 2 ? 40 : 60))
				hits_add(&part, group, 1);
		}
		CHECK_NEAR(hits_share(&part, &whole).error_pct * sqrt(cases[i].groups - 1) / 10, cases[i].t, 1e-4);
	}
}

TEST(too_few_bursts_give_an_unknown_error_and_a_share_of_all_is_never_certain)
{
	struct hits hits = { 0 };

	CHECK(isnan(hits_share(&hits, &hits).pct));
	for (unsigned group = 0; group < 30; group++) {
		hits_add(&hits, group, 1);
		CHECK_INT(isnan(hits_share(&hits, &hits).error_pct) != 0, group < 7);
	}
	CHECK_NEAR(hits_share(&hits, &hits).error_pct, 10, 1e-9); /* The rule of three. */
}

TEST(slots_that_are_read_less_often_count_for_as_much_more)
{
	double weight[2] = { 0 }, reads[2] = { 0 };
	struct rounds rounds;

	rounds_init(&rounds, 200, 9);
	for (size_t slot = 0; slot < 50; slot++)
		rounds_warm(&rounds, slot);
	for (int i = 0; i < 200000; i++) {
		struct slot_pick pick = rounds_next(&rounds);

		weight[pick.slot >= 50] += pick.weight;
		reads[pick.slot >= 50]++;
	}
	CHECK(reads[0] > 2 * reads[1]);
	CHECK_NEAR(weight[0] / 200000, 50, 1);
	CHECK_NEAR(weight[1] / 200000, 150, 2);
	rounds_clear(&rounds);
}

TEST(folded_counts_add_up_to_the_samples_and_keep_the_shares)
{
	char *text;
	size_t size;
	long sum = 0, first = 0;

	start("navi31", "steady");
	take((struct profile_request){ .duration_ns = SECOND });

	FILE *out = open_memstream(&text, &size);

	profile_print_folded(out, &profile);
	fclose(out);
	for (char *rest = text, *line; *(line = strsep(&rest, "\n")); first = first ?: sum) {
		CHECK_CONTAINS(line, "SIMULATED;VMID 3;");
		sum += strtol(strrchr(line, ' '), NULL, 10);
	}
	CHECK_INT(sum, profile.all.samples);
	CHECK_NEAR(100.0 * (double)first / (double)sum, share_at(truth->pc).pct, 0.1);
	free(text);
}

TEST(an_idle_card_gives_no_samples_and_a_sleeping_one_is_not_woken)
{
	start("navi23", "idle");
	machine_wait(60 * SECOND);
	CHECK_INT(take((struct profile_request){ .duration_ns = SECOND, .halt = true }), 0);
	CHECK(!profile.reads && profile.about.notes.count == 1 && isnan(profile_mean_waves(&profile)));
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	start("navi31", "idle");
	CHECK_INT(take((struct profile_request){ .duration_ns = SECOND }), 0);
	CHECK(profile.reads && !profile.all.samples && !profile.spot_count);
	CHECK_INT(sim_audit(sim, 0).counts.reads_while_off, 0);
}

TEST(unreadable_code_keeps_its_share_and_has_no_instruction)
{
	start("navi31", "full");
	sim_set_conditions(sim, SIM_UNMAPPED_CODE | SIM_SHORT_WAVES);
	CHECK_INT(take((struct profile_request){ .duration_ns = 2 * SECOND }), 0);
	CHECK_INT(profile.spot_count, truth_count);
	CHECK_NEAR(share_at(truth->pc).pct, 100 * truth->share, 3);
	CHECK(!profile.spot->instruction && profile.spot->word == UNKNOWN);
}

static int pages_blanked;

static void read_slowly(void *buffer, ssize_t got)
{
	(void)buffer, (void)got;
	machine_wait(MILLISECOND);
}

/* The first page is read before its shader is there. */
static void read_too_early(void *buffer, ssize_t got)
{
	if (got == 4096 && !pages_blanked++)
		memset(buffer, 0, 4096);
}

TEST(code_that_is_put_into_a_page_after_it_was_read_is_seen)
{
	size_t blank = 0;

	start("mi210", "rocm");
	machine_after_reads(read_too_early);
	take((struct profile_request){ .duration_ns = SECOND });
	for (size_t i = 0; i < truth_count; i++)
		blank += !spot_at(truth[i].pc)->word;
	CHECK_INT(blank, 1);
}

TEST(halts_are_short_and_take_a_tenth_of_the_time_even_when_reads_are_slow)
{
	start("navi31", "full");
	machine_after_reads(read_slowly);
	CHECK_INT(take((struct profile_request){
			  .duration_ns = 10 * SECOND, .rate_hz = PROFILE_RATE_MAX_HZ, .halt = true }),
		  0);
	CHECK(profile.halts > 10);
	CHECK_INT(sim_audit(sim, 0).counts.halts, profile.halts);
	CHECK(sim_audit(sim, 0).counts.longest_halt_ns <= 25 * MILLISECOND);
	CHECK(profile.about.halt_ns <= SECOND + 25 * MILLISECOND);
}

TEST(no_failed_call_leaves_waves_halted)
{
	struct profile_request request = { .duration_ns = 30 * MILLISECOND, .halt = true };

	start("hawaii", "hang");

	uint64_t before = sim_call_count(sim);

	CHECK_INT(take(request), 0);
	CHECK(profile.halts > 0);
	for (uint64_t nth = sim_call_count(sim) - before; nth; nth--) {
		sim_fail_call(sim, nth, -EIO);
		take(request);
	}
}

static bool after_three_halts(const void *context)
{
	(void)context;
	return sim_audit(sim, 0).counts.halts >= 3;
}

TEST(cancelling_gives_the_profile_so_far_with_the_waves_running)
{
	start("navi31", "full");
	CHECK_INT(take((struct profile_request){
			  .duration_ns = 3600 * SECOND, .halt = true, .cancelled = after_three_halts }),
		  0);
	CHECK(profile.halts == 3 && profile.spot_count && profile.duration_ns < SECOND);
}

TEST(a_card_that_cannot_be_halted_is_sampled_as_it_runs_with_a_note)
{
	start("tahiti", "full");
	CHECK_INT(take((struct profile_request){ .duration_ns = SECOND, .halt = true }), 0);
	CHECK(!profile.halts && profile.spot_count);
	CHECK_CONTAINS(profile.about.notes.text[profile.about.notes.count - 1], "sampled as they ran");
}

TEST(a_card_that_has_fallen_off_the_bus_is_an_error_and_not_an_idle_card)
{
	start("navi31", "full");
	sim_set_conditions(sim, SIM_ALL_ONES);
	CHECK(take((struct profile_request){ .duration_ns = SECOND }) < 0);
	CHECK_CONTAINS(err.text, "all ones");
}

TEST(any_keys_at_any_size_keep_the_screens_selection_on_a_row_that_exists)
{
	struct profile_view view = { 0 };
	uint64_t random = 1;

	start("navi31", "full");
	take((struct profile_request){ .duration_ns = SECOND });
	profile_view_set(&view, &profile);
	for (int i = 0; i < 2000; i++) {
		struct canvas canvas =
			canvas_new(1 + (int)random_below(&random, 130), 1 + (int)random_below(&random, 30), i % 2);

		if (i % 7 == 0)
			profile_view_turn(&view);
		profile_view_act(&view, (int)random_below(&random, ACTION_OWN));
		profile_view_draw(&view, &canvas);
		canvas_free(&canvas);

		size_t rows = view.page == PAGE_ONE_SHADER ? (view.shader ? 3 : 5) : view.page == PAGE_SHADERS ? 2 : 8;

		CHECK_INT(view.list[view.page].count, rows);
		CHECK((size_t)view.list[view.page].selected < rows);
	}
	profile_view_set(&view, NULL);
}
