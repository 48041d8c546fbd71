/* What every command that reads a GPU shares: its options, and opening the machine that they name. */
#pragma once
#include "cli/options.h"
#include "core/device/machine.h"
#include "core/monitor/monitor.h"

struct machine_options {
	char device[CARD_LIST_MAX]; /* Empty for the default card. */
	const char *demo; /* NULL without --demo; "" for the default scenario. */
	const char *sysroot; /* Set by the commands that take --sysroot. */
	enum register_access access;
};

/* -d, --demo and --access, into a zeroed struct machine_options. */
extern const struct cli_option machine_option_table[];

struct sampling_options {
	int rate_hz; /* 0 if not given, as is the interval. */
	int64_t interval_ns;
	int power; /* 0 if not given, else 1 + enum power_mode. */
};

/* --rate, -i and --power, into a zeroed struct sampling_options. */
extern const struct cli_option sampling_option_table[];

/* With the defaults for what was not given: 1000 Hz, a row a second, POWER_AUTO. */
struct monitor_config machine_monitor_config(const struct machine_options *machine,
					     const struct sampling_options *sampling);

/* For the commands whose default is every card. Returns whether -d was left out. */
bool machine_default_to_all(struct machine_options *options);

int machine_open(struct machine *machine, const struct invocation *call, const struct machine_options *options,
		 struct error *err);
/* The same for commands that work on one card at a time: they refuse a -d that names several. */
int machine_open_one(struct machine *machine, const struct invocation *call, const struct machine_options *options,
		     struct error *err);
