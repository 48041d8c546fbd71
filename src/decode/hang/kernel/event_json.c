#include "base/memory.h"
#include "decode/hang/kernel_log.h"

/* enum AMDGPU_RESET_SRCS, in amdgpu_reset.h */
static const struct {
	const char *key, *words;
} sources[] = {
	{ NULL, NULL },
	{ "job", "a job's timeout" },
	{ "ras", "a hardware error (RAS)" },
	{ "mes", "a failure of the MES firmware" },
	{ "hws", "a hang of KFD's hardware scheduler (HWS)" },
	{ "user", "a user's request, through debugfs" },
	{ "user_queue", "a hung user queue" },
};

static size_t source_of(const struct kernel_event *event)
{
	return (uint64_t)event->source < ARRAY_SIZE(sources) ? (size_t)event->source : 0;
}

const char *kernel_reset_source(const struct kernel_event *event)
{
	return sources[source_of(event)].words;
}

const char *kernel_event_key(const struct kernel_event *event)
{
	static const char *const kinds[] = { "page_fault", "timeout", "reset" };

	return event->kind == KERNEL_MESSAGE ? event->topic->key : kinds[event->kind];
}

static void add_reset(struct json_object *object, const struct kernel_event *event)
{
	static const char *const results[] = { NULL, "resuming", "succeeded", "failed", "disabled" };
	static const char *const scopes[] = { NULL, "ring", "block", "gpu" };

	json_set(object, "result", json_new_text(results[event->result]));
	json_set(object, "vram_lost", event->vram_lost ? json_object_new_boolean(true) : NULL);
	json_set(object, "scope", json_new_text(scopes[event->scope]));
	json_set(object, "block", json_given_text(event->block));
	json_set(object, "method", json_given_text(event->method));
	json_set(object, "source", json_new_text(sources[source_of(event)].key));
}

static void add_details(struct json_object *object, const struct kernel_event *event)
{
	if (event->kind != KERNEL_RESET)
		culprit_to_json(object, &event->culprit);
	if (event->kind == KERNEL_FAULT) {
		fault_to_json(object, &event->fault);
		json_set(object, "lowest_address", event->fault.has_address ? json_new_hex(event->lowest) : NULL);
		json_set(object, "highest_address", event->fault.has_address ? json_new_hex(event->highest) : NULL);
		return;
	}
	json_set(object, "ring", json_given_text(event->ring));
	if (event->kind == KERNEL_TIMEOUT) {
		json_set(object, "signaled", json_given_number(event->signaled));
		json_set(object, "emitted", json_given_number(event->emitted));
		json_set(object, "soft_recovered", json_object_new_boolean(event->soft_recovered));
	} else if (event->kind == KERNEL_RESET) {
		add_reset(object, event);
	} else {
		struct json_object *messages = json_set(object, "messages", json_object_new_array());

		for (size_t i = 0; i < event->quote_count; i++)
			json_push(messages, json_new_text(event->quote[i]));
		json_set(object, "meaning", json_new_text(event->topic->meaning));
	}
}

struct json_object *kernel_log_to_json(const struct kernel_log *log)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < log->count; i++) {
		const struct kernel_event *event = &log->event[i];
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "kind", json_new_text(kernel_event_key(event)));
		json_set(object, "line", json_given_number((int64_t)event->line));
		json_set(object, "count", json_given_number((int64_t)event->count));
		json_set(object, "gpu", json_given_text(event->gpu));
		json_set(object, "time", json_given_text(event->time));
		add_details(object, event);
	}
	return array;
}
