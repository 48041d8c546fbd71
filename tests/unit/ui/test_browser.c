#include <stdlib.h>

#include "decode/waves/umr_text.h"
#include "test.h"
#include "ui/keys.h"
#include "ui/waves/browser.h"

static struct wave_capture capture;
static struct wave_browser browser;

static void open_sample(void)
{
	CHECK_INT(umr_text_read(test_read("tests/fixtures/waves/umr-gfx1030.txt", NULL), NULL, &capture, NULL), 0);
	wave_browser_set_capture(&browser, &capture);
}

static const char *drawn(int width, int height)
{
	static char *dump;
	struct canvas canvas = canvas_new(width, height, false);

	wave_browser_draw(&browser, "   first\n=> second\n", &canvas);
	free(dump);
	dump = canvas_dump(&canvas);
	canvas_free(&canvas);
	return dump;
}

TEST(enter_goes_from_groups_to_waves_to_one_wave_and_escape_goes_back)
{
	open_sample();
	CHECK_CONTAINS(drawn(80, 20), "2 of 3 waves are at s_waitcnt vmcnt(0), waiting for vector memory.");
	CHECK_CONTAINS(drawn(80, 20), "=> second");
	wave_browser_act(&browser, ACTION_OPEN);
	CHECK_CONTAINS(drawn(80, 20), "> se0.sa1.wgp1.simd2.wave1    halted   0x0000ffff");
	wave_browser_act(&browser, ACTION_DOWN);
	wave_browser_act(&browser, ACTION_OPEN);
	CHECK_CONTAINS(drawn(80, 20), "Code and registers");
	CHECK_INT(wave_browser_wave(&browser)->slot.wave, 12);
	CHECK(wave_browser_act(&browser, ACTION_BACK) && wave_browser_act(&browser, ACTION_BACK));
	CHECK(!wave_browser_act(&browser, ACTION_BACK));
}

TEST(a_filter_takes_all_its_words_and_whole_numbers)
{
	static const struct {
		const char *filter;
		size_t waves;
	} cases[] = { { "", 3 },       { "wave1", 1 }, { "VMID=4 !ended", 2 }, { "vector halted", 1 },
		      { "0x8001", 3 }, { "2010", 1 },  { "violation", 1 },     { "vmid=40", 0 } };

	open_sample();
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		wave_browser_set_filter(&browser, cases[i].filter);
		CHECK_THAT(browser.shown_wave_count == cases[i].waves, "%s: %zu", cases[i].filter,
			   browser.shown_wave_count);
	}
	CHECK_CONTAINS(drawn(80, 20), "No wave matches");
	CHECK(!wave_browser_act(&browser, ACTION_OPEN));
}

TEST(every_level_keeps_its_headline_at_any_size)
{
	open_sample();
	for (int level = LEVEL_GROUPS; level <= LEVEL_MAP; level++)
		for (int height = 1; height < 16; height++) {
			browser.level = level;
			drawn(height, height);
			CHECK_CONTAINS(drawn(20, height), "2 of 3");
		}
}
