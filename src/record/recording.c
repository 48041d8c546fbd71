#include "record/recording.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/signal_watch.h"
#include "base/text.h"
#include "record/card_detect.h"
#include "record/card_totals.h"
#include "record/child/supervisor.h"
#include "record/mesa.h"
#include "record/metadata.h"
#include "record/stall_guard.h"

/* How long a slow reader gets for the last rows, once a signal has asked wavetop to stop. */
#define DRAIN_GRACE_NS (500 * MILLISECOND)
/* Rows can come faster than a starved thread writes them, and signals and the command's end must still be seen. */
#define ROWS_PER_POLL 32
#define INSPECTIONS_MAX 8
#define JOB_CHECK_PERIOD_NS (200 * MILLISECOND)

struct recording {
	const struct recording_request *request;
	const struct machine *machine;
	struct monitor_config config;
	struct dict environment;
	struct addons addons;
	struct monitor *monitor;
	struct log_meta *meta;
	struct log_writer *writer;
	struct card_detect *card_detect; /* NULL if the cards are settled. */
	struct child child;
	struct supervisor supervisor;
	struct signal_watch signals; /* Open if its fd is not -1. */
	struct stall_guard stall_guard;
	struct card_totals totals;

	bool began, sampling, limit_reached, reader_gone, job_ended, told_of_unseen_job;
	int stop_signal, markers;
	int64_t intervals, end_ns, job_check_ns;
	int inspected_pid, inspections, mesa_fd; /* Of the command's process that uses the GPU. */
};

static bool has_command(const struct recording *recording)
{
	return recording->request->command;
}

/* Whether the log has cmd.* columns. */
static bool follows(const struct recording *recording)
{
	return has_command(recording) || recording->request->job;
}

/* Rows on standard output speak for themselves. */
static bool has_summary(const struct recording *recording)
{
	return !recording->request->unattended && (follows(recording) || recording->request->output.path);
}

static void flush(struct recording *recording)
{
	recording->reader_gone |= log_writer_flush(recording->writer) == -EPIPE;

	const char *notice = log_writer_notice(recording->writer);

	if (notice)
		message_say_unless_blocked("%s", notice);
}

/* Wrappers and containers change both the settings and the driver, so read them from the process itself. */
static void inspect_user(struct recording *recording, const struct row *row)
{
	const struct process *user = card_detect_user_in(row);
	struct host *host = recording->machine->host;

	if (!user || user->pid == recording->inspected_pid || recording->inspections == INSPECTIONS_MAX)
		return;
	recording->inspected_pid = user->pid;
	recording->inspections++;
	metadata_add_settings_of(recording->meta, host, user->pid, &recording->environment);

	int fd = mesa_open_loaded(host, user->pid);

	if (fd >= 0 && recording->mesa_fd >= 0)
		HOST_CALL(host, close, recording->mesa_fd);
	if (fd >= 0)
		recording->mesa_fd = fd;
}

static void tell_of_unseen_job(struct recording *recording, const struct row *row)
{
	const char *why = dict_get(&row->absent, metrics[METRIC_CMD_VRAM].key);

	if (!why || !isnan(row_get(row, METRIC_CMD_VRAM)) || recording->told_of_unseen_job)
		return;
	recording->told_of_unseen_job = true;
	message_say_unless_blocked("%s: its GPU use is unknown: %s", recording->request->job->name, why);
}

static void write_row(void *context, size_t card, const struct row *row)
{
	struct recording *recording = context;

	if (follows(recording)) {
		log_meta_add_card(recording->meta, monitor_card(recording->monitor, card));
		inspect_user(recording, row);
	}
	if (recording->request->job)
		tell_of_unseen_job(recording, row);
	if (has_summary(recording))
		card_totals_add(&recording->totals, card, row);
	log_writer_add(recording->writer, row);
}

static bool take_rows_back(void *context)
{
	struct recording *recording = context;

	if (!log_writer_take_back(recording->writer))
		return false;
	log_meta_clear_cards(recording->meta);
	card_totals_clear(&recording->totals);
	return true;
}

/* Then the last row ends the log, and no timer races with it. */
static bool ends_with_a_whole_row(const struct recording *recording)
{
	return recording->request->duration_ns % recording->config.interval_ns == 0;
}

static bool is_last_interval(const struct recording *recording, const struct row *row)
{
	int64_t slack_ns = ends_with_a_whole_row(recording) ? recording->config.interval_ns / 2 : 0;

	return recording->intervals == recording->request->count || row->mono_ns >= recording->end_ns - slack_ns;
}

