/* The verbs that touch the card. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/signal_watch.h"
#include "cli/reg/reg.h"
#include "core/device/bank.h"
#include "core/device/blocks.h"

#define DEFAULT_INTERVAL_NS (100 * MILLISECOND)
#define PATTERN_MATCHES_MAX 256

struct reading {
	struct register_target target;
	uint32_t value, before;
};

struct readings {
	struct reading *reading;
	size_t count, capacity;
};

typedef int readings_user(const struct reg_request *request, struct registers *registers, struct readings *readings,
			  struct error *err);

static int check_block(const struct reg_request *request, const struct register_target *target, struct error *err)
{
	const struct reg_options *options = &request->options;

	if (target->reg.ip == ASIC_IP_GC && options->engine)
		return error_set(err, -EINVAL, "%s is in the graphics block: leave out --engine", target->reg.name);
	if (target->reg.ip != ASIC_IP_GC && options->bank.xcc)
		return error_set(err, -EINVAL, "%s is not in an XCC: choose its block with --engine", target->reg.name);
	if (options->engine >= block_copies(request->gpu, target->reg.ip))
		return error_set(err, -EINVAL, "--engine %u: the kernel lists %u of %s's block, counted from 0",
				 options->engine, block_copies(request->gpu, target->reg.ip), target->reg.name);
	return 0;
}

static int resolve(const struct reg_request *request, const char *text, struct register_target *target,
		   struct error *err)
{
	return register_resolve(request->asic, text, target, err) ?: check_block(request, target, err);
}

static int add_matches(const struct reg_request *request, const char *pattern, struct readings *readings,
		       struct error *err)
{
	struct register_target target = { .field.mask = UINT32_MAX };
	size_t taken = 0, left_out = 0;

	for (size_t i = 0; asic_register_at(request->asic, i, &target.reg); i++) {
		if (target.reg.placement != ASIC_MAPPED || !register_name_matches(pattern, target.reg.name))
			continue;
		if (!register_is_status(&target.reg)) {
			left_out++;
			continue;
		}
		if (check_block(request, &target, err))
			return -EINVAL;
		if (++taken > PATTERN_MATCHES_MAX)
			return error_set(err, -E2BIG,
					 "'%.64s' matches more than %d registers: narrow it with `wavetop reg list`",
					 pattern, PATTERN_MATCHES_MAX);
		*ARRAY_APPEND(readings->reading, readings->count, readings->capacity) =
			(struct reading){ .target = target };
	}
	if (!taken && !left_out)
		return error_set(err, -ENOENT, "'%.64s' matches no register of this card: see `wavetop reg list`",
				 pattern);
	if (!taken)
		return error_set(err, -EINVAL,
				 "'%.64s': a pattern reads only status registers and pointers, since reading "
				 "others can change them: give their names",
				 pattern);
	if (left_out)
		message_say("'%.64s': left out %zu that may be unsafe to read: give their names", pattern, left_out);
	return 0;
}

/* A star in umr's path, as in *.*.regGRBM_STATUS, makes no pattern. */
static int add_operand(const struct reg_request *request, const char *text, struct readings *readings,
		       struct error *err)
{
	if (strpbrk(text, "*?[") && !strchr(text, '.'))
		return add_matches(request, text, readings, err);

	struct reading *reading = ARRAY_APPEND(readings->reading, readings->count, readings->capacity);

	*reading = (struct reading){ 0 };
	return resolve(request, text, &reading->target, err);
}

static int open_registers(const struct reg_request *request, bool writable, struct registers **registers,
			  struct error *err)
{
	if (!request->options.wake && gpu_presence(request->gpu) == GPU_ASLEEP)
		return error_set(err, -EAGAIN, "%s is asleep, and its registers are switched off: --wake wakes it",
				 request->gpu->id);
	return registers_open(request->gpu, request->options.machine.access, writable, registers, err);
}

static int read_all(const struct reg_request *request, struct registers *registers, struct readings *readings,
		    struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < readings->count && ret >= 0; i++) {
		readings->reading[i].before = readings->reading[i].value;
		ret = registers_read(registers, &readings->reading[i].target.reg,
				     bank_if_chosen(&request->options.bank), &readings->reading[i].value, err);
	}
	return ret;
}

static int with_readings(const struct reg_request *request, readings_user *use)
{
	struct readings readings = { 0 };
	struct registers *registers;
	struct error err;
	int ret;

	for (size_t i = 0; i < request->operand_count; i++) {
		if (add_operand(request, request->operands[i], &readings, &err) < 0) {
			free(readings.reading);
			return cli_usage_error(request->call, "%s", err.text);
		}
	}
	ret = open_registers(request, false, &registers, &err);
	if (ret >= 0) {
		ret = use(request, registers, &readings, &err);
		registers_close(registers);
	}
	free(readings.reading);
	return ret < 0 ? cli_fail(&err) : EXIT_DONE;
}

static int read_once(const struct reg_request *request, struct registers *registers, struct readings *readings,
		     struct error *err)
{
	int ret = read_all(request, registers, readings, err);

