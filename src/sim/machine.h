/* The simulated machine from the inside. All of it is under one lock. */
#pragma once
#include "sim/tree.h"

#define SIM_SHARED_SIZE (SIM_CARDS_MAX * sizeof(struct sim_shared))

struct sim_client;

struct sim {
	struct host host;
	bool root;
	unsigned conditions;
	int64_t sensor_delay_ns;
	uint64_t calls, failing_call;
	int failing_error;
	struct sim_node *tree;
	struct sim_card card[SIM_CARDS_MAX];
	int card_count;
	struct sim_shared *shared; /* One for each card. */
	struct sim_file *file;
	size_t file_count, file_capacity;
	struct sim_thread *threads;
	struct sim_client *clients;
	unsigned kfd_generation;
	int own_pid, dump_count;
	int lockup_timeout_ms; /* 0 for the default. */
	struct sim_log_record {
		char text[384];
	} * kernel_log;
	size_t log_count, log_capacity;
};

extern const struct host_ops sim_host_ops;

/* Takes the lock until the end of the enclosing block. */
#define SIM_LOCK __attribute__((cleanup(sim_unlock), unused)) int sim_locked = sim_lock()
int sim_lock(void);
void sim_unlock(int *locked);

/* After how long the kernel resets a job by itself; NEVER if the test or the demo has to. */
int64_t sim_job_timeout(const struct sim *sim);
/* The card, brought up to the present. */
struct sim_card *sim_card_now(struct sim *sim, int index);
/* They then read all ones. */
bool sim_registers_are_dead(const struct sim_card *card);