static void take_rows(struct recording *recording, int most)
{
	for (struct row *row; most-- > 0 && !recording->limit_reached && (row = monitor_take(recording->monitor));) {
		size_t card = machine_card_index(recording->machine, row->gpu);

		if (card + 1 == recording->machine->gpus.count) {
			recording->intervals++;
			recording->limit_reached = is_last_interval(recording, row);
		}
		addons_see_row(&recording->addons, row);
		if (recording->card_detect) {
			card_detect_add(recording->card_detect, row);
		} else {
			write_row(recording, card, row);
			row_free(row);
		}
	}
}

static void stop_sampling(struct recording *recording)
{
	if (!recording->sampling)
		return;
	recording->sampling = false;
	monitor_stop(recording->monitor, !recording->limit_reached);
	take_rows(recording, INT_MAX);
	flush(recording);
}

static void handle_signal(struct recording *recording, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	char marker[32];

	if (number == SIGPIPE || number == SIGXFSZ)
		return;
	if (number == SIGUSR1) {
		if (recording->sampling)
			monitor_add_marker(recording->monitor,
					   text_format(marker, sizeof(marker), "%d", ++recording->markers));
	} else if (number == SIGHUP && recording->request->daemon) {
		log_writer_reopen(recording->writer);
	} else {
		recording->stop_signal = number;
		/* Signals from the terminal have already reached the command. */
		if (has_command(recording) && (info->ssi_code != SI_KERNEL || number == SIGHUP))
			child_signal(&recording->child, number);
	}
}

static void wait_and_serve(struct recording *recording, int64_t deadline_ns)
{
	enum { SIGNALS, ROWS, COMMAND, OUTPUT, SOURCES };
	struct timebase *time = recording->machine->host->time;
	bool command_runs = has_command(recording) && !recording->child.all_ended;
	struct pollfd fds[SOURCES] = {
		[SIGNALS] = { recording->signals.fd, POLLIN, 0 },
		[ROWS] = { recording->sampling ? monitor_fd(recording->monitor) : -1, POLLIN, 0 },
		[COMMAND] = { command_runs ? recording->child.fd : -1, POLLIN, 0 },
		[OUTPUT] = recording->reader_gone ? (struct pollfd){ .fd = -1 } : log_writer_pollfd(recording->writer),
	};
	struct signalfd_siginfo info;

	if (time->poll(time, fds, SOURCES, deadline_ns) <= 0)
		return;
	while (fds[SIGNALS].revents && read(recording->signals.fd, &info, sizeof(info)) == sizeof(info))
		handle_signal(recording, &info);
	if (fds[ROWS].revents)
		take_rows(recording, ROWS_PER_POLL);
	if (fds[COMMAND].revents)
		child_update(&recording->child);
	recording->reader_gone |= fds[OUTPUT].revents & (POLLERR | POLLHUP);
	/* Not after a signal alone: each write past `ulimit -f` raises one. */
	if (fds[ROWS].revents || fds[OUTPUT].revents)
		flush(recording);
}

/* The command decides how to handle a signal. After it exits, a signal stops the wait for its descendants. */
static bool is_over(const struct recording *recording)
{
	if (has_command(recording))
		return recording->child.all_ended || recording->supervisor.gave_up ||
		       (recording->child.ended && recording->stop_signal);
	return recording->stop_signal || !recording->sampling;
}

/* Returns when it is due again. */
static int64_t check_job(struct recording *recording, int64_t now_ns)
{
	if (now_ns >= recording->job_check_ns) {
		recording->job_ended = !job_is_running(recording->request->job);
		recording->job_check_ns = now_ns + JOB_CHECK_PERIOD_NS;
	}
	return recording->job_check_ns;
}

static int64_t check_followed(struct recording *recording)
{
	int64_t now_ns = host_now(recording->machine->host);

	if (has_command(recording))
		return supervisor_step(&recording->supervisor, now_ns);
	return recording->request->job ? check_job(recording, now_ns) : NEVER;
}

static void record(struct recording *recording)
{
	struct host *host = recording->machine->host;
	int64_t cut_ns = ends_with_a_whole_row(recording) ? NEVER : recording->end_ns, give_up_ns = NEVER;

	for (int64_t check_ns = check_followed(recording); !is_over(recording);) {
		wait_and_serve(recording, MIN(recording->sampling ? cut_ns : NEVER, check_ns));
		check_ns = check_followed(recording);
		if (recording->limit_reached || recording->reader_gone || host_now(host) >= cut_ns ||
		    recording->job_ended || recording->supervisor.signalled_ns)
			stop_sampling(recording);
	}
	stop_sampling(recording);
	while (log_writer_flush(recording->writer) == -EAGAIN && !recording->reader_gone &&
	       host_now(host) < give_up_ns) {
		if (recording->stop_signal && give_up_ns == NEVER)
			give_up_ns = host_now(host) + DRAIN_GRACE_NS;
		wait_and_serve(recording, give_up_ns);
	}
}

