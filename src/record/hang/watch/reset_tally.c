#include "record/hang/watch/reset_tally.h"

#include "base/memory.h"
#include "metric/hold_times.h"

/* Once its job has ended, a reset has only its devcoredump to give, which Linux 7.3 formats in a worker. */
#define STRAGGLER_NS (1500 * MILLISECOND)

bool reset_tally_add(struct reset_tally *tally, enum reset_sign sign, int64_t at_ns, bool job_stalled)
{
	int64_t quiet_ns = at_ns - tally->last_ns;

	/* The signs that earlier resets have not given will not come. A row alone can be a whole interval late. */
	for (enum reset_sign other = 0; other < RESET_SIGNS; other++)
		if (quiet_ns > SAME_RESET_NS ||
		    (job_stalled && quiet_ns > STRAGGLER_NS && other != RESET_SIGN_ROW && sign != RESET_SIGN_ROW))
			tally->count[other] = tally->resets;

	bool another = ++tally->count[sign] > tally->resets;

	tally->resets += another;
	if (another || sign != RESET_SIGN_ROW)
		tally->last_ns = MAX(tally->last_ns, at_ns);
	return another;
}
