#include "core/hang/dumps.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define CLASS_DIR "/sys/class/devcoredump"

struct search {
	const struct gpu *gpu;
	uint64_t found;
};

/* Other drivers leave dumps there too. */
static bool see_entry(void *context, const char *name)
{
	struct search *search = context;
	char path[HOST_PATH_MAX], target[HOST_PATH_MAX];
	const char *digits = text_after(name, "devcd");
	uint64_t number;

	text_format(path, sizeof(path), CLASS_DIR "/%s/failing_device", name);
	if (digits && number_parse_unsigned(digits, &number) &&
	    HOST_CALL(search->gpu->host, readlink, path, target, sizeof(target)) > 0 &&
	    !strcmp(basename(target), search->gpu->slot))
		search->found = MAX(search->found, number);
	return true;
}

uint64_t dump_find(const struct gpu *gpu)
{
	struct search search = { gpu, 0 };

	HOST_CALL(gpu->host, list, CLASS_DIR, see_entry, &search);
	return search.found;
}

char *dump_path(char out[HOST_PATH_MAX], uint64_t number)
{
	return text_format(out, HOST_PATH_MAX, CLASS_DIR "/devcd%" PRIu64 "/data", number);
}