static struct monitor_config config_for(const struct machine *machine, const struct recording_request *request)
{
	struct monitor_config config = request->config;

	config.processes = request->output.encoding == LOG_JSONL || request->command || request->job;
	config.process_usage = config.processes || request->output.path;
	/* A demo does not know the real machine's jobs. Its own workload, a child of wavetop, stands in for them. */
	if (request->command || (request->job && request->job->host != machine->host)) {
		config.follow_pid = getpid();
	} else if (request->job) {
		config.follow_pid = request->job->pid;
		config.follow_cgroup = request->job->cgroup_path;
	}
	return config;
}

static int make_monitor(struct recording *recording, struct error *err)
{
	const struct machine *machine = recording->machine;
	bool searches = recording->request->find_card && machine->gpus.count > 1;
	struct monitor_config config = recording->config;

	if (searches)
		config.power = card_detect_search_power(config.power);

	int ret = monitor_new(&machine->gpus, &config, &recording->monitor, err);

	if (ret < 0)
		return ret;
	if (searches)
		recording->card_detect =
			card_detect_new(machine, recording->monitor, recording->config.power,
					(struct card_detect_output){ write_row, take_rows_back, recording });
	for (size_t i = 0; !recording->request->unattended && i < machine->gpus.count; i++)
		if (monitor_warning(recording->monitor, i))
			message_say("%s", monitor_warning(recording->monitor, i));
	return 0;
}

static void describe_followed(struct log_meta *meta, const struct recording_request *request)
{
	if (request->command_as_typed) {
		free(meta->command);
		meta->command = memory_strdup(request->command_as_typed);
	}
	if (request->trace)
		json_set(meta->extra, "trace", json_new_text(request->trace));
	if (request->job && request->job->pid)
		json_set(meta->extra, "pid", json_object_new_int(request->job->pid));
	else if (request->job)
		json_set(meta->extra, "cgroup", json_new_text(request->job->cgroup_path));
}

/* All checks run before the log is opened, so that a failure overwrites nothing. */
static int prepare(struct recording *recording, struct error *err)
{
	const struct recording_request *request = recording->request;
	struct recording_plan plan = { .settings = &request->addons,
				       .machine = recording->machine,
				       .log_path = request->output.path,
				       .replace = request->output.replace,
				       .interval_given = request->interval_given,
				       .config = &recording->config,
				       .unattended = request->unattended,
				       .command = request->command,
				       .environment = &recording->environment };
	int ret = addons_prepare(&recording->addons, &plan, err);
	struct subreaper_job job = { plan.command, &recording->environment, request->unattended };

	if (ret >= 0 && request->command)
		ret = child_prepare(&recording->child, &job, err);
	if (ret >= 0)
		ret = make_monitor(recording, err);
	if (ret < 0)
		return ret;
	recording->meta = !request->output.path ? log_meta_new()
						: metadata_of_run(recording->machine,
								  recording->card_detect ? NULL : recording->monitor,
								  &recording->config, request->command);
	describe_followed(recording->meta, request);
	json_set(recording->meta->extra, "finished", json_object_new_boolean(false));
	return 0;
}

/* Block only the signals that a failed write raises, since opening a FIFO waits for its reader. */
static int open_log(struct recording *recording, struct error *err)
{
	struct signal_watch writes;
	int ret = signal_watch_open(&writes, (const int[]){ SIGPIPE, SIGXFSZ, 0 }, err);

	if (ret < 0)
		return ret;
	ret = log_writer_open(&recording->request->output, monitor_columns(recording->monitor), recording->meta,
			      recording->machine->host->time, &recording->writer, err);
	signal_watch_close(&writes);
	return ret;
}

static void announce(const struct recording *recording)
{
	const struct recording_request *request = recording->request;
	char limit[256] = "", duration[NUMBER_TEXT_MAX];

	if (request->duration_ns)
		text_format(limit, sizeof(limit), " for %s", number_format_duration(duration, request->duration_ns));
	if (request->job)
		text_append(limit, sizeof(limit), "%s until %s ends", *limit ? " or" : "", request->job->name);
	message_say_unless_blocked("logging %sto %s%s%s", recording->machine->host->simulated ? "SIMULATED data " : "",
				   request->output.path ?: "standard output", limit,
				   request->daemon ? "" : "; Ctrl-C stops it");
}

