/* Counts the samples of one interval: each bit alone, and all of them jointly into the breakdown's classes. */
#pragma once
#include "core/monitor/plan.h"
#include "metric/average_frame.h"

/* Zeroed, it is empty. */
struct tally {
	uint32_t samples, active;
	uint32_t dma_known, dma_busy;
	uint32_t inactive_dma_known; /* A light sample may lack the copy engines. */
	uint32_t in_class[BREAKDOWN_CLASSES];
	struct register_tally {
		uint32_t known, set[32];
	} registers[PLAN_REGISTERS_MAX];
};

/* Returns the class of the sample; METRIC_COUNT if the plan has no GRBM_STATUS of the whole card. */
enum metric_id tally_add(struct tally *tally, const struct plan *plan, const uint32_t *values);
/* Sets the shares of the samples. */
void tally_write(const struct tally *tally, const struct plan *plan, struct row *row);
