#include "cli/waves/code_objects.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "host/linux.h"

static int parse_uri(const char *text, void *field, struct error *err)
{
	struct code_object_options *options = field;
	struct code_uri uri;

	if (options->count == CODE_OBJECT_OPTIONS_MAX)
		return error_set(err, -E2BIG, "give at most %d", CODE_OBJECT_OPTIONS_MAX);
	options->uri[options->count++] = text;
	return code_uri_parse(text, &uri, err);
}

const struct cli_option code_object_option_table[] = {
	{ "code-object", 0, "URI", parse_uri, .offset = 0,
	  "name PCs by an ELF file: a path, file:// or memory://; may be repeated" },
	{ 0 },
};

static int read_process(struct host *host, const struct code_uri *uri, char **data, size_t *size, struct error *err)
{
	char path[HOST_PATH_MAX];
	int fd = HOST_CALL(host, open, text_format(path, sizeof(path), "/proc/%d/mem", uri->pid), O_RDONLY);
	ssize_t got = 1;

	if (fd < 0)
		return error_set(err, fd, "%s: cannot read: %s: %s", path, strerror(-fd),
				 fd == -ENOENT ? "check that the process still runs" : "run with sudo");
	*data = memory_new(uri->size, 1);
	for (*size = 0; got > 0 && *size < uri->size; *size += (size_t)MAX(got, 0))
		got = HOST_CALL(host, pread, fd, *data + *size, uri->size - *size, uri->offset + *size);
	HOST_CALL(host, close, fd);
	return *size ? 0
		     : error_set(err, -EFAULT, "%s: nothing is mapped at 0x%" PRIx64 ": check the offset", path,
				 uri->offset);
}

static int read_part(const struct code_uri *uri, char **data, size_t *size, struct error *err)
{
	int fd = open(uri->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), ret = 0;
	struct stat info;

	if (fd < 0 || fstat(fd, &info))
		ret = error_set(err, -EIO, "%s: cannot read: %s: check the path and its permissions", uri->path,
				strerror(errno));
	else if (!S_ISREG(info.st_mode))
		ret = error_set(err, -EINVAL, "%s: is not a regular file: give one, or leave out the range", uri->path);
	else if (uri->offset >= (uint64_t)info.st_size)
		ret = error_set(err, -EINVAL, "%s: has %lld bytes, so none at %" PRIu64 ": check the offset", uri->path,
				(long long)info.st_size, uri->offset);

	uint64_t wanted = ret ? 0 : MIN(uri->size ?: UINT64_MAX, (uint64_t)info.st_size - uri->offset);

	if (wanted > CODE_OBJECT_BYTES_MAX)
		ret = error_set(err, -EFBIG, "%s: larger than the limit of 1 GiB: give a size", uri->path);
	*data = ret ? NULL : memory_new(wanted, 1);
	for (ssize_t got = 1; !ret && got && *size < wanted; *size += (size_t)MAX(got, 0))
		if ((got = pread(fd, *data + *size, wanted - *size, (off_t)(uri->offset + *size))) < 0)
			ret = error_set(err, -EIO, "%s: cannot read: %s", uri->path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return ret;
}

static int load(struct host *host, const char *text, struct code_objects *objects, struct error *err)
{
	struct code_uri uri;
	char *data = NULL;
	size_t size = 0;
	int ret = code_uri_parse(text, &uri, err);

	if (!ret && uri.pid)
		ret = read_process(host, &uri, &data, &size, err);
	else if (!ret && (uri.offset || uri.size))
		ret = read_part(&uri, &data, &size, err);
	else if (!ret)
		ret = file_read(uri.path, CODE_OBJECT_BYTES_MAX, &data, &size, err);
	if (ret) {
		free(data);
		return ret;
	}
	ret = code_objects_add(objects, data, size, err);
	if (ret)
		error_format(err, err->code, "%s %s", text, err->text);
	if (ret > 0)
		message_say("%s", err->text);
	return MIN(ret, 0);
}

int code_objects_load(const struct invocation *call, const struct code_object_options *options,
		      struct code_objects *objects, struct error *err)
{
	*objects = (struct code_objects){ 0 };
	if (!options->count)
		return 0;

	struct host *host = call->host ?: host_linux_new();
	int ret = 0;

	for (size_t i = 0; !ret && i < options->count; i++)
		ret = load(host, options->uri[i], objects, err);
	if (!call->host)
		HOST_CALL(host, free);
	return ret;
}
