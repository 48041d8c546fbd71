#include "sim/card/card.h"

#include <string.h>

#include "base/memory.h"

#define GFXOFF_DELAY_NS (100 * MILLISECOND) /* GFX_OFF_DELAY_ENABLE in amdgpu_gfx.c */
#define FIRST_FENCE 0x1a40

void sim_card_init(struct sim_card *card, const struct sim_load *load, int64_t now_ns)
{
	card->plugged = true;
	card->added_ns = card->now_ns = card->suspend_ns = card->gfxoff_at_ns = now_ns;
	card->act_end_ns = NEVER;
	card->run = sim_run_start(load, load->frame_hz, now_ns);
	for (int engine = 0; engine < ENGINE_COUNT; engine++)
		card->earlier_work.emitted[engine] = card->earlier_work.signaled[engine] = FIRST_FENCE;
}

static bool may_suspend(const struct sim_card *card)
{
	return sim_chip_has(card->chip, CHIP_SUSPENDS) && !card->holds && sim_load_is_idle(card->run.load);
}

static bool may_gate(const struct sim_card *card)
{
	return sim_chip_has(card->chip, CHIP_GFXOFF) && card->run.load->busy + card->run.load->dma == 0;
}

/* Advances to `until_ns` with no access to the card. */
static void pass_time(struct sim_card *card, int64_t until_ns)
{
	if (may_suspend(card))
		card->asleep_ns += until_ns - CLAMP(card->suspend_ns, card->now_ns, until_ns);
	if (may_gate(card)) {
		int64_t off_ns = card->shared->gfxoff_holds ? until_ns : card->gfxoff_at_ns;

		off_ns = CLAMP(off_ns, card->now_ns, until_ns);
		card->kept_on_ns += off_ns - card->now_ns;
		card->gfxoff_ns += until_ns - off_ns;
	}
	card->now_ns = until_ns;
}

static void start_act(struct sim_card *card, const struct sim_act *act)
{
	int64_t length_ns = (int64_t)(act->seconds * 1e9);

	card->act = act;
	card->act_end_ns = length_ns ? card->now_ns + length_ns : NEVER;
	if (strcmp(act->load, "reset"))
		sim_card_set_load(card, sim_load_find(act->load), 0);
	else
		sim_card_reset(card, length_ns);
}

void sim_card_play(struct sim_card *card, const struct sim_act *script)
{
	card->script = script;
	start_act(card, script);
}

/* ROCm's queues have no timeout. */
static int64_t timeout_at(const struct sim_card *card)
{
	if ((card->run.load->traits & (LOAD_ONE_JOB | LOAD_ROCM)) != LOAD_ONE_JOB || card->job_timeout_ns == NEVER)
		return NEVER;
	return MAX(card->now_ns, card->run.start_ns + card->job_timeout_ns);
}

void sim_card_advance(struct sim_card *card, int64_t now_ns)
{
	for (int64_t at_ns; (at_ns = MIN(card->act_end_ns, timeout_at(card))) <= now_ns;) {
		pass_time(card, at_ns);
		if (at_ns == card->act_end_ns) {
			start_act(card, card->act[1].load ? card->act + 1 : card->script);
		} else {
			sim_card_reset_ring(card);
		}
	}
	pass_time(card, now_ns);
}

struct sim_work sim_card_work(struct sim_card *card)
{
	struct sim_work work = card->earlier_work;

	sim_run_add_work(&card->run, card->now_ns, &work);
	return work;
}

/* A frame rate of 0 is the load's own. */
void sim_card_set_load(struct sim_card *card, const struct sim_load *load, double frame_hz)
{
	if (!sim_load_is_idle(card->run.load))
		card->suspend_ns = card->now_ns + SIM_AUTOSUSPEND_NS;
	card->earlier_work = sim_card_work(card);
	memcpy(card->earlier_work.signaled, card->earlier_work.emitted, sizeof(card->earlier_work.signaled));
	card->run = sim_run_start(load, frame_hz > 0 ? frame_hz : load->frame_hz, card->now_ns);
	card->run.on_user_queue = card->holds & SIM_HOLD_USER_QUEUE;
}

void sim_card_set_holds(struct sim_card *card, unsigned holds)
{
	if (card->holds)
		card->suspend_ns = card->now_ns + SIM_AUTOSUSPEND_NS;
	card->holds = holds;
	card->run.on_user_queue = holds & SIM_HOLD_USER_QUEUE;
}

static void begin_reset(struct sim_card *card, int64_t duration_ns)
{
	card->run_before_reset = card->run;
	card->work_before_reset = sim_card_work(card);
	card->reset_start_ns = card->now_ns;
	card->reset_end_ns = card->now_ns + duration_ns;
}

void sim_card_reset_ring(struct sim_card *card)
{
	if (!sim_card_is_resetting(card))
		begin_reset(card, 0);
	if (card->run.load->traits & LOAD_ROCM && card->run.load->traits & LOAD_ONE_JOB)
		card->queue_resets++;
	else
		card->ring_resets++;
	if (card->run.load->traits & LOAD_ONE_JOB)
		sim_card_set_load(card, sim_load_find("idle"), 0);
}

void sim_card_reset(struct sim_card *card, int64_t duration_ns)
{
	begin_reset(card, duration_ns);
	card->resets++;
	card->shared->halted_ns = 0;
	if (card->run.load->traits & LOAD_ONE_JOB)
		sim_card_set_load(card, sim_load_find("idle"), 0);
	card->suspend_ns = card->reset_end_ns + SIM_AUTOSUSPEND_NS;
}

unsigned sim_card_blocks(struct sim_card *card)
{
	return sim_run_blocks(&card->run, card->now_ns);
}

bool sim_card_is_asleep(const struct sim_card *card)
{
	return may_suspend(card) && card->now_ns >= card->suspend_ns;
}

bool sim_card_is_in_gfxoff(const struct sim_card *card)
{
	return may_gate(card) && !card->shared->gfxoff_holds && card->now_ns >= card->gfxoff_at_ns;
}

bool sim_card_is_resetting(const struct sim_card *card)
{
	return card->now_ns < card->reset_end_ns;
}

void sim_card_wake(struct sim_card *card)
{
	card->shared->counts.wakeups += sim_card_is_asleep(card);
	card->suspend_ns = MAX(card->suspend_ns, card->now_ns + SIM_AUTOSUSPEND_NS);
}

void sim_card_delay_gfxoff(struct sim_card *card)
{
	card->gfxoff_at_ns = card->now_ns + GFXOFF_DELAY_NS;
}
