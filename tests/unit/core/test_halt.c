/* A halt beside ROCm, and under a short job timeout. */
#include "core/waves/halt.h"
#include "core/waves/inspect.h"
#include "support/sim_probe.h"

#define RESUME 0x11
#define TIMEOUT_FILE "/sys/module/amdgpu/parameters/lockup_timeout"

static struct wave_capture capture;
static int64_t first_resume_ns, last_resume_ns, longest_gap_ns;

static ssize_t note_resumes(struct host *self, int fd, const void *buffer, size_t size, uint64_t offset)
{
	if (size == 4 && *(const uint32_t *)buffer == RESUME) {
		int64_t now = timebase_now(virtual);

		longest_gap_ns = last_resume_ns ? MAX(longest_gap_ns, now - last_resume_ns) : 0;
		first_resume_ns = first_resume_ns ?: now;
		last_resume_ns = now;
	}
	return plain_ops->pwrite(self, fd, buffer, size, offset);
}

static void halt_once(void)
{
	wave_capture_clear(&capture);
	machine_find_gpus();
	CHECK_OK(wave_inspect(gpus.gpu, &(struct wave_request){ .halt = true, .regs = REGS_ALL }, &capture, &err));
	check_card_is_unharmed();
}

/* KFD restores an evicted process after 100 ms, or after 200 or 300 if it has to back off. A time slice is 10 ms. */
TEST(a_rocm_wave_that_returns_after_the_halt_is_resumed_and_the_user_is_told_of_later_ones)
{
	machine_boot("mi210", "rocm");
	machine_intercept()->pwrite = note_resumes;
	halt_once();
	CHECK(last_resume_ns - first_resume_ns > 300 * MILLISECOND);
	CHECK(longest_gap_ns < 10 * MILLISECOND);
	CHECK(capture.halt_ns < 100 * MILLISECOND && !capture.left_halted);
	CHECK_CONTAINS(notes_text(&capture.notes), "wavetop resume");
}

TEST(without_rocm_one_resume_is_enough)
{
	machine_boot("navi21", "full");
	machine_intercept()->pwrite = note_resumes;
	halt_once();
	CHECK(first_resume_ns && last_resume_ns == first_resume_ns);
	CHECK(!strstr(notes_text(&capture.notes), "wavetop resume"));
}

static void read_slowly(void *buffer, ssize_t got)
{
	(void)buffer, (void)got;
	machine_wait(100 * MICROSECOND);
}

TEST(a_halt_takes_at_most_an_eighth_of_the_job_timeout_and_never_half_a_second)
{
	static const struct {
		const char *parameter;
		int64_t limit_ms;
	} cases[] = { { "\n", 250 }, { "400\n", 50 }, { "60000,800,60000,60000\n", 100 }, { "-1,-1,-1,-1\n", 500 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		machine_boot("navi31", "hang");
		machine_set_text(TIMEOUT_FILE, cases[i].parameter);
		machine_after_reads(read_slowly);
		halt_once();
		CHECK_NEAR(seconds_of(sim_audit(sim, 0).counts.longest_halt_ns) * 1000 / cases[i].limit_ms, 0.9, 0.1);
	}
}
