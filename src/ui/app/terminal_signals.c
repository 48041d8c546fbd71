#include "ui/app/terminal_signals.h"

#include <stdlib.h>

#include "base/memory.h"
#include "ui/terminal.h"

#define SIGNAL_STACK_SIZE (64 * 1024)

static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH, SIGUSR1, 0 };
static const int wanted_by_ncurses[] = { SIGINT, SIGTERM, SIGTSTP, SIGWINCH };
static const int fatal[] = { SIGSEGV, SIGBUS,  SIGFPE,	SIGILL,	 SIGABRT, SIGTRAP, SIGSYS,
			     SIGQUIT, SIGALRM, SIGUSR2, SIGXCPU, SIGXFSZ, SIGPIPE, SIGPWR };

static const struct terminal_signals *active;

/* Then chains to the previous handler: the default, or a sanitizer's. */
static void on_fatal_signal(int number)
{
	terminal_abandon();
	sigaction(number, &active->before[number], NULL);
	raise(number);
}

static void never_called(int number)
{
	(void)number;
}

int terminal_signals_open(struct terminal_signals *signals, struct error *err)
{
	int ret = signal_watch_open(&signals->watch, watched, err);

	if (ret < 0)
		return ret;
	active = signals;
	signals->stack = memory_new(1, SIGNAL_STACK_SIZE);
	sigaltstack(&(stack_t){ .ss_sp = signals->stack, .ss_size = SIGNAL_STACK_SIZE }, &signals->stack_before);
	for (size_t i = 0; i < ARRAY_SIZE(wanted_by_ncurses); i++)
		sigaction(wanted_by_ncurses[i], &(struct sigaction){ .sa_handler = never_called },
			  &signals->before[wanted_by_ncurses[i]]);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		sigaction(fatal[i], NULL, &signals->before[fatal[i]]);
		if (signals->before[fatal[i]].sa_handler != SIG_IGN)
			sigaction(fatal[i],
				  &(struct sigaction){ .sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK }, NULL);
	}
	return 0;
}

void terminal_signals_close(struct terminal_signals *signals)
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaction(fatal[i], &signals->before[fatal[i]], NULL);
	for (size_t i = 0; i < ARRAY_SIZE(wanted_by_ncurses); i++)
		sigaction(wanted_by_ncurses[i], &signals->before[wanted_by_ncurses[i]], NULL);
	sigaltstack(&signals->stack_before, NULL);
	free(signals->stack);
	active = NULL;
	signal_watch_close(&signals->watch);
}

void terminal_signals_stop(void)
{
	struct sigaction ours;
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	terminal_suspend();
	sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
	raise(SIGTSTP);
	pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
	pthread_sigmask(SIG_BLOCK, &stop, NULL);
	sigaction(SIGTSTP, &ours, NULL);
	terminal_resume();
}
