#include "log/read/card_facts.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

void run_info_describe_card(const struct run_info *info, struct card *card)
{
	for (size_t i = 0; info->meta && i < info->meta->card_count; i++) {
		const struct card *known = &info->meta->card[i];

		/* A log whose gpu column was removed can still mean only one card. */
		if (strcasecmp(known->gpu, card->gpu) && (*card->gpu || info->meta->card_count > 1))
			continue;
		memcpy(card->name, known->name, sizeof(card->name));
		memcpy(card->gfx, known->gfx, sizeof(card->gfx));
		card->apu = known->apu;
		dict_update(&card->facts, &known->facts);
		dict_update(&card->absent, &known->absent);
	}
}

void run_info_describe(struct run_info *info)
{
	struct error err;

	for (size_t i = 0; !info->meta && i < info->path_count; i++) {
		int ret = log_meta_read(info->paths[i], &info->meta, &err);

		if (ret && ret != -ENOENT)
			notes_add(&info->warnings, "%s", err.text);
	}
	for (size_t i = 0; info->meta && i < info->meta->card_count; i++)
		info->simulated |= !strncmp(info->meta->card[i].gpu, "sim:", 4);
	for (size_t i = 0; i < info->card_count; i++)
		run_info_describe_card(info, &info->card[i]);
}
