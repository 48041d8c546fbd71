#include "core/monitor/monitor.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/device/runtime_pm.h"
#include "core/monitor/choice.h"
#include "core/monitor/collector.h"
#include "core/monitor/process_task.h"

/* A command's processes can be measured only while they live. */
#define FOLLOW_PERIOD_MAX_NS (250 * MILLISECOND)
#define GATHER_PERIOD_MAX_NS (2 * SECOND)
/* A sample follows an ioctl by 30 ms at most, and that keeps GFXOFF off for 100 ms. */
#define GFXOFF_HELD_NS (30 * MILLISECOND)

const char *const power_mode_names[3] = { "auto", "always", "passive" };

struct watched_card {
	struct card card;
	struct register_routes routes;
	bool has_routes;
	struct plan plan;
	struct sensors *sensors; /* Until the sensor task takes ownership. */
	struct sampler *sampler;
	struct error warning;
	atomic_bool passive;
};

struct monitor {
	const struct gpu_list *gpus;
	struct monitor_config config;
	struct columns *columns, *reading_columns;
	struct watched_card *cards;
	struct sensor_task **sensor_tasks;
	struct row_builder **builders;
	struct process_task *process_task;
	struct collector *collector;
	bool running;
};

static void describe_card(struct card *card, const struct gpu *gpu)
{
	const struct asic_chip *chip = gpu->asic.chip;

	text_copy(card->gpu, sizeof(card->gpu), gpu->id);
	text_copy(card->name, sizeof(card->name), gpu->name);
	text_copy(card->gfx, sizeof(card->gfx), chip ? chip->isa : "");
	card->apu = gpu->apu;
	if (chip)
		dict_set(&card->facts, "chip", "%s", chip->name);
	dict_set(&card->facts, "pci_id", "1002:%04x", gpu->device_id);
	dict_set(&card->facts, "driver", "%s", gpu->driver == DRIVER_RADEON ? "radeon" : "amdgpu");
	if (*gpu->render_node)
		dict_set(&card->facts, "node", "%s", gpu->render_node);
}

static int survey_routes(struct register_routes *routes, const struct gpu *gpu, enum register_access access,
			 struct error *err)
{
	if (access == ACCESS_AUTO && gpu->several_xccs && !gpu->host->saved)
		return error_set(
			err, -ENOTSUP,
			"%s: the registers show only the first XCC, so the load is the firmware's figure: --access ioctl adds that XCC's bits",
			gpu->id);
	/* amdgpu_device_rreg() sends a virtual function's reads through a ring, so polling would measure itself. */
	if (access == ACCESS_AUTO && gpu_is_virtual_function(gpu))
		return error_set(
			err, -ENOTSUP,
			"%s: on a virtual function each register read is a job for the GPU, so none is polled: --access ioctl polls anyway",
			gpu->id);
	return register_routes_survey(routes, gpu, access, err);
}

static int survey_card(struct watched_card *watched, const struct gpu *gpu, const struct monitor_config *config,
		       struct columns *offered, struct error *err)
{
	struct error why;

	describe_card(&watched->card, gpu);
	watched->sensors = sensors_new(gpu);
	sensors_offer(watched->sensors, offered, &watched->card);
	if (config->power == POWER_PASSIVE && !gpu->host->saved) {
		plan_explain_no_samples(&watched->card, "--power passive reads no register");
		return 0;
	}
	watched->has_routes = survey_routes(&watched->routes, gpu, config->access, &why) == 0;
	if (watched->has_routes) {
		plan_offer(&watched->routes, offered, &watched->card);
		dict_set(&watched->card.facts, "access", "%s",
			 config->access		   ? register_access_names[config->access]
			 : watched->routes.debugfs ? "ioctl and debugfs"
						   : "ioctl");
		return 0;
	}
	if (config->access != ACCESS_AUTO)
		return error_set(err, why.code, "%s", why.text);
	plan_explain_no_samples(&watched->card, why.text);
	if (!gpu->host->saved)
		watched->warning = why;
	return 0;
}

