/* One read of sysfs gpu_metrics, the firmware's own table of sensors, or of a partition's xcp_metrics.
 * Safe on any thread. */
#pragma once
#include "asicdb/asicdb.h"
#include "base/error.h"
#include "decode/sensors/layouts.h"
#include "decode/sensors/throttle.h"

#define GPU_METRICS_SIZE_MAX 4096
#define GPU_METRICS_XCC_MAX 32

/* Where the table came from, as far as is known. Some units depend on it. */
struct gpu_metrics_origin {
	const struct asic_chip *chip; /* Or NULL. */
	uint32_t firmware; /* The SMU firmware version, or 0. */
};

struct gpu_metrics {
	const struct layout *layout;
	size_t size; /* Without any padding after it. */
	const char *fault; /* Static text: why a tagged table could be read only in part. Or NULL. */
	double value[METRIC_COUNT]; /* NAN if it is not there. */
	const char *why_absent[METRIC_COUNT]; /* Static text, for each metric of the layout that has no value. */
	bool throttle_known;
	uint64_t throttle; /* THROTTLER_BIT()s */
	uint64_t counted; /* The throttlers that have a residency. */
	uint32_t residency[THROTTLER_COUNT];
	struct gpu_metrics_count {
		bool known;
		uint64_t value;
	} counter[COUNTER_COUNT];
	/* The load of each XCC of the card, or of the partition, in the driver's order. NAN if it is impossible. There
	 * are none before layout 1.6, or with older firmware. */
	double xcc_busy_pct[GPU_METRICS_XCC_MAX];
	size_t xcc_count;
};

/* Keeps no pointer to `blob`. Returns 0, -EBADMSG (damaged) or -ENOTSUP (unknown revision); on failure `out` is
 * untouched, and the message has the cause and the cure but not the file's name. */
int gpu_metrics_decode(const void *blob, size_t size, const struct gpu_metrics_origin *origin, struct gpu_metrics *out,
		       struct error *err);
/* Layouts 3.0 and from 1.6 have no throttle flags: the reasons are the residencies that grew since an earlier table. */
void gpu_metrics_compare_residency(struct gpu_metrics *table, const struct gpu_metrics *earlier);

/* Keeps the hotspot among the throttle reasons only if it is near `limit_c`. If that is NAN, the flag is trusted except
 * on chips that are known to keep it set. `chip` may be NULL. */
void gpu_metrics_check_hotspot(struct gpu_metrics *table, const struct asic_chip *chip, double limit_c);

/* One number of a field, from a blob that was decoded. False if the driver left it all ones. A signed one
 * is extended to 64 bits. */
bool gpu_metrics_field(const void *blob, const struct layout_cursor *cursor, size_t index, uint64_t *number);

/* The joules in one count of COUNTER_ENERGY; 0 where the kernel does not say. `chip` may be NULL. */
double gpu_metrics_energy_unit_j(const struct asic_chip *chip);

/* The families of layouts that a chip may use. `chip` may be NULL. */
enum layout_family gpu_metrics_families(const struct asic_chip *chip);
/* Sets gives[id] for each metric that a layout of those families has. */
void gpu_metrics_offer(enum layout_family families, bool gives[METRIC_COUNT]);
