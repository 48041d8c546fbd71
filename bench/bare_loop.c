/* The least that sampling can cost: sleep to a deadline, read the registers, and nothing else, until a signal. Like
 * wavetop, it skips a sample that is more than a period late.
 * usage: bench-bare_loop HZ NODE REGS2 [ioctl|debugfs FIRST COUNT EVERY]... */
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"

#define READS_MAX 64

static volatile sig_atomic_t stopping;

struct read {
	bool by_ioctl;
	uint32_t first, count, every;
};

static void stop(int signal_number)
{
	stopping = signal_number;
}

static uint32_t number(const char *text)
{
	return (uint32_t)strtoul(text, NULL, 0);
}

static bool make_read(const struct read *read, int node, int regs)
{
	uint32_t values[1024];
	struct drm_amdgpu_info info = { .return_pointer = (uintptr_t)values,
					.return_size = 4 * read->count,
					.query = AMDGPU_INFO_READ_MMR_REG,
					.read_mmr_reg = { read->first, read->count, UINT32_MAX, 0 } };

	if (read->by_ioctl)
		return ioctl(node, DRM_IOCTL_AMDGPU_INFO, &info) == 0;
	return pread(regs, values, info.return_size, 4 * (off_t)read->first) > 0;
}

int main(int argc, char **argv)
{
	struct read reads[READS_MAX];
	struct timespec due, now;
	int count = 0;

	if (argc < 8 || argc > 4 + 4 * READS_MAX || !number(argv[1]))
		return 2;
	for (char **word = argv + 4; word + 4 <= argv + argc; word += 4)
		reads[count++] = (struct read){ !strcmp(word[0], "ioctl"), number(word[1]), number(word[2]),
						number(word[3]) ?: 1 };

	int node = open(argv[2], O_RDWR), regs = open(argv[3], O_RDONLY);
	long period_ns = SECOND / number(argv[1]);

	signal(SIGTERM, stop);
	prctl(PR_SET_TIMERSLACK, 1);
	clock_gettime(CLOCK_MONOTONIC, &due);
	for (uint32_t sample = 0; !stopping; sample++) {
		due.tv_nsec += period_ns;
		due.tv_sec += due.tv_nsec / SECOND;
		due.tv_nsec %= SECOND;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
		clock_gettime(CLOCK_MONOTONIC, &now);
		if ((now.tv_sec - due.tv_sec) * SECOND + now.tv_nsec - due.tv_nsec > period_ns)
			continue;
		for (int i = 0; i < count; i++)
			if (sample % reads[i].every == 0 && !make_read(&reads[i], node, regs))
				return 1;
	}
	return 0;
}