static int select_columns(struct monitor *monitor, struct error *err)
{
	struct columns *offered = columns_new();
	struct error unmatched = { 0 };
	int ret = 0;

	/* Even where no card gives it, so that every log has its main column. */
	columns_add(offered, metrics[METRIC_GPU_BUSY].key);
	for (size_t i = 0; i < monitor->gpus->count && ret == 0; i++)
		ret = survey_card(&monitor->cards[i], &monitor->gpus->gpu[i], &monitor->config, offered, err);
	if (offered->column_of[METRIC_POWER_GPU] >= 0)
		columns_add(offered, metrics[METRIC_ENERGY_GPU].key);
	columns_add(offered, metrics[METRIC_REST_IDLE].key);
	columns_add(offered, metrics[METRIC_REST_ASLEEP].key);
	if (!monitor->gpus->gpu[0].host->saved) {
		columns_add(offered, metrics[METRIC_CPU_BUSY].key);
		columns_add(offered, metrics[METRIC_CPU_TOP_THREAD].key);
	}
	for (size_t id = 0; monitor_follows(&monitor->config) && id < METRIC_COUNT; id++)
		if (text_after(metrics[id].key, "cmd."))
			columns_add(offered, metrics[id].key);
	monitor->columns = columns_new();
	if (ret == 0)
		ret = choose_columns(offered, monitor->config.metrics, monitor->columns, &unmatched, err);
	if (!monitor->cards[0].warning.code)
		monitor->cards[0].warning = unmatched;
	monitor->reading_columns = columns_copy(monitor->columns);
	if (monitor->columns->column_of[METRIC_ENERGY_GPU] >= 0)
		columns_add(monitor->reading_columns, metrics[METRIC_POWER_GPU].key);
	columns_free(offered);
	return ret;
}

/* A card that cannot be sampled is left with its sensors, and the cause as its warning. */
static int prepare_sampler(struct monitor *monitor, size_t index)
{
	struct watched_card *watched = &monitor->cards[index];
	const struct gpu *gpu = &monitor->gpus->gpu[index];
	struct error why;

	if (watched->has_routes)
		plan_make(&watched->plan, &watched->routes, monitor->columns);
	if (!watched->plan.count)
		return 0;
	watched->sampler = sampler_new(gpu, monitor->config.access, &watched->plan, monitor->config.rate_hz);
	if (monitor->config.power != POWER_ALWAYS && gpu_presence(gpu) != GPU_AWAKE)
		return 0;

	int ret = sampler_check(watched->sampler, &watched->card.absent, &why);

	if (ret < 0) {
		sampler_free(watched->sampler);
		watched->sampler = NULL;
		watched->warning = why;
		plan_explain_no_samples(&watched->card, why.text);
	}
	return ret;
}

static int prepare_samplers(struct monitor *monitor, struct error *err)
{
	const struct error *first = NULL;
	size_t failed = 0;

	for (size_t i = 0; i < monitor->gpus->count; i++) {
		if (prepare_sampler(monitor, i) < 0) {
			first = first ?: &monitor->cards[i].warning;
			failed++;
		}
	}
	if (!first || (monitor->config.access == ACCESS_AUTO &&
		       (failed < monitor->gpus->count || monitor->config.sensors_suffice)))
		return 0;
	return error_set(err, first->code, "%s", first->text);
}

static void connect_card(struct monitor *monitor, size_t index)
{
	struct watched_card *watched = &monitor->cards[index];
	const struct gpu *gpu = &monitor->gpus->gpu[index];
	struct sensor_task_setup sensor_task = {
		.gpu = gpu,
		.sensors = watched->sensors,
		.columns = monitor->reading_columns,
		.details = monitor->config.details,
		.sampler = watched->sampler,
		.policy = { .mode = monitor->config.power,
			    .has_registers = watched->sampler,
			    .samples_show_work = watched->plan.status_index >= 0,
			    .samples_miss_work = gpu->several_xccs,
			    .samples_show_video = watched->plan.sees_video,
			    .has_gfxoff = gpu_may_have_gfxoff(gpu),
			    .autosuspend_ns = runtime_pm_delay_ns(gpu) },
		.on_needs_processes = process_task_wake,
		.context = monitor->process_task,
	};

	watched->sensors = NULL;
	watched->passive = monitor->config.power == POWER_PASSIVE;
	monitor->sensor_tasks[index] = sensor_task_new(&sensor_task);
	monitor->builders[index] = row_builder_new(&(struct row_builder_setup){
		monitor->columns, gpu, &watched->plan, watched->sampler, monitor->sensor_tasks[index],
		monitor->config.rate_hz, monitor->config.process_usage });
}

