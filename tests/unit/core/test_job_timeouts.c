/* The expected values follow amdgpu_device_get_job_timeout_settings() of Linux 6.12 and 7.3: the shorter of the two. */
#include "core/hang/timeouts.h"
#include "test.h"

TEST(each_ring_gets_the_shortest_timeout_that_the_parameter_can_mean)
{
	static const struct {
		const char *parameter;
		int64_t ms[RING_KINDS]; /* -1 for no limit. */
	} cases[] = {
		{ "", { 2000, 2000, 2000, 2000 } },
		{ "500", { 500, 500, 500, 500 } },
		{ "60000", { 60000, 2000, 2000, 2000 } },
		{ "-1", { -1, 2000, 2000, 2000 } },
		{ "10000,60000,300,-5", { 10000, 60000, 300, -1 } },
		{ "0,0x1000", { 2000, 4096, 2000, 2000 } },
		{ "500,,7", { 500, 500, 500, 500 } },
		{ "1,2,3,4,5", { 1, 2, 3, 4 } },
		{ "10s", { 2000, 2000, 2000, 2000 } },
		{ "99999999999999999999", { -1, 2000, 2000, 2000 } },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct job_timeouts got = job_timeouts_parse(cases[i].parameter);

		for (size_t kind = 0; kind < RING_KINDS; kind++)
			CHECK_THAT(got.ns[kind] == (cases[i].ms[kind] < 0 ? NEVER : cases[i].ms[kind] * MILLISECOND),
				   "'%s' gives %lld ns for kind %zu", cases[i].parameter, (long long)got.ns[kind],
				   kind);
	}
}
