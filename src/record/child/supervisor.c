#include "record/child/supervisor.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "base/timebase.h"
#include "record/child/descendants.h"

#define LINGER_NS (2 * SECOND)
#define TERM_GRACE_NS (2 * SECOND)
/* A process may fork between the listing and the signal. */
#define KILL_PERIOD_NS (100 * MILLISECOND)
/* One that waits for a hung GPU dies only after the reset, and another user's never does. */
#define KILL_PATIENCE_NS (30 * SECOND)

static int64_t end_descendants(struct supervisor *supervisor, int64_t now_ns)
{
	int64_t kill_ns = supervisor->signalled_ns + TERM_GRACE_NS;
	char names[256];

	if (now_ns < kill_ns)
		return kill_ns;
	descendants_signal(supervisor->child, SIGKILL);
	supervisor->gave_up = now_ns > kill_ns + KILL_PATIENCE_NS;
	if (supervisor->gave_up)
		message_say_unless_blocked("cannot end %s, which may disturb the next runs",
					   descendants_describe(supervisor->child, names, sizeof(names)));
	return now_ns + KILL_PERIOD_NS;
}

static int64_t tell_of_daemons(struct supervisor *supervisor, int64_t now_ns)
{
	char names[256];

	if (!supervisor->child->ended || supervisor->told)
		return NEVER;
	supervisor->ended_ns = supervisor->ended_ns ?: now_ns;
	if (now_ns < supervisor->ended_ns + LINGER_NS)
		return supervisor->ended_ns + LINGER_NS;
	supervisor->told = true;
	message_say_unless_blocked("the command has ended; waiting for %s, which it started: %s",
				   descendants_describe(supervisor->child, names, sizeof(names)), supervisor->cure);
	return NEVER;
}

int64_t supervisor_step(struct supervisor *supervisor, int64_t now_ns)
{
	if (supervisor->child->all_ended || supervisor->gave_up)
		return NEVER;
	if (!supervisor->signalled_ns && now_ns >= supervisor->limit_ns) {
		/* A command that crashed stays a failure, though a daemon of its own lasted until the limit. */
		supervisor->timed_out = !supervisor->child->ended || !supervisor->child->status;
		supervisor->signalled_ns = now_ns;
		descendants_signal(supervisor->child, SIGTERM);
	}
	if (supervisor->signalled_ns)
		return end_descendants(supervisor, now_ns);

	int64_t due_ns = tell_of_daemons(supervisor, now_ns);

	return MIN(due_ns, supervisor->limit_ns);
}
