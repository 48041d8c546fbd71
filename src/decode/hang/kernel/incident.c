#include "decode/hang/kernel/incident.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define CLAUSES_MAX 3
#define KNOCK_ON_S 15 /* A job that is stuck behind a hang times out within 10 s, by default. */
#define APPEND(out, ...) text_append(out, INCIDENT_TEXT_MAX, __VA_ARGS__)

static enum topic_role role_of(const struct kernel_event *event)
{
	return event->topic ? event->topic->role : event->kind == KERNEL_FAULT ? TOPIC_CAUSE : TOPIC_FAILURE;
}

static bool is_recovery(const struct kernel_event *event)
{
	return event->soft_recovered || (event->kind == KERNEL_RESET && event->result == RESET_SUCCEEDED);
}

static bool on_other_cards(const struct kernel_event *a, const struct kernel_event *b)
{
	return *a->gpu && *b->gpu && strcmp(a->gpu, b->gpu);
}

static bool of_other_processes(const struct kernel_event *a, const struct kernel_event *b)
{
	return a->culprit.pid != NOT_GIVEN && b->culprit.pid != NOT_GIVEN && a->culprit.pid != b->culprit.pid;
}

/* The first event that is not an effect. If that is a timeout, what explains it may be logged later, but what comes
 * once a reset has begun may be the reset's doing. A lost card is the exception until the chip itself is reset: that
 * is when the driver looks for it (amdgpu_device_health_check). */
static const struct kernel_event *find_cause(const struct incident *incident)
{
	const struct kernel_event *cause = incident->first;
	bool resetting = false;

	while (cause < incident->end && role_of(cause) == TOPIC_EFFECT)
		cause++;
	if (cause == incident->end)
		return incident->first;
	for (const struct kernel_event *event = cause; cause->kind == KERNEL_TIMEOUT && event < incident->end;
	     event++) {
		if (on_other_cards(cause, event))
			continue;
		if (*event->method || (event->kind == KERNEL_RESET && is_recovery(event)))
			break;
		resetting |= event->kind == KERNEL_RESET;
		if (resetting ? event->topic == device_lost_topic : role_of(event) == TOPIC_CAUSE)
			return event;
	}
	return cause;
}

/* How long a pause before `event` may be. `last` is the incident's latest event that is not an effect, or NULL. */
static double longest_pause(const struct kernel_event *last, const struct kernel_event *event)
{
	if (!last || role_of(event) == TOPIC_EFFECT)
		return INCIDENT_GAP_S;
	return is_recovery(last) || on_other_cards(last, event) || of_other_processes(last, event) ? KNOCK_ON_S
												   : INCIDENT_GAP_S;
}

bool incident_next(const struct kernel_log *log, struct incident *incident)
{
	const struct kernel_event *at = incident->end ?: log->event, *last = NULL;
	double latest = NAN;

	if (!log->count || at == log->event + log->count)
		return false;
	for (incident->first = at; at < log->event + log->count && at->boot == incident->first->boot; at++) {
		bool is_effect = role_of(at) == TOPIC_EFFECT;
		bool has_gap = at->seconds > latest + longest_pause(last, at) ||
			       at->seconds < incident->first->seconds - KNOCK_ON_S;

		/* With no times to go by, a recovery ends it. */
		if (at > incident->first && (isnan(at->seconds) ? last && is_recovery(last) && !is_effect : has_gap))
			break;
		/* A warning that recurs all day must not join two hangs. */
		if (!is_effect || !last)
			latest = fmax(latest, is_effect ? at->seconds : fmax(at->seconds, at->last_seconds));
		last = is_effect ? last : at;
	}
	incident->end = at;
	incident->cause = find_cause(incident);
	return true;
}

bool incident_is_serious(const struct incident *incident)
{
	return role_of(incident->cause) != TOPIC_EFFECT;
}

struct incident incident_main(const struct kernel_log *log)
{
	struct incident each = { 0 }, chosen = { log->event, log->event + 1, log->event };

	while (incident_next(log, &each))
		if (incident_is_serious(&each) || !incident_is_serious(&chosen))
			chosen = each;
	return chosen;
}

static void append_clause(char *out, const struct kernel_event *event)
{
	if (event->kind == KERNEL_FAULT && event->fault.has_address)
		APPEND(out, "the GPU had a page fault at 0x%" PRIx64, event->fault.address);
	else if (event->kind == KERNEL_FAULT)
		APPEND(out, "the GPU had a page fault");
	else if (event->kind == KERNEL_TIMEOUT)
		APPEND(out, "a job on ring %s timed out", event->ring);
	else if (event->kind == KERNEL_MESSAGE)
		APPEND(out, "%s", event->topic->clause);
	else if (kernel_reset_source(event))
		APPEND(out, "%s started a reset", kernel_reset_source(event));
	else
		APPEND(out, "the kernel %s a reset, and the log does not say why",
		       event->result == RESET_DISABLED ? "wanted" : "began");
}

static bool is_news(const struct incident *incident, const struct kernel_event *event)
{
	if (event->kind == KERNEL_RESET || role_of(event) == TOPIC_EFFECT)
		return false;
	for (const struct kernel_event *old = incident->first; old < event; old++)
		if (old->kind == event->kind && old->topic == event->topic && !on_other_cards(old, event) &&
		    !of_other_processes(old, event))
			return false;
	return event != incident->cause;
}

