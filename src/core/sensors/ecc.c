/* ECC counts, from a file for each block in ras/. */
#include "decode/sensors/ecc.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/sensors/sources.h"

/* Each read makes the driver walk the block's error registers or query the firmware; the driver limits its own queries
 * for contexts to one in 3 s (AMDGPU_RAS_COUNTE_DELAY_MS). Just under 5 s, to allow for timer jitter. */
#define ECC_PERIOD_NS (4950 * MILLISECOND)
#define BLOCKS_MAX 32
#define COUNTS_FILE_MAX 128

static const char *const kind_names[ECC_KINDS] = { "corrected", "uncorrected", "deferred" };

struct ecc_block {
	char name[32];
	struct sensor_file *file;
	struct ecc_counts counts; /* From its last good read. */
};

struct ecc {
	char dir[HOST_PATH_MAX];
	struct ecc_block block[BLOCKS_MAX];
	size_t block_count;

	uint64_t reading; /* The reading that last read the files. */
	int64_t tried_ns, counted_ns;
	const char *why_no_counts, *why_no_rate; /* NULL if available. */
	double per_s[ECC_KINDS];
	char new_errors[256]; /* New uncorrected and deferred errors from the last read. */
};

static void note_new_errors(struct ecc *ecc, const struct ecc_block *block, enum ecc_kind kind, uint64_t count)
{
	if (count && kind != ECC_CORRECTED)
		text_append(ecc->new_errors, sizeof(ecc->new_errors), "%s%" PRIu64 " %s in %s",
			    *ecc->new_errors ? ", " : "", count, kind_names[kind], block->name);
}

/* Per block, so that a block that starts or stops responding does not look like a burst of errors. */
static void add_growth(struct ecc *ecc, struct ecc_block *block, const struct ecc_counts *now, double *growth)
{
	for (enum ecc_kind kind = 0; kind < ECC_KINDS; kind++) {
		if (!block->counts.known[kind] || !now->known[kind])
			continue;
		if (now->count[kind] < block->counts.count[kind]) {
			ecc->why_no_rate = "a counter went backwards";
			continue;
		}
		growth[kind] += (double)(now->count[kind] - block->counts.count[kind]);
		note_new_errors(ecc, block, kind, now->count[kind] - block->counts.count[kind]);
	}
	block->counts = *now;
}

static void read_blocks(struct sensors *sensors, struct ecc *ecc)
{
	double growth[ECC_KINDS] = { 0 };
	struct ecc_counts counts;

	ecc->reading = sensors->reading;
	ecc->tried_ns = host_now(sensors->host);
	ecc->why_no_counts = "the driver gives no counts in ras/ at present";
	ecc->why_no_rate = ecc->counted_ns ? NULL : "a rate takes two readings, 5 s apart";
	*ecc->new_errors = '\0';
	for (struct ecc_block *block = ecc->block; block < ecc->block + ecc->block_count; block++) {
		if (sensors_fetch(sensors, block->file, 0) || !ecc_parse(block->file->data, &counts))
			continue;
		ecc->why_no_counts = NULL;
		add_growth(ecc, block, &counts, growth);
	}
	if (ecc->why_no_counts)
		return;
	for (enum ecc_kind kind = 0; kind < ECC_KINDS; kind++)
		ecc->per_s[kind] = growth[kind] / seconds_of(MAX(ecc->tried_ns - ecc->counted_ns, 1));
	ecc->counted_ns = ecc->tried_ns;
}

static bool fetch_counts(struct sensors *sensors, struct sensor_source *source)
{
	struct ecc *ecc = sensors->ecc;
	bool due = !ecc->reading || host_now(sensors->host) - ecc->tried_ns >= ECC_PERIOD_NS;

	source->error = due && ecc->reading != sensors->reading ? sensors_check_card(sensors) : 0;
	if (source->error)
		return false;
	if (due && ecc->reading != sensors->reading)
		read_blocks(sensors, ecc);
	source->why = ecc->why_no_counts;
	return !source->why;
}

