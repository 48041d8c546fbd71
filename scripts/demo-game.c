/* Stands in for the game of a demo under `wavetop log --demo=SCENARIO --hud`. It plays the same scenario on a simulator
 * of its own, and writes each frame's time as Mesa's HUD does. `make examples` uses it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "log/frames/anchors.h"
#include "sim/kernel/kernel.h"

static void play(struct sim_card *card, int64_t duration_ns, FILE *dump)
{
	for (int64_t end_ns = card->now_ns + duration_ns; card->now_ns < end_ns;) {
		int64_t frame_ns = (int64_t)ceil(1e9 / card->run.frame_hz);

		sim_card_advance(card, card->now_ns + frame_ns);
		timebase_sleep_until(timebase_real(), card->now_ns);
		fprintf(dump, "%.3f\n", (double)frame_ns / MILLISECOND);
		fflush(dump);
	}
}

int main(int argc, char **argv)
{
	const char *directory = getenv("GALLIUM_HUD_DUMP_DIR");
	struct error err = { 0 };
	struct host *host;
	char path[4096];

	if (argc != 3 || !directory) {
		fputs("usage: wavetop log --demo=SCENARIO --hud -o FILE -- demo-game SCENARIO SECONDS\n", stderr);
		return 2;
	}
	if (sim_demo_new(argv[1], &host, &err) < 0) {
		fprintf(stderr, "demo-game: %s\n", err.text);
		return 2;
	}

	FILE *dump = fopen(text_format(path, sizeof(path), "%s/" HUD_PRIVATE_NAME, directory), "we");

	if (!dump) {
		perror(path);
		return 1;
	}
	play(&sim_of(host)->card[0], strtol(argv[2], NULL, 10) * SECOND, dump);
	return fclose(dump) != 0;
}
