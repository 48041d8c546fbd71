/* Signals go only to children that these tests start. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/processes/signal.h"
#include "host/linux.h"
#include "support/screens.h"

static struct host *real;
static struct gpu real_gpu;

static struct process start_child(void)
{
	struct process child = { .pid = fork(), .name = "child" };
	char path[64];

	CHECK(child.pid >= 0);
	if (!child.pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sleep(60);
		_exit(0);
	}

	char text[1024] = "";
	FILE *stat = fopen(text_format(path, sizeof(path), "/proc/%d/stat", child.pid), "r");

	CHECK(stat && fgets(text, sizeof(text), stat) && !fclose(stat));

	/* proc(5): the name is field 2, and the start time field 22. */
	const char *field = strrchr(text, ')');

	for (int i = 2; i < 22; i++)
		field = strchr(field, ' ') + 1;
	child.started = strtoull(field, NULL, 10);
	return child;
}

/* The signal that ended it first: SIGUSR1 is the test's own, and so means that there was no other. */
static int end_child(const struct process *child)
{
	int status;

	kill(child->pid, SIGUSR1);
	CHECK_INT(waitpid(child->pid, &status, 0), child->pid);
	return WTERMSIG(status);
}

/* The simulated card lists `process` alone. With `on_real_host`, the card claims to be this machine's. */
static void select_process(const struct process *process, bool on_real_host)
{
	machine_add_card("navi21", "full");
	watch(POWER_AUTO);
	type(" 4");
	tui_view(&tui)->now->processes->process[0] = *process;
	tui_view(&tui)->now->processes->count = 1;
	real_gpu.host = real = host_linux_new();
	if (on_real_host)
		tui.card->gpu = &real_gpu;
}

static void finish(void)
{
	quit();
	HOST_CALL(real, free);
}

TEST(a_signal_is_sent_only_after_y_and_tab_chooses_it)
{
	struct process child = start_child();
	int status;

	select_process(&child, true);
	type("K");
	CHECK_CONTAINS(screen(), "Send SIGTERM to child");
	type("\n");
	CHECK_LACKS(screen(), "SIGTERM");
	press(PRESS_F9);
	type("\ty");
	CHECK_CONTAINS(screen(), "Sent SIGKILL to child");
	CHECK_INT(waitpid(child.pid, &status, 0), child.pid);
	CHECK_INT(WTERMSIG(status), SIGKILL);
	finish();
}

TEST(a_process_that_took_over_the_listed_pid_gets_no_signal)
{
	struct process child = start_child(), listed = child;

	listed.started--;
	select_process(&listed, true);
	type("K");
	CHECK_CONTAINS(screen(), "no signal was sent: it has exited");
	type("y");
	CHECK_INT(end_child(&child), SIGUSR1);
	finish();
}

TEST(a_process_that_ends_during_the_question_is_told_of)
{
	struct process child = start_child();

	select_process(&child, true);
	type("K");
	CHECK_INT(end_child(&child), SIGUSR1);
	type("y");
	CHECK_CONTAINS(screen(), "no signal was sent: it has exited");
	finish();
}

TEST(the_demo_a_replay_and_a_pid_from_outside_the_container_send_no_signal)
{
	struct process child = start_child();

	select_process(&child, false);
	type("K");
	CHECK_CONTAINS(screen(), "it is simulated");
	tui.card->gpu = NULL;
	type("yK");
	CHECK_CONTAINS(screen(), "A replay sends no signal");
	tui.card->gpu = &real_gpu;
	tui_view(&tui)->now->processes->process->has_host_pid = true;
	type("yK");
	CHECK_CONTAINS(screen(), "outside this container");
	type("y");
	CHECK_INT(end_child(&child), SIGUSR1);
	finish();
}
