/* The status registers that are sampled, and what their bits mean. All from names, so a log needs no chip to be read.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "metric/metric.h"

/* The key prefix of a bit that covers only the first of a card's XCCs. */
#define FIRST_XCC_PREFIX "xcc0."

/* The panels that the bits fall into. */
enum bit_group {
	BITS_GRBM,
	BITS_GRBM2,
	BITS_SHADER_ENGINE,
	BITS_SRBM, /* With the memory hub. */
	BITS_TA,
	BITS_GEOMETRY,
	BITS_CP,
	BITS_CP_STALLED,
	BITS_SDMA,
	BITS_VIDEO,
	BITS_GATING,
};

/* Whether a light sample has these bits: they are all that the breakdown, the advice and the power policy need. */
static inline bool bit_group_is_light(enum bit_group group)
{
	return group == BITS_GRBM || group == BITS_SDMA || group == BITS_SRBM || group == BITS_VIDEO;
}

struct status_register {
	const char *name; /* The kernel's. */
	enum bit_group group;
	int instance; /* Which shader engine or copy engine. */
	bool needs_root;
	const char *scope; /* Ends a sentence of help. */
};

/* GRBM_STATUS is first. */
extern const struct status_register status_registers[];
extern const size_t status_register_count;

/* Whether a field is a single activity bit, unlike request flags and FIFO depths. `field` is case-insensitive. */
bool bit_is_sampled(const struct status_register *reg, const char *field, uint32_t mask);
/* "grbm_status.ta_busy_pct". Returns `key`. */
char *bit_key(char key[METRIC_KEY_MAX], const struct status_register *reg, const char *field);

struct bit_description {
	const struct status_register *reg;
	enum bit_group group;
	bool first_xcc;
	unsigned flags; /* enum metric_flag */
	char label[48]; /* Names the block, so that it fits the busy share for either bit polarity. */
	char source[METRIC_KEY_MAX];
	char help[512];
};

/* False if `key` is not that of a register bit. */
bool bit_describe(const char *key, struct bit_description *out);
