/* Maps KFD's process directories to pids in /proc. KFD uses host pids, which differ inside a container. */
#pragma once
#include "core/processes/clients.h"
#include "core/processes/rocm.h"

/* Sets the pid of each use. */
void rocm_find_pids(struct rocm *rocm, const struct pid_table *pid_table, const struct clients *clients);
