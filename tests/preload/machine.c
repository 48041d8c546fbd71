/* Builds the machine that the environment asks for, and writes the audit at the end. */
#include "preload.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"

#define REGISTER_READ_NS 1000

struct host *machine;
static int card_count, own_pid;

static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally {
	const char *way;
	uint32_t first, count;
	uint64_t calls;
} tallies[64];

bool is_simulated(const char *path)
{
	if (!machine)
		return false;

	const char *in_proc = text_after(path, "/proc/");

	/* The last two are hidden from libpciaccess and radeontop, which would try the real ones. */
	return text_after(path, "/sys/") || text_after(path, "/dev/dri") || !strcmp(path, "/proc") ||
	       (in_proc && isdigit((unsigned char)*in_proc)) || !strcmp(path, "/proc/stat") ||
	       !strcmp(path, "/proc/mtrr") || !strcmp(path, "/dev/mem");
}

void note_register_read(const char *way, uint32_t first, uint32_t count)
{
	int64_t end_ns = host_now(machine) + count * REGISTER_READ_NS;
	struct tally *tally = tallies, *last = tallies + sizeof(tallies) / sizeof(*tallies) - 1;

	/* Never waits, so that a child forked in the middle of this cannot be stuck. */
	if (pthread_mutex_trylock(&tally_lock) == 0) {
		while (tally < last && tally->way &&
		       (tally->way != way || tally->first != first || tally->count != count))
			tally++;
		if (tally < last)
			*tally = (struct tally){ way, first, count, tally->calls + 1 };
		pthread_mutex_unlock(&tally_lock);
	}
	while (host_now(machine) < end_ns)
		continue;
}

EXPORT uid_t geteuid(void)
{
	if (!machine)
		return REAL(geteuid)();
	return HOST_CALL(machine, is_root) ? 0 : REAL(geteuid)() ?: SIM_USER;
}

/* CHIP:LOAD or CHIP:LOAD:FRAME_RATE */
static void add_card(struct sim *sim, char *words)
{
	const char *chip = strsep(&words, ":"), *load = strsep(&words, ":") ?: "steady";
	double frame_hz = 0;

	if (sim_add_card(sim, chip, load) < 0 || (words && !number_parse(words, &frame_hz))) {
		fprintf(stderr, "WAVETOP_SIM_CARDS: cannot simulate %s under the load %s\n", chip, load);
		_exit(125);
	}
	sim_set_frame_rate(sim, card_count++, frame_hz);
}

__attribute__((constructor)) static void start(void)
{
	char cards[1024], *rest = cards;

	if (!getenv("WAVETOP_SIM_CARDS"))
		return;
	text_copy(cards, sizeof(cards), getenv("WAVETOP_SIM_CARDS"));
	unsetenv("WAVETOP_SIM_CARDS"); /* A program that this one starts sees the real machine. */

	struct sim *sim = sim_new(timebase_real());

	for (char *card; (card = strsep(&rest, ",")) && *card;)
		add_card(sim, card);
	sim_set_root(sim, !getenv("WAVETOP_SIM_USER"));
	own_pid = getpid();
	machine = sim_host(sim);
}

static void print_card(FILE *out, int card)
{
	struct sim_audit audit = sim_audit(sim_of(machine), card);

#define PRINT(name, value) fprintf(out, "\"%s\": %" PRId64 ", ", name, (int64_t)(value))
	fputs(card ? ", {" : "{", out);
	PRINT("busy_ns", audit.busy_ns[SIM_GUI]);
	PRINT("asleep_ns", audit.asleep_ns);
	PRINT("kept_on_ns", audit.kept_on_ns);
	PRINT("wakeups", audit.counts.wakeups);
	PRINT("samples", audit.counts.samples);
	PRINT("refused_reads", audit.counts.refused_reads);
	PRINT("reads_while_off", audit.counts.reads_while_off);
	PRINT("firmware_reads", audit.counts.firmware_reads);
	PRINT("writes", audit.counts.register_writes + audit.counts.file_writes);
	PRINT("halted_waves", audit.halted_waves);
	fprintf(out, "\"elapsed_ns\": %" PRId64 "}", audit.elapsed_ns);
}

__attribute__((destructor)) static void write_audit(void)
{
	const char *path = getenv("WAVETOP_SIM_AUDIT");
	FILE *out = machine && path && getpid() == own_pid ? fopen(path, "w") : NULL;

	if (!out)
		return;
	fputs("{\"cards\": [", out);
	for (int card = 0; card < card_count; card++)
		print_card(out, card);
	fputs("], \"reads\": [", out);
	pthread_mutex_lock(&tally_lock);
	for (const struct tally *tally = tallies; tally->way; tally++)
		fprintf(out, "%s{\"way\": \"%s\", \"first\": %u, \"count\": %u, \"calls\": %" PRIu64 "}",
			tally == tallies ? "" : ", ", tally->way, tally->first, tally->count, tally->calls);
	pthread_mutex_unlock(&tally_lock);
	fputs("]}\n", out);
	fclose(out);
}
