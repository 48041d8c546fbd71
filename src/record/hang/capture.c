#include "record/hang/capture.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/user.h"
#include "decode/waves/capture_json.h"
#include "log/write/writer.h"
#include "output/ring/listing.h"

#define ROOM_MIN_BYTES ((uint64_t)1 << 20)
#define NAME_ATTEMPTS 100

static void print_record(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	(void)gpu;
	json_print(stream, hang_record_to_json(&capture->evidence.record));
}

static void print_samples(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	(void)gpu;
	fputs(capture->samples, stream);
}

static void print_messages(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	(void)gpu;
	fputs(capture->messages, stream);
}

static void print_waves(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	(void)gpu;
	json_print(stream, wave_capture_to_json(&capture->evidence.waves, REGS_ALL));
}

static void print_rings(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	const struct ring_list *list = &capture->evidence.rings;

	fprintf(stream, "%s  %s%s\n", gpu->id, gpu->name, gpu->host->simulated ? "  SIMULATED" : "");
	ring_print_table(stream, list->ring, list->count);
	for (const struct ring_capture *ring = list->ring; ring < list->ring + list->count; ring++)
		if (ring->word_count && ring_has_work(ring))
			ring_print_packets(stream, ring, &gpu->asic, RING_PENDING, false);
}

static void print_rings_json(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu)
{
	const struct ring_list *list = &capture->evidence.rings;
	struct json_object *document = json_new_document();

	json_set(document, "gpu", json_new_text(gpu->id));
	json_set(document, "gfx", json_given_text(capture->evidence.record.gfx));

	struct json_object *rings = json_set(document, "rings", json_object_new_array());

	for (size_t i = 0; i < list->count; i++)
		json_push(rings, ring_to_json(&list->ring[i], &gpu->asic, RING_PENDING));
	json_print(stream, document);
}

/* The most important first, in case the disk fills up or the machine dies. */
enum part { PART_RECORD, PART_WAVES, PART_MESSAGES, PART_RINGS, PART_SAMPLES, PART_RINGS_JSON, PARTS };

static const struct {
	const char *name;
	void (*print)(FILE *stream, const struct hang_capture *capture, const struct gpu *gpu);
} parts[PARTS] = {
	[PART_RECORD] = { HANG_RECORD_FILE, print_record },
	[PART_SAMPLES] = { "samples.csv", print_samples },
	[PART_WAVES] = { HANG_WAVES_FILE, print_waves },
	[PART_RINGS] = { "rings.txt", print_rings },
	[PART_RINGS_JSON] = { "rings.json", print_rings_json },
	[PART_MESSAGES] = { HANG_MESSAGES_FILE, print_messages },
};

static bool is_due(const struct hang_capture *capture, enum part part)
{
	if (part == PART_RECORD)
		return true;
	if (capture->saved >> part & 1)
		return false;
	if (part == PART_SAMPLES)
		return capture->samples;
	if (part == PART_MESSAGES)
		return capture->messages;
	return part == PART_WAVES ? capture->evidence.has_waves : capture->evidence.rings.count > 0;
}

int capture_cannot_write(const char *path, int cause, struct error *err)
{
	bool full = cause == ENOSPC || cause == EDQUOT;

	return error_set(err, -cause, "%s: cannot write: %s: %s", path, strerror(cause),
			 full ? "free some space there" : "give a writable directory");
}

