#include "record/hang/dump_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/user.h"
#include "core/hang/dumps.h"
#include "record/hang/capture.h"

#define DUMP_BYTES_MAX ((uint64_t)120 << 20) /* Below what `decode` reads. */

int dump_copy_begin(struct dump_copy *copy, const struct gpu *gpu, uint64_t number, const char *dir, struct error *err)
{
	char source[HOST_PATH_MAX];

	dump_copy_end(copy, gpu);

	int from = HOST_CALL(gpu->host, open, dump_path(source, number), O_RDONLY);

	if (from == -EACCES)
		return error_set(err, -EACCES,
				 "only root may read the devcoredump: within 5 minutes, run "
				 "`sudo cat %s >%s/" HANG_DUMP_FILE "`",
				 source, dir);
	if (from < 0)
		return error_set(err, from, "%s: cannot read: %s", source, strerror(-from));
	*copy = (struct dump_copy){ .path = memory_printf("%s/" HANG_DUMP_FILE, dir), .from = from };
	user_files_begin();
	copy->to = open(copy->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	int ret = copy->to < 0 ? capture_cannot_write(copy->path, errno, err) : 0;

	user_files_end();
	if (ret == 0)
		file_sync_folder(dir);
	else
		dump_copy_end(copy, gpu);
	return ret;
}

/* 0 at the end. After a short write, the next call retries at the same offset and gets the error. */
static int copy_page(struct dump_copy *copy, const struct gpu *gpu, struct error *err)
{
	char page[65536];
	ssize_t got = HOST_CALL(gpu->host, pread, copy->from, page, sizeof(page), copy->bytes);

	if (got < 0)
		return error_set(err, (int)got, "cannot read the rest of the devcoredump: %s", strerror((int)-got));
	if (copy->bytes + (uint64_t)got > DUMP_BYTES_MAX)
		return error_set(err, -EFBIG, "the devcoredump is cut off at %.0f MiB", (double)DUMP_BYTES_MAX / MIB);

	ssize_t written = got ? write(copy->to, page, (size_t)got) : 0;

	if (written < 0)
		return capture_cannot_write(copy->path, errno, err);
	copy->bytes += (uint64_t)written;
	return (int)written;
}

int dump_copy_continue(struct dump_copy *copy, const struct gpu *gpu, int64_t deadline_ns, struct error *err)
{
	int ret;

	if (!copy->path)
		return 0;
	do
		ret = copy_page(copy, gpu, err);
	while (ret > 0 && host_now(gpu->host) < deadline_ns);
	if (fsync(copy->to) && ret >= 0)
		ret = capture_cannot_write(copy->path, errno, err);
	if (ret <= 0)
		dump_copy_end(copy, gpu);
	return MIN(ret, 0);
}

void dump_copy_end(struct dump_copy *copy, const struct gpu *gpu)
{
	if (!copy->path)
		return;
	if (copy->to >= 0)
		close(copy->to);
	HOST_CALL(gpu->host, close, copy->from);
	free(copy->path);
	copy->path = NULL;
}
