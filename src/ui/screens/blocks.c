/* Every sampled bit, by register, with clock and power gating. */
#include "ui/app/common_keys.h"

static void draw(struct tui *tui, void *state, struct canvas *canvas)
{
	draw_board(tui, state, BOARD_BLOCKS, canvas);
}

const struct screen blocks_screen = {
	.title = "Blocks",
	.rank = 20,
	.help = "Each figure is the share of the samples in which a block was busy, which includes waiting for another block. Bits that are set when idle or clean are inverted. The selected one is explained below, with its sampling error.",
	.keys = board_keys,
	.needs_all_bits = true,
	.state_size = sizeof(struct board),
	.draw = draw,
	.act = act_on_board,
};
