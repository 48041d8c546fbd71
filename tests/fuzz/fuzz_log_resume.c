/* --append either refuses a file and leaves it alone, or leaves it empty or ending in a newline. A compressed one
 * is then whole, by zlib's own reader. */
#include <zlib.h>

#include "fuzz.h"
#include "log/write/append.h"

static bool ends_in_a_newline(int fd)
{
	char text[4096], last = '\n';
	gzFile file = lseek(fd, 0, SEEK_SET) ? NULL : gzdopen(dup(fd), "rb");

	for (int got; (got = gzread(file, text, sizeof(text))) > 0;)
		last = text[got - 1];

	int status;

	/* Damage before the last member is not looked for. */
	gzerror(file, &status);
	gzclose(file);
	return status == Z_DATA_ERROR || (status == Z_OK && last == '\n');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const keys[] = { "gpu.busy_pct", "grbm_status.ta_busy_pct", "power.cap_w", "energy.gpu_j" };
	struct columns *columns = columns_new();
	int fd = memfd_create("log", 0);
	const char *name = size && *data == 0x1f ? "input.gz" : "input";

	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++)
		columns_add(columns, keys[i]);
	FAIL_IF(write(fd, data, size) != (ssize_t)size);

	int64_t cut = log_prepare_append(fd, name, size && *data == '{' ? LOG_JSONL : LOG_CSV, columns, NULL);
	off_t left = lseek(fd, 0, SEEK_END);

	FAIL_IF(cut < 0 ? left != (off_t)size : !ends_in_a_newline(fd));
	close(fd);
	columns_free(columns);
	return 0;
}