static void append_others(char *out, const struct incident *incident)
{
	size_t count = 0;

	for (const struct kernel_event *event = incident->first; event < incident->end; event++) {
		if (count == CLAUSES_MAX || !is_news(incident, event))
			continue;
		APPEND(out, "%s", count++ ? "; " : event < incident->cause ? " Also, " : " Then ");
		append_clause(out, event);
		if (on_other_cards(incident->cause, event))
			APPEND(out, " on %s", event->gpu);
		if (of_other_processes(incident->cause, event))
			APPEND(out, " in another process (pid %" PRId64 ")", event->culprit.pid);
	}
	APPEND(out, "%s", count ? "." : "");
}

/* A process that only suffered an effect is not blamed. */
static void append_process(char *out, const struct incident *incident)
{
	char text[HANG_PHRASE_MAX];
	struct culprit culprit = incident->cause->culprit;

	for (const struct kernel_event *event = incident->first; event < incident->end; event++)
		if (culprit.pid == NOT_GIVEN && role_of(event) != TOPIC_EFFECT &&
		    !on_other_cards(incident->cause, event))
			culprit = event->culprit;
	culprit.tid = NOT_GIVEN;
	if (culprit_describe(text, &culprit))
		APPEND(out, " Process: %s.", text);
}

/* That of the cause's card, and another card's failure. */
static void append_outcome(char *out, const struct incident *incident)
{
	static const char *const results[] = {
		[RESET_BEGUN] = " The log does not say how the reset ended.",
		[RESET_RESUMING] = " The chip was reset, but the log does not say that it works again.",
		[RESET_SUCCEEDED] = " The reset succeeded.",
		[RESET_FAILED] = " The reset failed.",
		[RESET_DISABLED] = " GPU recovery is disabled.",
	};
	const char *outcome = "", *failed = NULL;

	for (const struct kernel_event *event = incident->first; event < incident->end; event++) {
		if (on_other_cards(incident->cause, event))
			failed = event->result == RESET_FAILED && event->scope == SCOPE_GPU ? event->gpu : failed;
		else if (event->kind == KERNEL_TIMEOUT)
			outcome = event->soft_recovered ? " Killing its waves was enough."
							: " The log has no reset after it.";
		else if (event->kind == KERNEL_RESET)
			outcome = results[event->result];
	}
	APPEND(out, "%s", outcome);
	if (failed)
		APPEND(out, " The reset of %s failed.", failed);
}

/* Healthy cards log these too. What a program says of a hang comes with advice. */
static bool is_mere_warning(const struct incident *incident)
{
	return !incident_is_serious(incident) && !incident->cause->topic->advice;
}

char *incident_describe(char out[INCIDENT_TEXT_MAX], const struct incident *incident)
{
	bool is_warning = is_mere_warning(incident);

	text_copy(out, INCIDENT_TEXT_MAX, is_warning ? "no fault, timeout or reset, only a warning: " : "");
	append_clause(out, incident->cause);
	*out = (char)toupper((unsigned char)*out);
	APPEND(out, "%s",
	       is_warning || incident_is_serious(incident) ? "." : ". The log has no fault, timeout or reset near it.");
	append_others(out, incident);
	append_process(out, incident);
	append_outcome(out, incident);
	return out;
}

const char *incident_advice(const struct incident *incident)
{
	const struct kernel_event *cause = incident->cause;

	if (is_mere_warning(incident))
		return "If the machine has restarted since a hang, try `journalctl -k -b -1 | wavetop decode -`.";
	if (cause->kind == KERNEL_TIMEOUT)
		return "The log does not say why. The kernel's devcoredump may, and `wavetop log --on-hang DIR` saves the waves next time.";
	if (cause->kind != KERNEL_FAULT)
		return cause->topic ? cause->topic->advice : NULL;
	if (cause->fault.status == UINT32_MAX)
		return "The card may have been lost from the bus: check its power supply and its slot.";
	return cause->fault.vmid
		       ? "A bad address usually comes from the program or its user-space driver, Mesa or ROCm."
		       : "Try a newer kernel and linux-firmware. Report it to drm/amd with the whole log.";
}

static void add_summary(struct json_object *object, const struct incident *incident)
{
	char text[INCIDENT_TEXT_MAX];

	json_set(object, "summary", json_new_text(incident_describe(text, incident)));
	json_set(object, "cause", json_new_text(kernel_event_key(incident->cause)));
}

void incidents_to_json(struct json_object *object, const struct kernel_log *log)
{
	struct incident incident = incident_main(log);

	add_summary(object, &incident);

	struct json_object *list = json_set(object, "incidents", json_object_new_array());

	for (incident = (struct incident){ 0 }; incident_next(log, &incident);) {
		struct json_object *item = json_push(list, json_object_new_object());

		add_summary(item, &incident);
		json_set(item, "first_event", json_given_number(incident.first - log->event));
		json_set(item, "event_count", json_given_number(incident.end - incident.first));
	}
}
