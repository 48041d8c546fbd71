#include "sim/machine.h"

#include <pthread.h>

/* One lock for all machines, so that fork() can take it: a child must not inherit it locked by another thread. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, drop_lock, drop_lock);
}

int sim_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	take_lock();
	return 0;
}

void sim_unlock(int *locked)
{
	(void)locked;
	drop_lock();
}

struct sim *sim_of(struct host *host)
{
	return (struct sim *)host;
}

struct sim_card *sim_card_now(struct sim *sim, int index)
{
	sim_card_advance(&sim->card[index], host_now(&sim->host));
	return &sim->card[index];
}

bool sim_registers_are_dead(const struct sim_card *card)
{
	return card->sim->conditions & SIM_ALL_ONES || !card->plugged || sim_card_is_asleep(card) ||
	       sim_card_is_in_gfxoff(card) || sim_card_is_resetting(card);
}

int64_t sim_job_timeout(const struct sim *sim)
{
	if (!(sim->conditions & SIM_LINUX_7_3) || sim->lockup_timeout_ms < 0)
		return NEVER;
	return (sim->lockup_timeout_ms ?: 2000) * MILLISECOND;
}
