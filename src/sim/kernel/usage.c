/* A DRM client's share of its card's work and memory. */
#include "sim/kernel/kernel.h"

static double engine_ns(const struct sim_client *client, const struct sim_work *now, int engine)
{
	const struct sim_work *end = client->ended ? &client->at_end : now;

	return client->work_share * (end->engine[engine] - client->at_start.engine[engine]);
}

static void add_usage(struct sim_usage *usage, const struct sim_client *client, const struct sim_work *now, double sign)
{
	for (int engine = 0; engine < ENGINE_COUNT; engine++)
		usage->engine_ns[engine] += sign * engine_ns(client, now, engine);
	usage->vram_mib += client->ended ? 0 : sign * client->vram_mib;
	usage->gtt_mib += client->ended ? 0 : sign * client->gtt_mib;
}

struct sim_usage sim_client_usage(const struct sim_client *client)
{
	struct sim_card *card = client->card;
	struct sim_work now = sim_card_work(card);
	struct sim_usage usage = { 0 };

	add_usage(&usage, client, &now, 1);
	if (!client->workload)
		return usage;
	usage.vram_mib = sim_card_vram_mib(card);
	usage.gtt_mib = sim_card_gtt_mib(card);
	for (const struct sim_client *other = card->sim->clients; other; other = other->next)
		if (other != client && other->card == card)
			add_usage(&usage, other, &now, -1);
	return usage;
}
