/* Which status registers a card's samples hold, and which of their bits go to which column. Fixed for a run. */
#pragma once
#include "core/device/registers.h"
#include "metric/bits.h"
#include "metric/card.h"

#define PLAN_REGISTERS_MAX 24
/* In a sample: the register was not read. A block without power also returns this. */
#define VALUE_UNKNOWN UINT32_MAX

struct planned_register {
	const struct status_register *status;
	struct asic_register reg;
	uint32_t counted; /* The bits that have columns. */
	int column[32];
	/* The GPU is busy if a bit of `work` differs from the same bit of `idle`. */
	uint32_t work, idle;
};

/* Bits of GRBM_STATUS. */
struct pipeline_masks {
	uint32_t active, geometry, texture, shader, pixel;
};

struct plan {
	size_t count;
	int status_index; /* Of GRBM_STATUS; -1 if no column needs it, or it is not the whole card's. */
	struct pipeline_masks pipeline;
	bool sees_video;
	struct planned_register registers[PLAN_REGISTERS_MAX]; /* By offset. A sample has a value for each. */
};

/* Adds the columns that the card's registers can give, and the reasons for those that this user cannot read. */
void plan_offer(const struct register_routes *routes, struct columns *offered, struct card *card);
/* Records `reason` for every sampled metric that the card would have had. */
void plan_explain_no_samples(struct card *card, const char *reason);
/* Only the registers that `columns` needs. */
void plan_make(struct plan *plan, const struct register_routes *routes, const struct columns *columns);

static inline bool plan_wants_cadence(const struct columns *columns)
{
	return columns->column_of[METRIC_CADENCE_RATE] >= 0 || columns->column_of[METRIC_CADENCE_BUSY] >= 0;
}

static inline bool plan_is_working(const struct planned_register *planned, uint32_t value)
{
	return value != VALUE_UNKNOWN && ((value ^ planned->idle) & planned->work);
}
