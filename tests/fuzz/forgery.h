/* Puts the fuzzer's bytes in place of some of a host's files. The input is a line with the end of a path, then the text
 * of every file whose path ends so. A form feed parts what successive reads find, for counters that move. */
#pragma once
#include "fuzz.h"
#include "sim/sim.h"

#define FORGED_FDS_MAX 4096

static struct forgery {
	struct host_ops ops;
	const struct host_ops *real;
	char ending[HOST_PATH_MAX];
	const uint8_t *text, *text_end, *rest, *end;
	bool forged[FORGED_FDS_MAX];
} forgery;

static inline int forged_open(struct host *host, const char *path, int flags)
{
	int fd = forgery.real->open(host, path, flags);

	if (fd >= 0 && fd < FORGED_FDS_MAX)
		forgery.forged[fd] = text_ends_with(path, forgery.ending);
	return fd;
}

static inline ssize_t forged_pread(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	if (fd < 0 || fd >= FORGED_FDS_MAX || !forgery.forged[fd])
		return forgery.real->pread(host, fd, buffer, size, offset);
	if (offset == 0 && forgery.rest) {
		const uint8_t *feed = memchr(forgery.rest, '\f', (size_t)(forgery.end - forgery.rest));

		forgery.text = forgery.rest;
		forgery.text_end = feed ?: forgery.end;
		forgery.rest = feed ? feed + 1 : NULL;
	}

	size_t length = (size_t)(forgery.text_end - forgery.text);

	if (offset >= length)
		return 0;
	size = MIN(size, length - (size_t)offset);
	memcpy(buffer, forgery.text + offset, size);
	return (ssize_t)size;
}

/* For one host at a time. `data` is borrowed. */
static inline void forge_files(struct host *host, const uint8_t *data, size_t size)
{
	const uint8_t *newline = memchr(data, '\n', size), *text = newline ? newline + 1 : data + size;

	forgery = (struct forgery){
		.ops = *host->ops, .real = host->ops, .text = text, .text_end = text, .rest = text, .end = data + size
	};
	text_format(forgery.ending, sizeof(forgery.ending), "%.*s", newline ? (int)(newline - data) : 0, data);
	forgery.ops.open = forged_open;
	forgery.ops.pread = forged_pread;
	host->ops = &forgery.ops;
}

/* A machine on the virtual clock with one busy card, chosen by a letter from 'a'. */
static inline struct host *forged_machine_new(uint8_t letter, const uint8_t *data, size_t size)
{
	static const char *const cards[][2] = { { "navi31", "steady" },	       { "mi210", "rocm" },
						{ "polaris10", "steady" },     { "renoir", "steady" },
						{ "hawaii-radeon", "steady" }, { "vega10", "hang" } };
	const char *const *card = cards[(uint8_t)(letter - 'a') % ARRAY_SIZE(cards)];
	struct sim *sim = sim_new(timebase_virtual_new());

	sim_add_card(sim, card[0], card[1]);
	forge_files(sim_host(sim), data, size);
	return sim_host(sim);
}

/* Aborts if a descriptor is still open. */
static inline void forged_machine_free(struct host *host)
{
	struct timebase *time = host->time;

	FAIL_IF(sim_open_count(sim_of(host)));
	HOST_CALL(host, free);
	timebase_virtual_free(time);
}
