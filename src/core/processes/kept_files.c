#include "core/processes/kept_files.h"

#include <fcntl.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static ssize_t read_text(struct host *host, int fd, char *text, size_t size)
{
	ssize_t got = fd < 0 ? fd : HOST_CALL(host, pread, fd, text, size - 1, 0);

	text[MAX(got, 0)] = '\0';
	return got;
}

static void drop(struct kept_files *kept, struct host *host, size_t index)
{
	HOST_CALL(host, close, kept->file[index].fd);
	kept->file[index] = kept->file[--kept->count];
}

ssize_t kept_files_read(struct kept_files *kept, struct host *host, const char *path, char *text, size_t size)
{
	ssize_t got;

	for (size_t i = 0; kept && i < kept->count; i++) {
		if (strcmp(kept->file[i].path, path))
			continue;
		kept->file[i].used = true;
		if ((got = read_text(host, kept->file[i].fd, text, size)) >= 0)
			return got;
		/* Another process may have the pid by now. */
		drop(kept, host, i);
		break;
	}

	int fd = HOST_CALL(host, open, path, O_RDONLY);

	got = read_text(host, fd, text, size);
	if (got >= 0 && kept && kept->count < KEPT_FILES_MAX) {
		struct kept_file *file = &kept->file[kept->count++];

		*file = (struct kept_file){ .fd = fd, .used = true };
		text_copy(file->path, sizeof(file->path), path);
	} else if (fd >= 0) {
		HOST_CALL(host, close, fd);
	}
	return got;
}

void kept_files_close_unused(struct kept_files *kept, struct host *host)
{
	for (size_t i = kept->count; i--;) {
		if (kept->file[i].used)
			kept->file[i].used = false;
		else
			drop(kept, host, i);
	}
}

void kept_files_close(struct kept_files *kept, struct host *host)
{
	while (kept->count)
		drop(kept, host, 0);
}
