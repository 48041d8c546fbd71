/* What a test can do to the machine. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "sim/kernel/kernel.h"

void sim_set_root(struct sim *sim, bool root)
{
	SIM_LOCK;

	sim->root = root;
}

static void apply_job_timeout(struct sim *sim)
{
	for (int i = 0; i < sim->card_count; i++)
		sim_card_now(sim, i)->job_timeout_ns = sim_job_timeout(sim);
}

void sim_set_lockup_timeout(struct sim *sim, int ms)
{
	SIM_LOCK;

	sim->lockup_timeout_ms = ms;
	apply_job_timeout(sim);
}

void sim_set_conditions(struct sim *sim, unsigned conditions)
{
	SIM_LOCK;

	sim->conditions = conditions;
	sim_proc_link_namespace(sim);
	apply_job_timeout(sim);
}

void sim_reset(struct sim *sim, int card, int64_t duration_ns)
{
	SIM_LOCK;

	sim_card_reset(sim_card_now(sim, card), duration_ns);
}

void sim_reset_ring(struct sim *sim, int card)
{
	SIM_LOCK;

	sim_card_reset_ring(sim_card_now(sim, card));
}

void sim_set_plugged(struct sim *sim, int index, bool plugged)
{
	SIM_LOCK;
	struct sim_card *card = sim_card_now(sim, index);

	card->plug_count += card->plugged != plugged;
	card->plugged = plugged;
}

void sim_set_sensor_delay(struct sim *sim, int64_t delay_ns)
{
	SIM_LOCK;

	sim->sensor_delay_ns = delay_ns;
}

void sim_fail_call(struct sim *sim, uint64_t nth, int error)
{
	SIM_LOCK;

	sim->failing_call = sim->calls + nth;
	sim->failing_error = error;
}

uint64_t sim_call_count(struct sim *sim)
{
	SIM_LOCK;

	return sim->calls;
}

int sim_open_count(struct sim *sim)
{
	SIM_LOCK;
	int count = 0;

	for (size_t i = 0; i < sim->file_count; i++)
		count += sim->file[i].node != NULL;
	return count;
}

/* Makes the file if it is missing, following the links on the way. */
static struct sim_node *reach(struct sim *sim, const char *path)
{
	char folder[HOST_PATH_MAX];
	struct sim_node *node;

	if (sim_tree_find(sim, path, LOOKUP_FOLLOW | LOOKUP_ANY, &node) == 0)
		return node;

	const char *slash = strrchr(path, '/') ?: path;

	node = reach(sim, text_format(folder, sizeof(folder), "%.*s", (int)(slash - path), path));
	return sim_add_folder(node, "%s", slash);
}

void sim_set_file(struct sim *sim, const char *path, const void *data, size_t size)
{
	SIM_LOCK;

	sim_add_data(reach(sim, path), "", data, size)->error = 0;
}

static struct sim_node *find_or_abort(struct sim *sim, const char *path)
{
	struct sim_node *node;

	if (sim_tree_find(sim, path, LOOKUP_FOLLOW | LOOKUP_ANY, &node))
		abort();
	return node;
}

void sim_break_file(struct sim *sim, const char *path, int error)
{
	SIM_LOCK;

	find_or_abort(sim, path)->error = error;
}

void sim_make_read_only(struct sim *sim, const char *path)
{
	SIM_LOCK;

	find_or_abort(sim, path)->stat.mode &= ~(mode_t)0222;
}

uint64_t sim_file_reads(struct sim *sim, const char *path)
{
	SIM_LOCK;

	return find_or_abort(sim, path)->reads;
}
