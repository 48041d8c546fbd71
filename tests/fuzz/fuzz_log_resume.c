/* --append either refuses a file and leaves it alone, or leaves it empty or ending in a newline. */
#include "fuzz.h"
#include "log/write/append.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const keys[] = { "gpu.busy_pct", "grbm_status.ta_busy_pct", "power.cap_w", "energy.gpu_j" };
	struct columns *columns = columns_new();
	int fd = memfd_create("log", 0);
	char last = '\n';

	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++)
		columns_add(columns, keys[i]);
	FAIL_IF(write(fd, data, size) != (ssize_t)size);

	int64_t cut = log_prepare_append(fd, "input", size && *data == '{' ? LOG_JSONL : LOG_CSV, columns, NULL);
	off_t left = lseek(fd, 0, SEEK_END);

	FAIL_IF(cut < 0 ? left != (off_t)size : left && (pread(fd, &last, 1, left - 1) != 1 || last != '\n'));
	close(fd);
	columns_free(columns);
	return 0;
}
