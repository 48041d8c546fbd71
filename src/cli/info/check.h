/* `wavetop info --check`: tries what wavetop needs on this machine, and says what to fix. */
#pragma once
#include "cli/machine.h"

/* Prints the findings, and returns the exit status. */
int check_machine(const struct gpu_list *gpus, const struct monitor_config *config, bool json);
