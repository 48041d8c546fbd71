/* Files of /proc that stay open from one scan to the next, since to open one costs more than to read it. The kernel
 * makes the text anew for each read at offset 0, and an open fdinfo holds neither its process nor its descriptor. */
#pragma once
#include "base/host.h"

#define KEPT_FILES_MAX 64

struct kept_files {
	struct kept_file {
		char path[48];
		int fd;
		bool used;
	} file[KEPT_FILES_MAX];
	size_t count;
};

/* One read, as a string. Returns its length. Without `kept`, or past the limit, the file is closed again. */
ssize_t kept_files_read(struct kept_files *kept, struct host *host, const char *path, char *text, size_t size);
/* Closes the files that were not read since the last call. */
void kept_files_close_unused(struct kept_files *kept, struct host *host);
void kept_files_close(struct kept_files *kept, struct host *host);
