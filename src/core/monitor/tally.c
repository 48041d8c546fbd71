#include "core/monitor/tally.h"

#include "base/memory.h"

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

enum metric_id tally_add(struct tally *tally, const struct plan *plan, const uint32_t *values)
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
	if (plan->status_index < 0)
		return METRIC_COUNT;

	enum metric_id kind = classify(&plan->pipeline, values[plan->status_index], copying);

	tally->active += !!(values[plan->status_index] & plan->pipeline.active);
	tally->inactive_dma_known += dma_known && !(values[plan->status_index] & plan->pipeline.active);
	tally->in_class[kind - METRIC_BREAKDOWN_IDLE]++;
	return kind;
}

static double share(uint32_t count, uint32_t total)
{
	return total ? 100.0 * count / total : NAN;
}

void tally_write(const struct tally *tally, const struct plan *plan, struct row *row)
{
	row->samples = tally->samples;
	if (!tally->samples)
		return;
	for (size_t i = 0; i < plan->count; i++) {
		for (uint32_t bits = plan->registers[i].counted; bits; bits &= bits - 1) {
			int bit = __builtin_ctz(bits);

			row->value[plan->registers[i].column[bit]] =
				share(tally->registers[i].set[bit], tally->registers[i].known);
		}
	}
	row_set(row, METRIC_DMA_BUSY, share(tally->dma_busy, tally->dma_known));
	if (plan->status_index < 0)
		return;
	row_set(row, METRIC_GPU_BUSY, share(tally->active, tally->samples));
	for (enum metric_id id = METRIC_BREAKDOWN_COMMAND; id < METRIC_BREAKDOWN_COPY; id++)
		row_set(row, id, share(tally->in_class[id - METRIC_BREAKDOWN_IDLE], tally->samples));

	/* The samples that have the copy engines divide the inactive time. */
	double inactive = share(tally->samples - tally->active, tally->samples);
	double copying = (double)tally->in_class[METRIC_BREAKDOWN_COPY - METRIC_BREAKDOWN_IDLE] /
			 MAX(tally->inactive_dma_known, 1);

	row_set(row, METRIC_BREAKDOWN_IDLE, inactive * (1 - copying));
	if (tally->dma_known)
		row_set(row, METRIC_BREAKDOWN_COPY, inactive * copying);
}