static void start_command(struct recording *recording)
{
	const struct recording_request *request = recording->request;

	recording->supervisor = (struct supervisor){
		.child = &recording->child,
		.limit_ns =
			request->time_limit_ns ? host_now(recording->machine->host) + request->time_limit_ns : NEVER,
		.cure = !request->unattended	 ? "Ctrl-C stops the log"
			: request->time_limit_ns ? "the time limit will end the run"
						 : "--time-limit would end the run",
	};
	child_start(&recording->child);
}

static int begin(struct recording *recording, struct error *err)
{
	const struct recording_request *request = recording->request;
	const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE, SIGXFSZ, request->command ? SIGQUIT : 0, 0 };

	if (request->daemon)
		signal(SIGHUP, SIG_DFL); /* Also under nohup. */

	recording->stall_guard = (struct stall_guard){ .time = recording->machine->host->time,
						       .child = request->command ? &recording->child : NULL,
						       .hangup_stops = !request->daemon };
	if (open_log(recording, err) || signal_watch_open(&recording->signals, watched, err) ||
	    stall_guard_start(&recording->stall_guard, err))
		return err->code;
	flush(recording);

	int ret = monitor_start(recording->monitor, err);

	if (ret < 0)
		return ret;
	recording->end_ns = request->duration_ns ? host_now(recording->machine->host) + request->duration_ns : NEVER;
	ret = addons_start(&recording->addons, recording->monitor, err);
	if (ret < 0) {
		monitor_stop(recording->monitor, false);
		return ret;
	}
	recording->began = recording->sampling = true;
	if (request->command)
		start_command(recording);
	else if (has_summary(recording))
		announce(recording);
	return 0;
}

static void print_summary(const struct recording *recording, const char *log_path)
{
	/* Signals are blocked here, so wait for a full stderr only after a command that ended by itself. */
	bool may_drop = !has_command(recording) || recording->stop_signal;
	__typeof__(message_say) *say = may_drop ? message_say_unless_blocked : message_say;

	if (recording->job_ended)
		say("%s has ended", recording->request->job->name);
	card_totals_say(&recording->totals, recording->monitor, follows(recording), may_drop);
	if (has_command(recording) && !recording->child.all_ended)
		say("stopped before the command's last descendant ended");
	if (*log_path)
		say("the log is %s", log_path);
}

static int finish(struct recording *recording, struct error *err)
{
	bool ran_command = recording->began && has_command(recording);
	char log_path[PATH_MAX] = "";

	if (recording->writer)
		text_copy(log_path, sizeof(log_path), log_writer_path(recording->writer) ?: "");
	if (recording->mesa_fd >= 0)
		mesa_read_version(recording->machine->host, recording->mesa_fd, recording->meta->mesa,
				  sizeof(recording->meta->mesa));
	if (recording->writer)
		json_set(recording->meta->extra, "finished", json_object_new_boolean(true));
	if (ran_command)
		json_set(recording->meta->extra, "exit_status", json_object_new_int(recording->child.status));
	if (recording->supervisor.timed_out)
		json_set(recording->meta->extra, "timed_out", json_object_new_boolean(true));
	addons_finish(&recording->addons, recording->began ? recording->meta->extra : NULL);

	int ret = recording->writer ? log_writer_close(recording->writer, err) : 0;

	timebase_stop_task(recording->machine->host->time, &recording->stall_guard.task);
	if (recording->began && has_summary(recording) && !(recording->stop_signal && ret == -EAGAIN))
		print_summary(recording, log_path);
	card_totals_clear(&recording->totals);
	child_release(&recording->child);
	card_detect_free(recording->card_detect);
	if (recording->monitor)
		monitor_free(recording->monitor);
	log_meta_free(recording->meta);
	dict_clear(&recording->environment);
	if (recording->signals.fd >= 0)
		signal_watch_close(&recording->signals);
	return ret;
}

int recording_run(const struct machine *machine, const struct recording_request *request,
		  struct recording_result *result, struct error *err)
{
	struct recording recording = { .request = request,
				       .machine = machine,
				       .config = config_for(machine, request),
				       .signals.fd = -1,
				       .mesa_fd = -1 };
	int ret = prepare(&recording, err);
	bool cannot_run = !recording.child.subreaper && recording.child.status;

	if (ret == 0)
		ret = begin(&recording, err);
	if (ret == 0)
		record(&recording);
	*result = (struct recording_result){ .command_status = ret == 0 || cannot_run ? recording.child.status : 0,
					     .timed_out = recording.supervisor.timed_out,
					     .signal = recording.stop_signal };
	if (ret == 0)
		return finish(&recording, err);
	finish(&recording, &(struct error){ 0 });
	return ret;
}
