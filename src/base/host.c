#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

ssize_t host_read_file(struct host *host, const char *path, void *buffer, size_t size)
{
	int fd = HOST_CALL(host, open, path, O_RDONLY);
	size_t used = 0;
	ssize_t got = 0;

	if (fd < 0)
		return fd;
	while (used < size && (got = HOST_CALL(host, pread, fd, (char *)buffer + used, size - used, used)) > 0)
		used += (size_t)got;
	HOST_CALL(host, close, fd);
	return got < 0 ? got : (ssize_t)used;
}

ssize_t host_read_text(struct host *host, const char *dir, const char *name, char *text, size_t size)
{
	char path[2 * HOST_PATH_MAX];
	ssize_t got = host_read_file(host, text_format(path, sizeof(path), "%s/%s", dir, name), text, size - 1);

	text[got < 0 ? 0 : got] = '\0';
	text_trim(text);
	return got < 0 ? got : (ssize_t)strlen(text);
}

int host_read_unsigned(struct host *host, const char *dir, const char *name, uint64_t *value)
{
	char text[NUMBER_TEXT_MAX];
	ssize_t got = host_read_text(host, dir, name, text, sizeof(text));

	if (got < 0)
		return (int)got;
	return number_parse_unsigned(text, value) ? 0 : -EBADMSG;
}

bool host_exists(struct host *host, const char *dir, const char *name)
{
	char path[2 * HOST_PATH_MAX];
	struct host_stat info;

	return HOST_CALL(host, stat, text_format(path, sizeof(path), "%s/%s", dir, name), &info) == 0;
}

void host_kernel_release(struct host *host, char *release, size_t size)
{
	if (host_read_text(host, "/proc/sys/kernel", "osrelease", release, size) < 0)
		*release = '\0';
}
