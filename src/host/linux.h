/* The real machine, and a saved copy of its files. */
#pragma once
#include "base/host.h"

/* In a saved tree: the cards' names, in the form of libdrm's table; and a file that marks the tree as simulated. */
#define SAVED_NAMES_PATH "/amdgpu.ids"
#define SAVED_SIMULATED_PATH "/SIMULATED"

/* Free either with HOST_CALL(host, free). */
struct host *host_linux_new(void);
/* The files under `root`, as if it were "/". Nothing is written, and no device is opened. */
struct host *host_sysroot_new(const char *root);