static bool may_read_occupancy(void *context, size_t index)
{
	const struct monitor *monitor = context;
	const struct watched_card *watched = &monitor->cards[index];
	const struct gpu *gpu = &monitor->gpus->gpu[index];
	int64_t sampled_ns = watched->sampler ? sampler_last_taken(watched->sampler) : 0;

	return !watched->passive && (rocm_occupancy_is_always_safe(gpu) ||
				     (sampled_ns && host_now(gpu->host) - sampled_ns < GFXOFF_HELD_NS));
}

static int connect_tasks(struct monitor *monitor, struct error *err)
{
	int64_t gather_period_ns = GATHER_PERIOD_MAX_NS;

	monitor->process_task =
		process_task_new(monitor->gpus, monitor->sensor_tasks, monitor->reading_columns, &monitor->config,
				 (struct occupancy_guard){ may_read_occupancy, monitor });
	for (size_t i = 0; i < monitor->gpus->count; i++) {
		connect_card(monitor, i);
		if (monitor->cards[i].sampler)
			gather_period_ns = MIN(gather_period_ns, sampler_drain_period(monitor->cards[i].sampler));
	}
	return collector_new(monitor->gpus->gpu[0].host->time, monitor->builders, monitor->gpus->count,
			     gather_period_ns, &monitor->collector, err);
}

int monitor_new(const struct gpu_list *gpus, const struct monitor_config *config, struct monitor **out,
		struct error *err)
{
	struct monitor *monitor = memory_new(1, sizeof(*monitor));

	monitor->gpus = gpus;
	monitor->config = *config;
	monitor->cards = memory_new(gpus->count, sizeof(*monitor->cards));
	monitor->sensor_tasks = memory_new(gpus->count, sizeof(*monitor->sensor_tasks));
	monitor->builders = memory_new(gpus->count, sizeof(*monitor->builders));

	int ret = select_columns(monitor, err);

	if (ret == 0)
		ret = prepare_samplers(monitor, err);
	if (ret == 0)
		ret = connect_tasks(monitor, err);
	if (ret < 0)
		monitor_free(monitor);
	*out = ret < 0 ? NULL : monitor;
	return ret;
}

void monitor_free(struct monitor *monitor)
{
	if (!monitor)
		return;
	monitor_stop(monitor, false);
	collector_free(monitor->collector);
	for (size_t i = 0; i < monitor->gpus->count; i++) {
		row_builder_free(monitor->builders[i]);
		sensor_task_free(monitor->sensor_tasks[i]);
		sampler_free(monitor->cards[i].sampler);
		if (monitor->cards[i].sensors)
			sensors_free(monitor->cards[i].sensors);
		card_clear(&monitor->cards[i].card);
	}
	process_task_free(monitor->process_task);
	columns_free(monitor->columns);
	columns_free(monitor->reading_columns);
	free(monitor->cards);
	free(monitor->sensor_tasks);
	free(monitor->builders);
	free(monitor);
}

/* Read mid-period, so that a reading represents the time before and after it equally. */
#define SENSOR_LEAD 0.5
#define SCAN_LEAD 0.1

/* A whole number of readings per row where they fit, each `lead` of a period early, to finish before the row ends. */
static struct ticks reading_ticks(struct ticks rows, int64_t longest_ns, double lead)
{
	int64_t per_row = (rows.period_ns + longest_ns - 1) / longest_ns;
	int64_t period_ns = MAX(rows.period_ns / per_row, READING_PERIOD_MIN_NS);

