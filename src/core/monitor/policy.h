/* When a card may be touched: a state machine with no I/O and no clock. docs/power.md gives the reasons. */
#pragma once
#include "core/monitor/monitor.h"
#include "core/monitor/sampler.h"

/* When to scan the card's processes for work. */
enum search {
	SEARCH_NONE,
	SEARCH_ON_WAKING, /* Opening a card wakes it, and so does work. */
	SEARCH_FULL,
};

struct rest_times {
	int64_t idle_ns, asleep_ns;
};

struct policy {
	/* Set before policy_begin(). */
	enum power_mode mode;
	bool has_registers; /* Some column needs a register that can be read. */
	bool samples_show_work; /* GRBM_STATUS is among them. */
	bool samples_miss_work; /* They cover one XCC, and the firmware's load may round another's work to 0. */
	bool samples_show_video;
	bool has_gfxoff;
	int64_t autosuspend_ns; /* -1 while its files say that the card cannot suspend. */

	enum row_state state, state_before; /* Active, idle, asleep or lost. */
	int64_t since_ns;
	struct rest_times rested; /* Up to `since_ns`. */

	int64_t window_ns; /* Work is judged over windows of about a second. */
	struct sampler_counts window_counts;
	bool samples_fail;
	bool light_load;
	int64_t work_until_ns, video_until_ns; /* Until then, assume the work that a process or the firmware showed. */
	double firmware_pct, false_alarm_pct;
	bool firmware_triggered;

	int64_t worked_ns; /* When more than a light load was last seen; 0 if the card has slept since. */
	int64_t linger_ns; /* How long after that to keep polling, in case the work returns. */

	bool rocm_holds_card;
	bool stays_awake; /* It was left idle past its autosuspend delay, and did not suspend. */
	int64_t touched_ns; /* When the suspend timer was last restarted, as far as is known. */
	int64_t retry_ns, retry_period_ns; /* When a card that stays awake gets another chance to suspend. */
};

void policy_begin(struct policy *policy, enum gpu_presence presence, int64_t now);

/* Inputs. */
void policy_see_presence(struct policy *policy, enum gpu_presence presence, int64_t now);
void policy_see_samples(struct policy *policy, struct sampler_counts counts, int64_t now);
void policy_see_processes(struct policy *policy, const struct process_list *list, int64_t now);
/* After each reading of the sensors. NAN if the firmware was not asked, or has no figure. */
void policy_see_firmware(struct policy *policy, double busy_pct, int64_t now);
/* The same figure, from a check between two readings. */
void policy_see_firmware_check(struct policy *policy, double busy_pct, int64_t now);

/* Decisions. */
bool policy_polls(const struct policy *policy);
/* Whether samples are being taken that will show when the work ends. */
bool policy_follows_samples(const struct policy *policy);
bool policy_reads_sensors(const struct policy *policy, int64_t now);
bool policy_holds_node(const struct policy *policy);
bool policy_needs_firmware(const struct policy *policy);
/* Whether to query the firmware's load between readings too, to detect new work sooner. */
bool policy_checks_firmware(const struct policy *policy);
enum search policy_search(const struct policy *policy);
/* When policy_see_samples() should next be called. */
int64_t policy_deadline(const struct policy *policy);

/* From the start to `until_ns`, which may be as far back as the state before this one. */
struct rest_times policy_rest_times(const struct policy *policy, int64_t until_ns);
