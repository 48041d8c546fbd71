/* Every sensor and driver counter, with DPM levels and throttle reasons. */
#include "ui/app/common_keys.h"

static void draw(struct tui *tui, void *state, struct canvas *canvas)
{
	draw_board(tui, state, BOARD_SENSORS, canvas);
}

const struct screen sensors_screen = {
	.title = "Sensors",
	.rank = 30,
	.help = "What the driver and the firmware report. Brackets mark the present DPM level. Some chips report a throttle reason at light load too: the overview's advice says when one matters.",
	.keys = board_keys,
	.state_size = sizeof(struct board),
	.draw = draw,
	.act = act_on_board,
};