	return (struct ticks){ rows.origin_ns - llround((double)period_ns * lead), period_ns };
}

static struct ticks scan_ticks(const struct monitor_config *config, struct ticks rows)
{
	int64_t period_ns = monitor_follows(config) ? FOLLOW_PERIOD_MAX_NS : READING_PERIOD_MAX_NS;

	if (config->listener.see)
		period_ns = MIN(period_ns, config->listener.period_ns);
	return reading_ticks(rows, period_ns, SCAN_LEAD);
}

int monitor_start(struct monitor *monitor, struct error *err)
{
	const struct monitor_config *config = &monitor->config;
	int64_t now = host_now(monitor->gpus->gpu[0].host);
	int64_t first_ns =
		config->first_interval_ns ? MIN(config->first_interval_ns, config->interval_ns) : config->interval_ns;
	struct ticks rows = { now + first_ns, config->interval_ns };
	int ret = collector_start(monitor->collector, now, rows, err);

	monitor->running = true;
	for (size_t i = 0; i < monitor->gpus->count && ret == 0; i++) {
		if (monitor->cards[i].sampler)
			ret = sampler_start(monitor->cards[i].sampler, now, err);
		if (ret == 0)
			ret = sensor_task_start(monitor->sensor_tasks[i],
						reading_ticks(rows, READING_PERIOD_MAX_NS, SENSOR_LEAD), err);
	}
	if (ret == 0)
		ret = process_task_start(monitor->process_task, scan_ticks(config, rows), err);
	if (ret < 0)
		monitor_stop(monitor, false);
	return ret;
}

void monitor_stop(struct monitor *monitor, bool last_row)
{
	if (!monitor->running)
		return;

	collector_stop(monitor->collector);

	int64_t end_ns = host_now(monitor->gpus->gpu[0].host);

	monitor->running = false;
	process_task_stop(monitor->process_task);
	for (size_t i = 0; i < monitor->gpus->count; i++)
		sensor_task_stop(monitor->sensor_tasks[i]);
	for (size_t i = 0; i < monitor->gpus->count; i++)
		if (monitor->cards[i].sampler)
			sampler_stop(monitor->cards[i].sampler);
	collector_finish(monitor->collector, end_ns, last_row);
}

const struct columns *monitor_columns(const struct monitor *monitor)
{
	return monitor->columns;
}

const struct card *monitor_card(const struct monitor *monitor, size_t index)
{
	return &monitor->cards[index].card;
}

const char *monitor_warning(const struct monitor *monitor, size_t index)
{
	return monitor->cards[index].warning.code ? monitor->cards[index].warning.text : NULL;
}

int monitor_fd(const struct monitor *monitor)
{
	return collector_fd(monitor->collector);
}

struct row *monitor_take(struct monitor *monitor)
{
	return collector_take(monitor->collector);
}

void monitor_add_marker(struct monitor *monitor, const char *words)
{
	collector_add_marker(monitor->collector, words);
}

void monitor_set_interval(struct monitor *monitor, int64_t interval_ns)
{
	struct ticks rows = { host_now(monitor->gpus->gpu[0].host), interval_ns };

	collector_set_ticks(monitor->collector, rows);
	for (size_t i = 0; i < monitor->gpus->count; i++)
		sensor_task_set_ticks(monitor->sensor_tasks[i],
				      reading_ticks(rows, READING_PERIOD_MAX_NS, SENSOR_LEAD));
	process_task_set_ticks(monitor->process_task, scan_ticks(&monitor->config, rows));
}

void monitor_set_light(struct monitor *monitor, size_t index, bool light)
{
	if (monitor->cards[index].sampler)
		sampler_set_light(monitor->cards[index].sampler, light);
}

void monitor_set_power(struct monitor *monitor, size_t index, enum power_mode mode)
{
	monitor->cards[index].passive = mode == POWER_PASSIVE;
	sensor_task_set_mode(monitor->sensor_tasks[index], mode);
}