int capture_check_parent(const char *parent, struct error *err)
{
	struct statvfs disk;
	int ret = file_make_folder(parent, err);

	if (ret < 0)
		return ret;

	char *trial = memory_printf("%s/.trial-XXXXXX", parent);

	user_files_begin();
	ret = mkdtemp(trial) && rmdir(trial) == 0 ? 0 : capture_cannot_write(parent, errno, err);
	user_files_end();
	free(trial);
	if (ret == 0 && statvfs(parent, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize < ROOM_MIN_BYTES)
		ret = capture_cannot_write(parent, ENOSPC, err);

	/* The directories above it may be new too. */
	char *above = realpath(parent, NULL);

	for (char *slash; above && (slash = strrchr(above, '/')); *slash = '\0')
		file_sync_name(above);
	free(above);
	return ret;
}

/* Two cards can hang in the same second, and their watches pick the same name. */
static int make_dir(struct hang_capture *capture, const char *parent, const struct gpu *gpu, struct error *err)
{
	struct timebase *time = gpu->host->time;
	int64_t age_ns = timebase_now(time) - llround(capture->evidence.record.mono_s * 1e9);
	int64_t unix_ns = time->now(time, CLOCK_REALTIME) - age_ns;
	const char *stem = capture->evidence.record.sign == SIGN_REQUEST ? "capture" : "hang";
	int ret = file_make_folder(parent, err), cause = EEXIST;

	for (int attempt = 0; ret == 0 && cause == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
		free(capture->path);
		capture->path = log_pick_name(parent, stem, unix_ns, NULL);
		user_files_begin();
		cause = mkdir(capture->path, 0777) ? errno : 0;
		user_files_end();
	}
	if (ret == 0 && cause == 0) {
		file_sync_folder(parent);
		return 0;
	}
	free(capture->path);
	capture->path = NULL;
	return ret ? ret : capture_cannot_write(parent, cause, err);
}

static int save_part(struct hang_capture *capture, enum part part, const struct gpu *gpu, struct error *err)
{
	char *path = memory_printf("%s/%s", capture->path, parts[part].name);
	struct new_file file;
	int ret = file_create(&file, path, true, NULL);

	if (ret == 0) {
		parts[part].print(file.stream, capture, gpu);
		ret = file_commit(&file, NULL);
	}
	if (ret == 0) {
		capture->saved |= 1U << part;
		file_sync_folder(capture->path);
	} else {
		capture_cannot_write(path, -ret, err);
	}
	free(path);
	return ret;
}

int capture_save(struct hang_capture *capture, const char *parent, const struct gpu *gpu, struct error *err)
{
	int first = capture->path ? 0 : make_dir(capture, parent, gpu, err);

	for (enum part part = 0; capture->path && part < PARTS; part++) {
		int ret = is_due(capture, part) ? save_part(capture, part, gpu, first ? NULL : err) : 0;

		first = first ?: ret;
	}
	if (capture->path && !capture->saved)
		capture_remove(capture, NULL);
	return first;
}

int capture_remove(struct hang_capture *capture, struct error *err)
{
	int ret = 0;

	user_files_begin();
	for (enum part part = PARTS; part--;) {
		char *path = memory_printf("%s/%s", capture->path, parts[part].name);

		unlink(path);
		free(path);
	}
	if (rmdir(capture->path) && errno != ENOENT)
		ret = error_set(err, -errno, "%s: cannot remove: %s: it was not a hang, so remove it yourself",
				capture->path, strerror(errno));
	user_files_end();
	file_sync_name(capture->path);
	free(capture->path);
	capture->path = NULL;
	capture->saved = 0;
	return ret;
}

void capture_clear(struct hang_capture *capture)
{
	evidence_clear(&capture->evidence);
	free(capture->samples);
	free(capture->messages);
	free(capture->path);
	capture->samples = capture->messages = capture->path = NULL;
	capture->saved = 0;
}

void capture_set_evidence(struct hang_capture *capture, struct evidence *evidence)
{
	evidence_clear(&capture->evidence);
	capture->evidence = *evidence;
	memset(evidence, 0, sizeof(*evidence));
	capture->saved &= ~(1U << PART_WAVES | 1U << PART_RINGS | 1U << PART_RINGS_JSON);
}

bool capture_set_messages(struct hang_capture *capture, char *messages)
{
	if (!messages || (capture->messages && !strcmp(messages, capture->messages))) {
		free(messages);
		return false;
	}
	free(capture->messages);
	capture->messages = messages;
	capture->saved &= ~(1U << PART_MESSAGES);
	return true;
}

void capture_set_samples(struct hang_capture *capture, struct recent_rows *rows)
{
	free(capture->samples);
	capture->samples = recent_rows_csv(rows);
	capture->saved &= ~(1U << PART_SAMPLES);
}

void capture_guess_process(struct hang_capture *capture, const struct hang_setup *setup, int64_t since_ns)
{
	struct hang_record *record = &capture->evidence.record;
	struct culprit guess =
		suspects_likeliest(setup->suspects, setup->card, record->job_count ? record->job->ring : "", since_ns);

	if (record->suspect_source == SUSPECT_BY_USAGE && guess.pid != NOT_GIVEN)
		record->suspect = guess;
}