	for (size_t i = 0; i < readings->count && ret >= 0; i++) {
		reg_print_value(request, &readings->reading[i].target, readings->reading[i].value);
		if (readings->reading[i].value == UINT32_MAX)
			message_say("%s: a powered-off block also reads as all ones",
				    readings->reading[i].target.reg.name);
	}
	return ret;
}

int reg_read(const struct reg_request *request)
{
	return with_readings(request, read_once);
}

static void print_change(const struct reg_request *request, const struct reading *reading, double seconds, bool first)
{
	const struct register_target *target = &reading->target;
	/* The first line names the fields that are not 0, or the one that was asked for. */
	uint32_t changed =
		(first && target->field.name ? UINT32_MAX : reading->value ^ reading->before) & target->field.mask;

	if (!changed && !first)
		return;
	if (request->options.json) {
		struct json_object *document = reg_new_document(request);

		json_set(document, "elapsed_s", json_new_number(seconds));
		register_to_json(document, target, reading->value);
		json_print(stdout, document);
		return;
	}
	printf("%9.3f s  ", seconds);
	reg_print_heading(request, &target->reg, reading->value);
	for (size_t i = 0; i < target->reg.field_count; i++) {
		struct asic_field field = asic_field_at(&target->reg, i);

		if (field.mask & changed)
			printf("  %s=%u", field.name, asic_field_value(field, reading->value));
	}
	putchar('\n');
}

/* False if a signal came first. */
static bool wait_until(struct timebase *time, struct signal_watch *signals, int64_t deadline_ns)
{
	do {
		struct pollfd ready = { .fd = signals->fd, .events = POLLIN };

		if (time->poll(time, &ready, 1, deadline_ns) > 0 && signal_watch_next(signals))
			return false;
	} while (timebase_now(time) < deadline_ns);
	return true;
}

static int watch(const struct reg_request *request, struct registers *registers, struct readings *readings,
		 struct error *err)
{
	const struct reg_options *options = &request->options;
	struct timebase *time = request->gpu->host->time;
	int64_t start = timebase_now(time), next = start;
	int64_t end = options->duration_ns ? start + options->duration_ns : NEVER;
	struct signal_watch signals;
	int ret = signal_watch_open(&signals, (const int[]){ SIGINT, SIGTERM, SIGHUP, 0 }, err);

	if (ret < 0)
		return ret;
	for (int64_t done = 0; next <= end && wait_until(time, &signals, next);) {
		int64_t now = timebase_now(time);

		next = MAX(next + (options->interval_ns ?: DEFAULT_INTERVAL_NS), now);
		if (done && !options->wake && gpu_presence(request->gpu) == GPU_ASLEEP) {
			message_say("%s has gone to sleep: --wake keeps watching, and wakes it each time",
				    request->gpu->id);
			break;
		}
		ret = read_all(request, registers, readings, err);
		for (size_t i = 0; i < readings->count && ret >= 0; i++)
			print_change(request, &readings->reading[i], seconds_of(now - start), !done);
		if (ret < 0 || fflush(stdout) || ++done == options->count)
			break;
	}
	signal_watch_close(&signals);
	return ret;
}

int reg_watch(const struct reg_request *request)
{
	return with_readings(request, watch);
}

/* `reading` comes with the value for its target, and leaves with that of the whole register. */
static int write_target(const struct reg_request *request, struct registers *registers, struct reading *reading,
			struct error *err)
{
	const struct register_bank *bank = bank_if_chosen(&request->options.bank);
	const struct register_target *target = &reading->target;

	if (target->field.mask != UINT32_MAX) {
		int ret = registers_read(registers, &target->reg, bank, &reading->before, err);

		if (ret < 0)
			return ret;
		if (reading->before == UINT32_MAX)
			return error_set(err, -EIO,
					 "%s reads as all ones, like a powered-off block, so its other fields "
					 "are not known: nothing was written; write the whole register instead",
					 target->reg.name);
	}
	reading->value = register_with_field(reading->before, target->field, reading->value);
	return registers_write(registers, &target->reg, bank, reading->value, err);
}

int reg_write(const struct reg_request *request)
{
	struct reading reading = { 0 };
	struct registers *registers;
	struct error err;

	if (resolve(request, request->operands[0], &reading.target, &err) < 0 ||
	    register_parse_value(&reading.target, request->operands[1], &reading.value, &err) < 0)
		return cli_usage_error(request->call, "%s", err.text);
	if (!request->options.force)
		return cli_usage_error(request->call,
				       "a write to %s can hang the GPU or corrupt memory: add --force to do it",
				       reading.target.reg.name);
	if (reading.target.field.name && bank_is_broadcast(&request->options.bank))
		return cli_usage_error(request->call,
				       "writing a field to several banks would copy the other fields of one to all: "
				       "give --bank three numbers");
	if (open_registers(request, true, &registers, &err) < 0)
		return cli_fail(&err);

	int ret = write_target(request, registers, &reading, &err);

	registers_close(registers);
	if (ret < 0)
		return cli_fail(&err);
	reg_print_value(request, &reading.target, reading.value);
	return EXIT_DONE;
}
