/* `wavetop get` on the virtual clock. */
#include <stdlib.h>

#include "base/number.h"
#include "support/trial.h"
#include "test.h"

static struct trial trial;

static const char *get(const char *chip, const char *load, const char *line, unsigned traits)
{
	const struct scenario scenario = { chip, load, line, traits };

	if (!trial.output)
		trial_prepare(&scenario);
	trial_clear(&trial);
	trial = trial_run(&scenario, NULL);
	return trial.output;
}

TEST(get_prints_one_line_within_half_a_second)
{
	CHECK_TEXT(get("navi31", "full", "get {gpu.busy_pct},{state}", AS_USER), "100,active\n");
	CHECK(trial.audit.elapsed_ns < 500 * MILLISECOND);
	CHECK_CONTAINS(trial.messages, "SIMULATED");
}

TEST(get_reads_only_what_the_template_names)
{
	CHECK(strtod(get("navi31", "full", "get {temp.edge_c}", 0), NULL) > 20);
	CHECK_INT(trial.audit.counts.samples, 0);
	get("navi31", "full", "get {gpu.busy_pct} --count 5", 0);
	CHECK(trial.audit.counts.firmware_reads <= 1); /* To learn what the card offers. */
	CHECK_NEAR((double)trial.audit.counts.register_reads, 5000, 10);
}

TEST(get_gives_a_sleeping_card_no_load_and_no_temperature)
{
	CHECK_TEXT(get("navi23", "idle", "get {gpu.busy_pct},{temp.edge_c},{state}", ASLEEP), "0,n/a,asleep\n");
	CHECK_INT(trial.audit.counts.wakeups, 0);
}

TEST(get_streams_no_load_once_polling_has_paused)
{
	const char *lines = get("navi21", "idle", "get {gpu.busy_pct},{state},{temp.edge_c} -i 3s --count 5", 0);

	CHECK_CONTAINS(lines, "\n0,idle,");
	CHECK(!strstr(lines, "idle,n/a") && !strstr(lines, "n/a,"));
	CHECK(trial.audit.counts.samples < 2000);
	CHECK_NEAR(seconds_of(trial.audit.elapsed_ns), 15, 0.2);
}

TEST(get_holds_a_sensor_between_its_readings)
{
	CHECK(!strstr(get("navi31", "full", "get {temp.edge_c} -i 20ms --count 30", 0), "n/a"));
	CHECK_INT(trial.status, 0);
}

TEST(get_says_why_a_card_never_has_a_metric)
{
	CHECK_TEXT(get("navi31", "full", "get {ta_status.busy_pct},{frame.rate_fps}", AS_USER), "n/a,n/a\n");
	CHECK_CONTAINS(trial.messages, "ta_status.busy_pct is n/a: ");
	CHECK_CONTAINS(trial.messages, "root");
	CHECK_CONTAINS(trial.messages, "frame.rate_fps is n/a: ");
}

TEST(get_names_the_place_of_a_wrong_key_and_the_nearest)
{
	CHECK_TEXT(get("navi31", "full", "get T={temp.egde_c}", 0), "");
	CHECK_INT(trial.status, 2);
	CHECK_CONTAINS(trial.messages, "column 3: {temp.egde_c}: no such metric: did you mean temp.edge_c?");
	get("navi31", "full", "get {gpu}{gpu.busy}", 0);
	CHECK_CONTAINS(trial.messages, "column 6: {gpu.busy}: no such metric: did you mean gpu.busy_pct?");
}
