/* The guardian with real processes and signals. Its harmful state is a counter in shared memory. */
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/waves/guardian.h"
#include "host/linux.h"
#include "test.h"

#define LONG_NS (3600 * SECOND) /* A limit that plays no part. */

static struct shared {
	atomic_int inside, entries, overlaps, guardian, owner_ready;
} * shared;
static struct host *host;
static struct guardian guardian;
static int enter_status;

static int enter(void *context)
{
	(void)context;
	shared->guardian = getpid();
	shared->overlaps += atomic_exchange(&shared->inside, 1);
	shared->entries++;
	return enter_status;
}

static int leave(void *context)
{
	(void)context;
	shared->inside = 0;
	return 0;
}

static void prepare(void)
{
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	host = host_linux_new();
	test_write("lock", "", 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool start(struct guardian *guardian, int64_t limit_ns, int64_t patience_ns)
{
	struct guardian_duty duty = {
		enter, leave, NULL, limit_ns, open(test_path("lock"), O_RDONLY), patience_ns, NULL
	};

	return guardian_start(guardian, host, &duty);
}

#define AWAIT(condition) \
	for (int tries = 0; !(condition); usleep(1000)) \
	CHECK_THAT(++tries < 30000, "gave up waiting for %s", #condition)

TEST(the_state_is_left_whichever_signal_the_owners_group_gets)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGKILL, SIGABRT, SIGTSTP, SIGSTOP };

	prepare();
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		shared->owner_ready = 0;

		pid_t owner = fork();

		if (owner == 0) {
			setpgid(0, 0);
			signal(signals[i], SIG_DFL);
			prctl(PR_SET_DUMPABLE, 0);
			shared->owner_ready = start(&guardian, LONG_NS, LONG_NS);
			for (;;)
				pause();
		}
		AWAIT(shared->owner_ready);
		CHECK(shared->inside && getsid(shared->guardian) == shared->guardian);
		kill(-owner, signals[i]);
		AWAIT(!shared->inside);
		/* A stopped owner must not keep others waiting. */
		CHECK(start(&guardian, LONG_NS, 30 * SECOND));
		guardian_finish(&guardian);
		kill(owner, SIGKILL);
		while (wait(NULL) > 0)
			continue;
	}
}

TEST(the_limit_ends_the_state_and_the_owner_can_tell)
{
	prepare();
	CHECK(start(&guardian, 20 * MILLISECOND, 0));
	AWAIT(!shared->inside);
	CHECK(!guardian_holds(&guardian));
	CHECK(guardian_finish(&guardian).held_ns >= 20 * MILLISECOND);
}

TEST(the_owner_leaves_the_state_if_its_guardian_is_killed_or_stopped)
{
	prepare();
	for (int stop = 0; stop < 2; stop++) {
		CHECK(start(&guardian, LONG_NS, 0) && guardian_holds(&guardian));
		kill(guardian.pid, stop ? SIGSTOP : SIGKILL);
		waitid(P_PID, guardian.pid, &(siginfo_t){ 0 }, WEXITED | WSTOPPED | WNOWAIT);
		CHECK(shared->inside);
		CHECK_INT(guardian_holds(&guardian), stop);
		guardian_finish(&guardian);
		CHECK(!shared->inside);
	}
}

static int leave_noting_the_guardian(void *context)
{
	siginfo_t info = { 0 };

	if (shared->inside)
		shared->owner_ready =
			!waitid(P_PID, shared->guardian, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid;
	return leave(context);
}

TEST(a_guardian_that_does_not_answer_is_killed_only_once_the_state_is_left)
{
	prepare();
	CHECK(start(&guardian, LONG_NS, 0));
	kill(guardian.pid, SIGSTOP);
	waitid(P_PID, guardian.pid, &(siginfo_t){ 0 }, WSTOPPED | WNOWAIT);
	guardian.duty.leave = leave_noting_the_guardian;
	guardian_finish(&guardian);
	CHECK(shared->owner_ready && !shared->inside);
}

TEST(one_that_gets_no_turn_leaves_the_others_state_alone)
{
	struct guardian first, second;

	prepare();
	CHECK(start(&first, LONG_NS, 0));
	CHECK(!start(&second, LONG_NS, 10 * MILLISECOND));
	CHECK_INT(guardian_finish(&second).enter_status, -EBUSY);
	CHECK(shared->inside && shared->entries == 1);
	guardian_finish(&first);
	CHECK(!shared->inside);
}

TEST(owners_that_start_together_take_turns)
{
	int status;

	prepare();
	for (int i = 0; i < 4; i++) {
		if (fork())
			continue;

		bool started = start(&guardian, LONG_NS, LONG_NS);

		usleep(5000);

		bool unbroken = shared->inside;

		guardian_finish(&guardian);
		_exit(!(started && unbroken));
	}
	while (wait(&status) > 0)
		CHECK_INT(status, 0);
	CHECK(shared->entries == 4 && !shared->overlaps && !shared->inside);
}

TEST(a_failed_entry_is_undone_and_reported)
{
	prepare();
	enter_status = -EIO;
	CHECK(!start(&guardian, LONG_NS, 0));
	CHECK_INT(guardian_finish(&guardian).enter_status, -EIO);
	CHECK(shared->entries == 1 && !shared->inside);
}

static int follow_up(void *context)
{
	(void)context;
	usleep(100000); /* Longer than an owner waits for leave(). */
	shared->entries += shared->inside ? 0 : 10;
	return 0;
}

TEST(the_follow_up_runs_once_whether_the_owner_finishes_or_dies_or_the_guardian_dies)
{
	enum { FINISHES, OWNER_DIES, GUARDIAN_DIES };

	prepare();
	for (int end = FINISHES; end <= GUARDIAN_DIES; end++) {
		shared->entries = 0;
		if (fork() == 0) {
			int lock_fd = open(test_path("lock"), O_RDONLY);
			struct guardian_duty duty = { enter, leave, NULL, LONG_NS, lock_fd, LONG_NS, follow_up };

			guardian_start(&guardian, host, &duty);
			if (end != FINISHES)
				kill(end == OWNER_DIES ? getpid() : guardian.pid, SIGKILL);
			_exit(guardian_finish(&guardian).leave_status);
		}
		while (wait(NULL) > 0)
			continue;
		CHECK_INT(shared->entries, 11);
	}
}
