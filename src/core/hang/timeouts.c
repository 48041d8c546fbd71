/* Follows amdgpu_device_get_job_timeout_settings() in amdgpu_device.c. */
#include "core/hang/timeouts.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

#define PARAMETER_MAX 256 /* AMDGPU_MAX_TIMEOUT_PARAM_LENGTH */

enum ring_kind ring_kind_of(const char *ring)
{
	if (text_after(ring, "gfx"))
		return RING_KIND_GFX;
	if (text_after(ring, "comp"))
		return RING_KIND_COMPUTE;
	return text_after(ring, "sdma") || text_after(ring, "page") ? RING_KIND_DMA : RING_KIND_VIDEO;
}

struct job_timeouts job_timeouts_parse(const char *parameter)
{
	struct job_timeouts timeouts;
	size_t count = 0;

	for (size_t kind = 0; kind < RING_KINDS; kind++)
		timeouts.ns[kind] = JOB_TIMEOUT_ASSUMED_NS;
	for (char *end; count < RING_KINDS; parameter = end + (*end == ',')) {
		long long ms = strtoll(parameter, &end, 0);

		if (end == parameter || (*end && *end != ','))
			break;
		if (ms)
			timeouts.ns[count] = ms < 0 || ms > INT32_MAX ? NEVER : ms * MILLISECOND;
		count++;
	}
	/* One value covers every ring on Linux 7.3. On 6.12 it leaves out compute, and may be the first of several:
	 * that kernel cuts the text at the comma as it parses it. So it can only shorten the others. */
	for (size_t kind = 1; count == 1 && kind < RING_KINDS; kind++)
		timeouts.ns[kind] = MIN(timeouts.ns[kind], timeouts.ns[RING_KIND_GFX]);
	return timeouts;
}

struct job_timeouts job_timeouts_read(struct host *host)
{
	char text[PARAMETER_MAX + 2];
	ssize_t got = host_read_text(host, "/sys/module/amdgpu/parameters", "lockup_timeout", text, sizeof(text));

	return job_timeouts_parse(got > 0 ? text : "");
}

int64_t job_timeouts_shortest(const struct job_timeouts *timeouts)
{
	int64_t shortest_ns = NEVER;

	for (size_t kind = 0; kind < RING_KINDS; kind++)
		shortest_ns = MIN(shortest_ns, timeouts->ns[kind]);
	return shortest_ns;
}
