/* The real machine, and a saved copy of its files. */
#pragma once
#include "base/host.h"

/* Free either with HOST_CALL(host, free). */
struct host *host_linux_new(void);
/* The files under `root`, as if it were "/". Nothing is written, and no device is opened. */
struct host *host_sysroot_new(const char *root);
