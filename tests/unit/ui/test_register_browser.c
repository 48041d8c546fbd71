#include <stdlib.h>

#include "base/text.h"
#include "test.h"
#include "ui/registers/browser.h"

static struct register_browser browser;
static struct asic asic;

static void browse(const char *filter)
{
	asic_init(&asic, asic_chip_by_name("navi21"));
	browser_filter(&browser, &asic, filter);
}

static const char *frame_charts(int width, int height)
{
	static char *text;
	struct canvas canvas = canvas_new(width, height, true);

	browser_draw(&browser, &canvas);
	free(text);
	text = canvas_dump(&canvas);
	canvas_free(&canvas);
	return text;
}

TEST(the_browser_opens_on_what_any_user_may_read)
{
	struct asic_register reg;

	browse("");
	CHECK(browser_selected(&browser, &reg) && reg.by_amdgpu_ioctl);
	CHECK_CONTAINS(frame_charts(80, 21), "GRBM_STATUS2");
	CHECK_CONTAINS(frame_charts(80, 21), "Enter reads it\n");
}

TEST(a_search_finds_a_register_by_its_field_and_marks_what_changed)
{
	browse("gui_active");
	browser_show_value(&browser, 0x3028, "live");
	CHECK(!strchr(frame_charts(80, 24), '*'));
	browser_show_value(&browser, 0x80003028, "live");
	CHECK_CONTAINS(frame_charts(80, 24), "0x80003028  live");
	CHECK_CONTAINS(strstr(frame_charts(80, 24), "31 GUI_ACTIVE"), " 1*");
	browse("no such thing");
	CHECK_CONTAINS(frame_charts(80, 24), "No register or field matches");
}

TEST(a_narrow_browser_shows_the_list_or_the_fields_and_never_half_a_number)
{
	browse("SCRATCH_REG0");
	CHECK(!strstr(frame_charts(40, 10), "31:0"));
	browser.opened = true;
	browser_show_value(&browser, 0x1234abcd, "live");
	CHECK_CONTAINS(frame_charts(40, 10), "31:0");
	for (int width = 1; width < 100; width++) {
		const char *text = frame_charts(width, 1 + width % 7);

		for (const char *number = text; (number = strstr(number, "0x1")); number++)
			CHECK_THAT(text_after(number, "0x1234abcd"), "at %d columns:\n%s", width, text);
	}
}
