/* /dev/kmsg, with what amdgpu_job.c and KFD log about a job that hangs; and the parameter that times it. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"
#include "sim/shader/rings.h"

__attribute__((format(printf, 2, 3))) static void log_error(const struct sim_card *card, const char *format, ...)
{
	struct sim *sim = card->sim;
	char text[256];

	TEXT_FORMAT_ARGS(text, format);

	struct sim_log_record *record = ARRAY_APPEND(sim->kernel_log, sim->log_count, sim->log_capacity);

	text_format(record->text, sizeof(record->text), "3,%zu,%" PRId64 ",-;amdgpu %s: %s%s\n SUBSYSTEM=pci\n",
		    sim->log_count, card->now_ns / 1000, card->slot,
		    sim->conditions & SIM_LINUX_7_3 ? "" : "amdgpu: ", text);
}

static void log_timeout(const struct sim_card *card)
{
	enum sim_engine engine = sim_load_engine(card->run_before_reset.load);
	const char *ring = sim_ring_name(card->chip, engine), *name = card->workload_name;
	bool newer = card->sim->conditions & SIM_LINUX_7_3;
	int pid = sim_workload_pid(card);

	if (!card->run_before_reset.on_user_queue)
		log_error(card, "ring %s timeout, signaled seq=%u, emitted seq=%u", ring,
			  card->work_before_reset.signaled[engine], card->work_before_reset.emitted[engine]);
	log_error(card, "%s %s pid %d thread %s pid %d", newer ? " Process" : "Process information: process", name, pid,
		  name, pid);
	if (newer && card->reset_end_ns == card->reset_start_ns && !card->run_before_reset.on_user_queue) {
		log_error(card, "Starting %s ring reset", ring);
		log_error(card, "Ring %s reset succeeded", ring);
	}
}

void sim_kmsg_update(struct sim_card *card)
{
	unsigned resets = card->resets + card->ring_resets + card->queue_resets;
	int pid = sim_workload_pid(card);

	if (card->logged_recoveries != card->resets && card->logged_resets == resets && !sim_card_is_resetting(card)) {
		card->logged_recoveries = card->resets;
		log_error(card, "GPU reset(%u) succeeded!", card->resets);
	}
	if (card->logged_resets == resets)
		return;
	card->logged_resets = resets;

	unsigned traits = card->run_before_reset.load->traits;

	if ((traits & (LOAD_ONE_JOB | LOAD_ROCM)) == (LOAD_ONE_JOB | LOAD_ROCM)) {
		log_error(card, "queue id 0x0 at pasid %d is reset", pid);
		log_error(card, "Queues reset on process %s tid %d thread %s pid %d", card->workload_name, pid,
			  card->workload_name, pid);
	} else if (traits & LOAD_ONE_JOB) {
		log_timeout(card);
	}
	if (card->logged_recoveries != card->resets)
		log_error(card, "GPU reset begin!");
}

/* Each read gives one record. */
static ssize_t read_record(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	struct sim *sim = (struct sim *)file->node->subject;

	(void)offset;
	for (int i = 0; i < sim->card_count; i++)
		sim_kmsg_update(sim_card_now(sim, i));
	if (file->records_read == sim->log_count)
		return -EAGAIN;

	const char *record = sim->kernel_log[file->records_read++].text;

	return size < strlen(record) ? -EINVAL : sim_copy_out(record, strlen(record), buffer, size, 0);
}

static void show_timeout(const struct sim_node *node, FILE *out)
{
	const struct sim *sim = node->subject;

	if (sim->lockup_timeout_ms)
		fprintf(out, "%d", sim->lockup_timeout_ms);
	fputc('\n', out);
}

void sim_kmsg_init(struct sim *sim)
{
	static const struct sim_file_ops kmsg_ops = { .read = read_record }, timeout_ops = { .show = show_timeout };

	/* Stands for dmesg_restrict. */
	sim_add_file(sim->tree, "dev/kmsg", &kmsg_ops, sim)->stat.mode = S_IFREG | 0400;
	sim_add_file(sim->tree, "sys/module/amdgpu/parameters/lockup_timeout", &timeout_ops, sim);
}
