/* When a job's evidence is read, and how resets are counted. */
#include "base/random.h"
#include "record/hang/watch/patience.h"
#include "record/hang/watch/reset_tally.h"
#include "test.h"

#define NOW_NS (1000 * SECOND)

TEST(evidence_is_read_before_the_timeout_whatever_jobs_came_before)
{
	static const char *const parameters[] = { "", "100", "2000", "10000", "-1", "10000,60000,500,500" };

	for (size_t i = 0; i < sizeof(parameters) / sizeof(*parameters); i++) {
		for (unsigned kind = 0; kind <= WORK_UNFENCED; kind++) {
			struct patience patience = { .timeouts = job_timeouts_parse(parameters[i]) };
			int64_t timeout_ns = kind == WORK_UNFENCED ? job_timeouts_shortest(&patience.timeouts)
								   : patience.timeouts.ns[kind];

			for (int64_t length_ns = MILLISECOND; length_ns < timeout_ns && length_ns < NOW_NS;
			     length_ns *= 2) {
				patience_learn(&patience, kind, length_ns, NOW_NS);
				CHECK(patience_read_after(&patience, kind, NOW_NS) <= timeout_ns / 4 * 3);
			}
		}
	}
}

TEST(jobs_as_long_as_a_healthy_one_are_left_alone_for_a_while_and_only_on_its_ring)
{
	struct patience patience = { .timeouts = job_timeouts_parse("") };

	patience_learn(&patience, RING_KIND_COMPUTE, 1200 * MILLISECOND, NOW_NS);
	CHECK(patience_read_after(&patience, RING_KIND_COMPUTE, NOW_NS) > 1200 * MILLISECOND);
	CHECK_INT(patience_read_after(&patience, RING_KIND_GFX, NOW_NS), SECOND);
	CHECK_INT(patience_read_after(&patience, RING_KIND_COMPUTE, NOW_NS + 60 * SECOND), SECOND);
}

/* Each of 200 resets, 2 to 5 s apart, gives a random choice of the prompt signs, in a random order. */
TEST(resets_are_counted_once_whichever_signs_they_give)
{
	struct reset_tally tally = { 0 };
	uint64_t seed = 1;
	int64_t at_ns = NOW_NS;

	for (int reset = 0; reset < 200; reset++) {
		unsigned signs = 1 + (unsigned)(random_unit(&seed) * 7), first = (unsigned)(random_unit(&seed) * 3);
		int counted = 0;

		at_ns += 2 * SECOND + (int64_t)(random_unit(&seed) * 3e9);
		for (unsigned i = 0; i < 3; i++)
			if (signs >> (first + i) % 3 & 1)
				counted += reset_tally_add(&tally, (first + i) % 3, at_ns + i * MILLISECOND, !counted);
		CHECK_INT(counted, 1);
	}
}
