/* Which process in /proc is behind a KFD folder. KFD names them by the host's pids, which a container does not have. */
#pragma once
#include "core/processes/clients.h"
#include "core/processes/rocm.h"

/* Sets the pid of each use. */
void rocm_find_pids(struct rocm *rocm, const struct pid_table *pid_table, const struct clients *clients);
