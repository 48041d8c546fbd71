/* Which Mesa is in use. Asking it would mean opening the GPU, so the version is read from the driver's own file. */
#pragma once
#include "base/host.h"

/* These two return a descriptor of the host, or a negative errno. */
/* The AMD driver that a program started from here would load. */
int mesa_open_installed(struct host *host);
/* The one that a process has loaded, also inside a container such as Steam's runtime. */
int mesa_open_loaded(struct host *host, int pid);

/* Such as "24.2.8" or "25.0.0-devel (git-1a2b3c4d5e)". Closes `fd`. Leaves `version` alone if it finds none. */
void mesa_read_version(struct host *host, int fd, char *version, size_t size);
