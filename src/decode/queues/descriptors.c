#include "decode/queues/descriptors.h"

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

/* The registers from CP_MQD_BASE_ADDR on, in the same order in every generation's descriptor. */
enum hqd_word {
	HQD_MQD_BASE = 0,
	HQD_PQ_BASE = 8,
	HQD_RPTR_REPORT = 11,
	HQD_WPTR_POLL = 13,
	HQD_PQ_CONTROL = 17,
	HQD_WORDS
};

/* Consecutive rows under one heading. */
struct dump {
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
	return pair_at(words, HQD_PQ_BASE) << 15 >> 7;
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
static void describe(struct user_queue *queue, const struct dump *dump, int gfx_major)
{
	size_t first = gfx_major < 8 ? 51 : 128;
	const uint32_t *words = dump->word + first;

	if (!queue || queue->engine != QUEUE_COMPUTE || dump->first || dump->count < first + HQD_WORDS)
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

void kfd_parse_mqds(const char *text, int gfx_major, struct user_queues *queues)
{
	struct user_queue *queue = NULL;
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

		if (pid == UNKNOWN || pid > INT_MAX || gpu_id == UNKNOWN || queues->count == USER_QUEUES_MAX)
			continue;
		queue = user_queues_add(queues, QUEUE_KFD, compute ? QUEUE_COMPUTE : QUEUE_DMA, (int)pid);
		queue->gpu_id = (uint64_t)gpu_id;
	}
	describe(queue, &dump, gfx_major);
}

/* Where each engine's descriptor has what, from v11_structs.h and v12_structs.h. */
static const struct mqd_layout {
	unsigned control, base, read_low, read_high, write_low, write_high, fence;
} graphics_mqd = { 145, 136, 139, 140, 141, 142, 510 }, compute_mqd = { 145, 136, 139, 140, 141, 142, 446 },
  dma_v6_mqd = { 0, 1, 8, 7, 27, 26, 43 }, dma_v7_mqd = { 0, 1, 7, 8, 24, 25, 28 };

void kgd_parse_mqd(const uint32_t words[MQD_WORDS], const struct asic_chip *chip, struct user_queue *queue)
{
	const struct mqd_layout *at = queue->engine == QUEUE_GRAPHICS  ? &graphics_mqd
				      : queue->engine == QUEUE_COMPUTE ? &compute_mqd
				      : chip->gfx_major < 12	       ? &dma_v6_mqd
								       : &dma_v7_mqd;
	/* The logarithm of the size in words: RB_SIZE from bit 1, or one more than RB_BUFSZ or QUEUE_SIZE. */
	uint32_t order = queue->engine == QUEUE_DMA ? words[at->control] >> 1 & 0x1f
						    : (words[at->control] & QUEUE_SIZE_MASK) + 1;

	queue->base = vm_address(((uint64_t)words[at->base + 1] << 32 | words[at->base]) << 8);
	queue->described = order < 31 && queue->base && !asic_has_wide_addresses(chip->gc_version);
	queue->bytes = queue->described ? UINT64_C(4) << order : 0;
	queue->read_index_at = (uint64_t)words[at->read_high] << 32 | words[at->read_low];
	queue->write_index_at = (uint64_t)words[at->write_high] << 32 | words[at->write_low];
	queue->fence_at = (uint64_t)words[at->fence + 1] << 32 | words[at->fence];
}
