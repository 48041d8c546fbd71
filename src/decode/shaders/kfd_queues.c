#include "decode/shaders/kfd_queues.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define DUMP_WORDS_MAX 192
#define LINE_BYTES_MAX 160
#define WRITE_INDEX_BEFORE_READ_INDEX 72 /* In amd_queue_t. */

/* Of CP_HQD_PQ_CONTROL. */
#define QUEUE_SIZE_MASK 0x3fu
#define NO_UPDATE_RPTR (1u << 27)
#define GFX9_SLOT_BASED_WPTR (3u << 25)

/* The registers from CP_MQD_BASE_ADDR on, in the same order in the hardware and in every generation's descriptor. */
enum hqd_word {
	HQD_MQD_BASE = 0,
	HQD_ACTIVE = 2,
	HQD_VMID = 3,
	HQD_PQ_BASE = 8,
	HQD_RPTR_REPORT = 11,
	HQD_WPTR_POLL = 13,
	HQD_PQ_CONTROL = 17,
	HQD_WORDS
};

/* Consecutive rows under one heading. */
struct dump {
	bool last_run; /* Else the first. */
	uint32_t word[DUMP_WORDS_MAX];
	size_t count;
	uint64_t first;
};

/* Copies the next line without its indent. False at the end. */
static bool take_line(const char **text, char line[LINE_BYTES_MAX])
{
	const char *start = *text + strspn(*text, " ");
	size_t length = strcspn(start, "\n");

	if (!**text)
		return false;
	*text = start + length + (start[length] != '\0');
	length = MIN(length, LINE_BYTES_MAX - 1);
	memcpy(line, start, length);
	line[length] = '\0';
	return true;
}

/* False if the line is a heading, and not "OFFSET: WORD WORD ...". */
static bool add_row(struct dump *dump, const char *line)
{
	char *at;
	uint64_t offset = strtoull(line, &at, 16);

	if (at - line != 8 || *at++ != ':')
		return false;
	if (dump->last_run && offset != dump->first + 4 * dump->count)
		dump->count = 0;
	if (!dump->count)
		dump->first = offset;
	if (offset != dump->first + 4 * dump->count)
		return true;
	while (dump->count < DUMP_WORDS_MAX && *at == ' ' && strspn(at + 1, "0123456789abcdef") == 8)
		dump->word[dump->count++] = (uint32_t)strtoul(at, &at, 16);
	return true;
}

static uint64_t pair_at(const uint32_t *words, enum hqd_word low)
{
	return (uint64_t)words[low + 1] << 32 | words[low];
}

static uint64_t base_of(const uint32_t *words)
{
	return pair_at(words, HQD_PQ_BASE) << 24 >> 16;
}

static int64_t number_after(const char *line, const char *label, int base)
{
	const char *at = strstr(line, label);

	if (!at || !isxdigit((unsigned char)at[strlen(label)]))
		return UNKNOWN;
	return (int64_t)(strtoull(at + strlen(label), NULL, base) & UINT32_MAX);
}

/* update_mqd() sets both fields only for AQL. update_mqd_v9_4_3() clears NO_UPDATE_RPTR again on the first XCC. */
static bool is_aql(uint32_t control, int gfx_major)
{
	return control & NO_UPDATE_RPTR || (gfx_major == 9 && control & GFX9_SLOT_BASED_WPTR);
}

/* cik_structs.h, and vi_structs.h to v12_structs.h. A queue on several XCCs has one for each; the first will do. */
static void describe(struct kfd_queue *queue, const struct dump *dump, int gfx_major)
{
	size_t first = gfx_major < 8 ? 51 : 128;
	const uint32_t *words = dump->word + first;

	if (!queue || !queue->compute || dump->first || dump->count < first + HQD_WORDS)
		return;
	queue->described = (words[HQD_PQ_CONTROL] & QUEUE_SIZE_MASK) < 32;
	queue->aql = is_aql(words[HQD_PQ_CONTROL], gfx_major);
	queue->descriptor = pair_at(words, HQD_MQD_BASE);
	queue->base = base_of(words);
	queue->bytes = queue->described ? UINT64_C(8) << (words[HQD_PQ_CONTROL] & QUEUE_SIZE_MASK) : 0;
	queue->read_index_at = pair_at(words, HQD_RPTR_REPORT);
	/* kfd_mqd_manager_cik.c does not record the write index's address. */
	queue->write_index_at =
		gfx_major < 8 ? queue->read_index_at - WRITE_INDEX_BEFORE_READ_INDEX : pair_at(words, HQD_WPTR_POLL);
}

void kfd_parse_mqds(const char *text, int gfx_major, struct kfd_queues *queues)
{
	struct kfd_queue *queue = NULL;
	struct dump dump = { 0 };
	char line[LINE_BYTES_MAX];
	int64_t pid = UNKNOWN;

	while (take_line(&text, line)) {
		if (add_row(&dump, line))
			continue;
		describe(queue, &dump, gfx_major);
		queue = NULL;
		dump.count = 0;
		if (text_after(line, "Process "))
			pid = number_after(line, "Process ", 10);

		bool compute = text_after(line, "Compute queue ");
		int64_t gpu_id = number_after(line, "queue on device ", 16);

		if (pid == UNKNOWN || pid > INT_MAX || gpu_id == UNKNOWN || queues->count == KFD_QUEUES_MAX)
			continue;
		queue = ARRAY_APPEND(queues->queue, queues->count, queues->capacity);
		*queue = (struct kfd_queue){ (int)pid, (uint64_t)gpu_id, compute, .id = UNKNOWN };
		queue->vmid = queue->pipe = queue->slot = UNKNOWN;
	}
	describe(queue, &dump, gfx_major);
}

struct hardware_queue {
	int64_t gpu_id, pipe, slot, xcc;
};

/* Two processes may have a queue at the same address, but MQD addresses are unique. */
static void place(struct kfd_queues *queues, struct hardware_queue at, const struct dump *dump)
{
	const uint32_t *words = dump->word;

	if (at.pipe == UNKNOWN || dump->count < HQD_WORDS || !(words[HQD_ACTIVE] & 1))
		return;
	for (size_t i = 0; i < queues->count; i++) {
		struct kfd_queue *queue = &queues->queue[i];

		if (queue->described && (int64_t)queue->gpu_id == at.gpu_id && queue->base == base_of(words) &&
		    (queue->descriptor ^ pair_at(words, HQD_MQD_BASE)) << 16 == 0) {
			queue->vmid = words[HQD_VMID] & 0xf;
			queue->pipe = at.pipe;
			queue->slot = at.slot;
			queue->xcc = (unsigned)MAX(at.xcc, 0);
		}
	}
}

void kfd_parse_hqds(const char *text, struct kfd_queues *queues)
{
	struct hardware_queue at = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
	struct dump dump = { .last_run = true }; /* On gfx7 and gfx8, kgd_hqd_dump() begins with other registers. */
	char line[LINE_BYTES_MAX];

	while (take_line(&text, line)) {
		if (add_row(&dump, line))
			continue;
		place(queues, at, &dump);
		dump.count = 0;
		if (text_after(line, "Node "))
			at.gpu_id = number_after(line, "gpu_id ", 16);
		at.pipe = number_after(line, "CP Pipe ", 10);
		at.xcc = number_after(line, "Inst ", 10);
		at.slot = number_after(line, "Queue ", 10);
	}
	place(queues, at, &dump);
}

void kfd_queues_clear(struct kfd_queues *queues)
{
	free(queues->queue);
	*queues = (struct kfd_queues){ 0 };
}
