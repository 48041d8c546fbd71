#include "log/read/source.h"

#include <string.h>

const struct card *run_info_card(const struct run_info *info, const char *gpu)
{
	for (size_t i = 0; i < info->card_count; i++)
		if (!strcmp(info->card[i].gpu, gpu))
			return &info->card[i];
	return NULL;
}
