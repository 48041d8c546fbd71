#include "core/monitor/plan.h"

#include <stdlib.h>

#include "base/text.h"

static bool is_sampled(const struct status_register *status, struct asic_field field)
{
	return bit_is_sampled(status, field.name, field.mask);
}

/* A copy engine's register has the engine in its name already. */
static bool is_first_xcc_only(const struct gpu *gpu, const struct status_register *status)
{
	return gpu->several_xccs && status->group != BITS_SDMA;
}

static char *column_key(char key[METRIC_KEY_MAX], const struct gpu *gpu, const struct status_register *status,
			const char *field)
{
	char bit[METRIC_KEY_MAX];

	return text_format(key, METRIC_KEY_MAX, "%s%s", is_first_xcc_only(gpu, status) ? FIRST_XCC_PREFIX : "",
			   bit_key(bit, status, field));
}

static void explain_register(struct card *card, const struct status_register *status, const char *reason)
{
	char key[METRIC_KEY_MAX];

	dict_set(&card->absent, text_lower(text_format(key, sizeof(key), "%s.*", status->name)), "%s", reason);
}

static void explain_sums(struct card *card, const char *reason)
{
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (card_samples(card, &metrics[id]) || metric_is_cadence(&metrics[id]))
			dict_set(&card->absent, metrics[id].key, "%s", reason);
}

void plan_explain_no_samples(struct card *card, const char *reason)
{
	reason = error_without_object(reason, card->gpu);
	explain_sums(card, reason);
	for (size_t i = 0; i < status_register_count; i++)
		explain_register(card, &status_registers[i], reason);
}

void plan_offer(const struct register_routes *routes, struct columns *offered, struct card *card)
{
	static const char one_xcc[] = "the registers show only the first XCC, whose bits are " FIRST_XCC_PREFIX "*";
	const struct gpu *gpu = routes->gpu;
	char key[METRIC_KEY_MAX];
	struct asic_register reg;
	struct error err;

	if (gpu->several_xccs)
		explain_sums(card, one_xcc);
	for (size_t id = 0; !gpu->several_xccs && id < METRIC_COUNT; id++)
		if (metrics[id].flags & METRIC_SAMPLED || metric_is_cadence(&metrics[id]))
			columns_add(offered, metrics[id].key);
	for (size_t i = 0; i < status_register_count; i++) {
		const struct status_register *status = &status_registers[i];

		if (!asic_find_register(&gpu->asic, status->name, &reg))
			continue;
		if (register_routes_choose(routes, &reg, &err) < 0) {
			explain_register(card, status, error_without_object(err.text, gpu->id));
			continue;
		}
		if (is_first_xcc_only(gpu, status))
			explain_register(card, status, one_xcc);
		for (size_t n = 0; n < reg.field_count; n++)
			if (is_sampled(status, asic_field_at(&reg, n)))
				columns_add(offered, column_key(key, gpu, status, asic_field_at(&reg, n).name));
	}
}

/* Those of the named fields that this chip has. The list ends with NULL. */
static uint32_t mask_of(const struct asic_register *reg, const char *const *names)
{
	struct asic_field field;
	uint32_t mask = 0;

	for (; *names; names++)
		if (asic_find_field(reg, *names, &field))
			mask |= field.mask;
	return mask;
}
#define MASK_OF(reg, ...) mask_of(reg, (const char *const[]){ __VA_ARGS__, NULL })

static bool has_breakdown(const struct columns *columns)
{
	for (size_t i = 0; i < columns->count; i++)
		if (text_after(columns->metric[i]->key, "breakdown."))
			return true;
	return false;
}

static bool is_summed(const struct planned_register *planned, const struct columns *columns)
{
	if (planned->status->group == BITS_GRBM)
		return columns->column_of[METRIC_GPU_BUSY] >= 0 || has_breakdown(columns) ||
		       plan_wants_cadence(columns);
	return planned->status->group == BITS_SDMA &&
	       (columns->column_of[METRIC_DMA_BUSY] >= 0 || has_breakdown(columns));
}

static void map_columns(struct planned_register *planned, const struct gpu *gpu, const struct columns *columns)
{
	char key[METRIC_KEY_MAX];

	for (size_t n = 0; n < planned->reg.field_count; n++) {
		struct asic_field field = asic_field_at(&planned->reg, n);
		int column = is_sampled(planned->status, field)
				     ? columns_find(columns, column_key(key, gpu, planned->status, field.name))
				     : -1;

		if (column >= 0) {
			planned->counted |= field.mask;
			planned->column[field.shift] = column;
		}
	}
}

static void find_work_bits(struct plan *plan, struct planned_register *planned)
{
	const struct asic_register *reg = &planned->reg;

	if (planned->status->group == BITS_GRBM) {
		plan->pipeline = (struct pipeline_masks){
			.active = MASK_OF(reg, "GUI_ACTIVE"),
			.geometry = MASK_OF(reg, "VGT_BUSY", "IA_BUSY", "WD_BUSY", "GE_BUSY", "PA_BUSY"),
			.texture = MASK_OF(reg, "TA_BUSY"),
			.shader = MASK_OF(reg, "SPI_BUSY"),
			.pixel = MASK_OF(reg, "SC_BUSY", "DB_BUSY", "CB_BUSY"),
		};
		planned->work = plan->pipeline.active;
	} else if (planned->status->group == BITS_SDMA) {
		planned->work = planned->idle = MASK_OF(reg, "IDLE");
	} else if (planned->status->group == BITS_SRBM) {
		planned->work = MASK_OF(reg, "UVD_BUSY", "VCE_BUSY", "VCE0_BUSY", "VCE1_BUSY");
		plan->sees_video = plan->sees_video || planned->work;
	}
}

static int by_offset(const void *a, const void *b)
{
	uint32_t first = ((const struct planned_register *)a)->reg.offset;
	uint32_t second = ((const struct planned_register *)b)->reg.offset;

	return (first > second) - (first < second);
}

void plan_make(struct plan *plan, const struct register_routes *routes, const struct columns *columns)
{
	bool whole_card = !routes->gpu->several_xccs;

	*plan = (struct plan){ .status_index = -1 };
	for (size_t i = 0; i < status_register_count && plan->count < PLAN_REGISTERS_MAX; i++) {
		struct planned_register planned = { .status = &status_registers[i] };

		if (!asic_find_register(&routes->gpu->asic, planned.status->name, &planned.reg) ||
		    register_routes_choose(routes, &planned.reg, NULL) < 0)
			continue;
		map_columns(&planned, routes->gpu, columns);
		if (!planned.counted && !(whole_card && is_summed(&planned, columns)))
			continue;
		if (whole_card)
			find_work_bits(plan, &planned);
		plan->registers[plan->count++] = planned;
	}
	qsort(plan->registers, plan->count, sizeof(*plan->registers), by_offset);
	for (size_t i = 0; whole_card && i < plan->count; i++)
		if (plan->registers[i].status->group == BITS_GRBM)
			plan->status_index = (int)i;
}
