/* What is known of a card apart from its rows, whether it is live or in a log. Unknown text is empty. */
#pragma once
#include "base/dict.h"
#include "metric/row.h"

/* The size of the comma-separated list of cards that -d gives. */
#define CARD_LIST_MAX 1024

struct card {
	char gpu[GPU_ID_MAX]; /* As in its rows. */
	char name[96];
	char gfx[16]; /* "gfx1030" */
	bool apu; /* Its power includes the CPU, and its VRAM is a carve-out. */
	struct dict facts; /* "chip", "driver", "vbios", "pci_id", ... */
	struct dict absent; /* Why the card lacks a metric, by key; "REGISTER.*" stands for all bits of a register. */
};

/* A fact of the cards whose gpu.busy_pct is a sensor reading. */
#define FACT_BUSY_SOURCE "busy_source"

/* Whether the card's figure for the metric is a share of register samples. `card` may be NULL. */
bool card_samples(const struct card *card, const struct metric *metric);
/* Why the card has no value for the key; NULL if no reason is known. */
const char *card_why_absent(const struct card *card, const char *key);
void card_clear(struct card *card);