static double read_rate(struct sensors *sensors, struct sensor_source *source)
{
	const struct ecc *ecc = sensors->ecc;

	if (!fetch_counts(sensors, source))
		return NAN;
	return ecc->why_no_rate ? sensor_source_fail(source, ecc->why_no_rate) : ecc->per_s[source->which];
}

static double read_total(struct sensors *sensors, struct sensor_source *source)
{
	const struct ecc *ecc = sensors->ecc;
	double total = NAN;

	if (!fetch_counts(sensors, source))
		return NAN;
	for (const struct ecc_block *block = ecc->block; block < ecc->block + ecc->block_count; block++)
		if (block->counts.known[source->which])
			total = fmax(total, 0) + (double)block->counts.count[source->which];
	return isnan(total) ? sensor_source_fail(source, "this kernel does not report deferred errors") : total;
}

/* Where Linux 6.12 takes the counts from the firmware's error banks, the file is aca_BLOCK (amdgpu_aca.c). */
static bool add_block(void *context, const char *name)
{
	struct sensors *sensors = context;
	struct ecc *ecc = sensors->ecc;
	struct ecc_block *block = &ecc->block[ecc->block_count];

	if (text_ends_with(name, "_err_count"))
		text_format(block->name, sizeof(block->name), "%.*s", (int)(strlen(name) - strlen("_err_count")), name);
	else if (text_after(name, "aca_"))
		text_copy(block->name, sizeof(block->name), text_after(name, "aca_"));
	else
		return true;
	text_clean(block->name, sizeof(block->name), block->name);
	block->file = sensors_file(sensors, ecc->dir, name, COST_WAKES, COUNTS_FILE_MAX);
	ecc->block_count += block->file != NULL;
	return ecc->block_count < BLOCKS_MAX;
}

void ecc_add(struct sensors *sensors)
{
	static const struct {
		enum metric_id id;
		enum ecc_kind kind;
		sensor_source_reader *read;
	} sources[] = { { METRIC_ECC_CORRECTED, ECC_CORRECTED, read_rate },
			{ METRIC_ECC_UNCORRECTED, ECC_UNCORRECTED, read_rate },
			{ METRIC_ECC_CORRECTED_ERRORS, ECC_CORRECTED, read_total },
			{ METRIC_ECC_UNCORRECTED_ERRORS, ECC_UNCORRECTED, read_total },
			{ METRIC_ECC_DEFERRED_ERRORS, ECC_DEFERRED, read_total } };
	struct ecc *ecc = sensors->ecc = memory_new(1, sizeof(*ecc));

	text_format(ecc->dir, sizeof(ecc->dir), "%s/ras", sensors->gpu->sysfs);
	HOST_CALL(sensors->host, list, ecc->dir, add_block, sensors);
	for (size_t i = 0; ecc->block_count && i < ARRAY_SIZE(sources); i++)
		sensor_source_add(sensors, metrics[sources[i].id].key, sources[i].read, NULL)->which = sources[i].kind;
}

void ecc_report(struct sensors *sensors, struct row *reading)
{
	const struct ecc *ecc = sensors->ecc;
	char key[METRIC_KEY_MAX];

	if (ecc->reading == sensors->reading && *ecc->new_errors)
		events_add(&reading->events, EVENT_ECC, "%s", ecc->new_errors);
	for (size_t i = 0; sensors->details && i < ecc->block_count; i++) {
		const struct ecc_block *block = &ecc->block[i];
		char text[128] = "";

		for (enum ecc_kind kind = 0; kind < ECC_KINDS; kind++)
			if (block->counts.count[kind])
				text_append(text, sizeof(text), "%s%" PRIu64 " %s", *text ? ", " : "",
					    block->counts.count[kind], kind_names[kind]);
		if (*text)
			dict_set(&reading->details, text_format(key, sizeof(key), "ecc.%s", block->name), "%s", text);
	}
}
