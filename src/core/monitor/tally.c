#include "core/monitor/tally.h"

/* The first rule that fits wins, so that the classes exclude each other. */
static enum metric_id classify(const struct pipeline_masks *pipeline, uint32_t status, bool copying)
{
	if (!(status & pipeline->active))
		return copying ? METRIC_BREAKDOWN_COPY : METRIC_BREAKDOWN_IDLE;
	if ((status & pipeline->geometry) && !(status & pipeline->pixel))
		return METRIC_BREAKDOWN_GEOMETRY;
	if (status & pipeline->texture)
		return METRIC_BREAKDOWN_TEXTURE;
	if (status & pipeline->shader)
		return METRIC_BREAKDOWN_SHADER;
	return status & pipeline->pixel ? METRIC_BREAKDOWN_BACKEND : METRIC_BREAKDOWN_COMMAND;
}

void tally_add(struct tally *tally, const struct plan *plan, const uint32_t *values)
{
	bool dma_known = false, copying = false;

	tally->samples++;
	for (size_t i = 0; i < plan->count; i++) {
		const struct planned_register *planned = &plan->registers[i];

		if (values[i] == VALUE_UNKNOWN)
			continue;
		tally->registers[i].known++;
		for (uint32_t bits = values[i] & planned->counted; bits; bits &= bits - 1)
			tally->registers[i].set[__builtin_ctz(bits)]++;
		if (planned->status->group == BITS_SDMA && planned->work) {
			dma_known = true;
			copying |= plan_is_working(planned, values[i]);
		}
	}
	tally->dma_known += dma_known;
	tally->dma_busy += copying;
	if (plan->status_index >= 0) {
		tally->active += !!(values[plan->status_index] & plan->pipeline.active);
		tally->in_class[classify(&plan->pipeline, values[plan->status_index], copying) -
				METRIC_BREAKDOWN_IDLE]++;
	}
}

static double share(uint32_t count, uint32_t total, double rested, bool set_at_rest)
{
	return total ? 100 * ((1 - rested) * count / total + (set_at_rest ? rested : 0)) : NAN;
}

static void write_bits(const struct register_tally *tally, const struct planned_register *planned, double rested,
		       struct row *row)
{
	/* Nothing tells what the power controller did while nobody looked. */
	if (planned->status->group == BITS_GATING)
		rested = 0;
	for (uint32_t bits = planned->counted; bits; bits &= bits - 1) {
		int bit = __builtin_ctz(bits), column = planned->column[bit];

		row->value[column] = share(tally->set[bit], tally->known, rested,
					   row->columns->metric[column]->flags & METRIC_SET_WHEN_IDLE);
	}
}

void tally_write(const struct tally *tally, const struct plan *plan, double rested, struct row *row)
{
	row->samples = tally->samples;
	if (!tally->samples)
		return;
	for (size_t i = 0; i < plan->count; i++)
		write_bits(&tally->registers[i], &plan->registers[i], rested, row);
	row_set(row, METRIC_DMA_BUSY, share(tally->dma_busy, tally->dma_known, rested, false));
	if (plan->status_index < 0)
		return;
	row_set(row, METRIC_GPU_BUSY, share(tally->active, tally->samples, rested, false));
	for (enum metric_id id = METRIC_BREAKDOWN_IDLE; id <= METRIC_BREAKDOWN_COPY; id++)
		if (id != METRIC_BREAKDOWN_COPY || tally->dma_known)
			row_set(row, id,
				share(tally->in_class[id - METRIC_BREAKDOWN_IDLE], tally->samples, rested,
				      id == METRIC_BREAKDOWN_IDLE));
}
