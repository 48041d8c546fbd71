#include "base/json.h"
#include "fuzz.h"
#include "log/meta.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct log_meta *meta;

	if (log_meta_parse((const char *)data, size, "input", &meta, NULL) == 0) {
		json_object_put(log_meta_json(meta));
		log_meta_free(meta);
	}
	return 0;
}
