/* The inputs follow the format strings of each generation's driver. */
#include "decode/sensors/tuning.h"
#include "test.h"

static struct dict settings;

#define PARSE(text) (dict_clear(&settings), tuning_parse_overdrive(text, sizeof(text) - 1, &settings))
#define CHECK_SETTING(key, want) CHECK_TEXT(dict_get(&settings, "tuning." key), want)

TEST(overdrive_of_every_generation_is_put_in_words)
{
	PARSE("OD_SCLK:\n0:        300MHz        750mV\n1:       1340MHz       1100mV\nOD_RANGE:\nSCLK: 300MHz 2000MHz\n");
	CHECK_SETTING("core_clock", "300 MHz at 750 mV, 1340 MHz at 1100 mV");
	CHECK_INT(settings.count, 1);
	PARSE("OD_MCLK:\n1: 875MHz\nOD_VDDC_CURVE:\n0: 800MHz 711mV\n1: 1450MHz 801mV\nOD_RANGE:\nVDDC_CURVE_SCLK[0]: 8Mhz\n");
	CHECK_SETTING("memory_clock", "up to 875 MHz");
	CHECK_SETTING("voltage_curve", "800 MHz at 711 mV, 1450 MHz at 801 mV");
	PARSE("OD_SCLK:\n0: 500Mhz\n1: 2615Mhz\n\0\0OD_RANGE:\nSCLK: 500Mhz 5000Mhz\nOD_VDDGFX_OFFSET:\n-85mV\n\0");
	CHECK_SETTING("core_clock", "500 to 2615 MHz");
	CHECK_SETTING("voltage_offset", "-85 mV");
	PARSE("OD_SCLK_OFFSET:\n150Mhz\nOD_VDDGFX_OFFSET:\n0mV\nOD_RANGE:\nSCLK_OFFSET: -500Mhz 1000Mhz\n");
	CHECK_SETTING("core_clock_offset", "+150 MHz");
	CHECK_SETTING("voltage_offset", "0 mV");
	PARSE("OD_SCLK\n0:       200Mhz\n1:      1600Mhz\nCCLK_RANGE in Core0:\n0:       1400Mhz\n1:       3500Mhz\n");
	CHECK_SETTING("core_clock", "200 to 1600 MHz");
	CHECK_SETTING("cpu_clock", "1400 to 3500 MHz");
}

TEST(a_present_clock_is_no_setting)
{
	PARSE("OD_SCLK:\n0: 1500Mhz *\nOD_VDDC:\n0: 900mV *\n");
	CHECK_INT(settings.count, 0);
}

TEST(fan_settings_are_put_in_words)
{
	PARSE("OD_FAN_CURVE:\n0: 40C 25%\n1: 90C 80%\nOD_RANGE:\nFAN_CURVE(hotspot temp): 25C 100C\n");
	CHECK_SETTING("fan_curve", "25% at 40 C, 80% at 90 C");
	PARSE("OD_FAN_CURVE:\n0: 0C 0%\n1: 0C 0%\nFAN_ZERO_RPM_ENABLE:\n1\nOD_ACOUSTIC_LIMIT:\n3200\n");
	CHECK_SETTING("fan_curve", "not set");
	CHECK_SETTING("fan_stop", "on");
	CHECK_SETTING("fan_acoustic_limit", "3200 rpm");
}

TEST(the_power_profile_is_the_starred_one_in_lines_or_columns)
{
	static const char *const tables[] = {
		"NUM        MODE_NAME\n  0   BOOTUP_DEFAULT:   -\n  1   3D_FULL_SCREEN *:   0  100\n",
		" 0 BOOTUP_DEFAULT :\n 1 3D_FULL_SCREEN*:\n      0(       GFXCLK)   0\n",
		"      0 BOOTUP_DEFAULT  1 3D_FULL_SCREEN* 2 POWER_SAVING    \nGfx_FPS  0  0  0\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		dict_clear(&settings);
		tuning_parse_profile(tables[i], &settings);
		CHECK_SETTING("power_profile", "3D_FULL_SCREEN");
	}
}
