/* What FILE.meta.json adds to a run. */
#pragma once
#include "log/read/source.h"

/* Reads the metadata beside info->paths, if there is any, and describes the cards that are known. */
void run_info_describe(struct run_info *info);
/* Fills in a card of which only `gpu` is known. */
void run_info_describe_card(const struct run_info *info, struct card *card);
