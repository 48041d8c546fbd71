/* Register values saved during a hang, by name, and their interpretation. */
#pragma once
#include "asicdb/asicdb.h"
#include "decode/hang/fault.h"

#define STATUS_VALUES_MAX 256

struct status_values {
	struct status_value {
		char name[64];
		uint32_t value;
	} value[STATUS_VALUES_MAX];
	size_t count;
};

/* If a name is added twice, the first value is kept. */
void status_add(struct status_values *values, const char *name, uint32_t value);
/* NOT_GIVEN if it is not there, or is all ones, as from a block without power. */
int64_t status_get(const struct status_values *values, const char *name);
bool status_is_all_ones(const struct status_values *values);
struct json_object *status_to_json(const struct status_values *values);

/* Each gives `out`, or NULL if there is nothing to say. `chip` may be NULL. */
/* "TA, SPI, CP" */
const char *status_busy_blocks(char out[HANG_PHRASE_MAX], const struct status_values *values,
			       const struct asic_chip *chip);
/* The command processor's reasons for waiting, by their kernel names. */
const char *status_stalls(char out[HANG_PHRASE_MAX], const struct status_values *values, const struct asic_chip *chip);
