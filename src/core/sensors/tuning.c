/* Undervolting, overdrive, the fan's settings and the power profile, as a row's details. */
#include "decode/sensors/tuning.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/sensors/sources.h"

static const char *const overdrive_files[] = {
	"pp_od_clk_voltage",
	"gpu_od/fan_ctrl/fan_curve",
	"gpu_od/fan_ctrl/acoustic_limit_rpm_threshold",
	"gpu_od/fan_ctrl/acoustic_target_rpm_threshold",
	"gpu_od/fan_ctrl/fan_target_temperature",
	"gpu_od/fan_ctrl/fan_minimum_pwm",
	"gpu_od/fan_ctrl/fan_zero_rpm_enable",
	"gpu_od/fan_ctrl/fan_zero_rpm_stop_temperature",
};

struct tuning {
	struct sensor_file *overdrive[ARRAY_SIZE(overdrive_files)], *profile;
	struct dict settings;
	int64_t due_ns;
};

void tuning_add(struct sensors *sensors)
{
	struct tuning *tuning = sensors->tuning = memory_new(1, sizeof(*tuning));
	const char *dir = sensors->gpu->sysfs;

	for (size_t i = 0; i < ARRAY_SIZE(overdrive_files); i++)
		tuning->overdrive[i] = sensors_file(sensors, dir, overdrive_files[i], COST_WAKES, PAGE_FILE_MAX);
	tuning->profile = sensors_file(sensors, dir, "pp_power_profile_mode", COST_WAKES, PAGE_FILE_MAX);
}

void tuning_free(struct tuning *tuning)
{
	dict_clear(&tuning->settings);
	free(tuning);
}

static bool fetch(struct sensors *sensors, struct sensor_file *file, bool *try_again)
{
	int ret = file ? sensors_fetch(sensors, file, 0) : -ENOENT;

	*try_again |= ret == -EAGAIN || ret == -EPERM || ret == -EBUSY;
	return ret == 0;
}

/* The profiles cost a firmware table each, and a log keeps only the first reading. So it reads them once. */
static void read_settings(struct sensors *sensors, struct tuning *tuning)
{
	bool try_again = false;

	for (size_t i = 0; i < ARRAY_SIZE(overdrive_files); i++)
		if (fetch(sensors, tuning->overdrive[i], &try_again))
			tuning_parse_overdrive(tuning->overdrive[i]->data, (size_t)tuning->overdrive[i]->size,
					       &tuning->settings);
	if (fetch(sensors, tuning->profile, &try_again))
		tuning_parse_profile(tuning->profile->data, &tuning->settings);
	tuning->due_ns = try_again || sensors->details ? host_now(sensors->host) + SETTING_AGE_NS : NEVER;
}

void tuning_report(struct sensors *sensors, struct row *reading)
{
	struct tuning *tuning = sensors->tuning;

	if (host_now(sensors->host) >= tuning->due_ns && sensors_may_wake(sensors))
		read_settings(sensors, tuning);
	dict_update(&reading->details, &tuning->settings);
}
