/* One block's error counts: the text of sysfs ras/BLOCK_err_count. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum ecc_kind { ECC_CORRECTED, ECC_UNCORRECTED, ECC_DEFERRED, ECC_KINDS };

struct ecc_counts {
	bool known[ECC_KINDS]; /* Only some blocks, on newer kernels, count deferred errors. */
	uint64_t count[ECC_KINDS];
};

/* False, with `out` untouched, unless the text has both the corrected and the uncorrected count. */
bool ecc_parse(const char *text, struct ecc_counts *out);
