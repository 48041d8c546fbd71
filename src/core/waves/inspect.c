#include "core/waves/inspect.h"

#include "base/memory.h"
#include "core/waves/gprs.h"
#include "core/waves/halt.h"
#include "core/waves/scan.h"

/* A longer scan continues after the resume, which leaves time to read the GPRs of the waves found so far. */
#define SCAN_PERCENT_OF_HALT 75
#define SLOTS_BETWEEN_CHECKS 16

struct session {
	struct wave_probe *probe;
	const struct wave_request *request;
	struct wave_capture *capture;
	struct wave_scan scan;
	struct wave_halt *halt; /* NULL while the waves run. */
	int64_t deadline_ns;
};

static bool is_cancelled(const struct wave_request *request)
{
	return request->cancelled && request->cancelled(request->context);
}

static bool may_continue(void *context)
{
	const struct session *session = context;
	const struct wave_request *request = session->request;

	return host_now(session->probe->gpu->host) < session->deadline_ns && !is_cancelled(request) &&
	       (!session->halt || wave_halt_holds(session->halt));
}

static void set_timeout(struct session *session, int64_t ns)
{
	session->deadline_ns = ns == NEVER ? NEVER : host_now(session->probe->gpu->host) + ns;
}

/* False if slots are left. */
static bool scan_for(struct session *session, int64_t ns)
{
	set_timeout(session, ns);
	if (session->request->scan_until_ns)
		session->deadline_ns = MIN(session->deadline_ns, session->request->scan_until_ns);
	while (session->scan.done % SLOTS_BETWEEN_CHECKS || may_continue(session))
		if (!wave_scan_step(&session->scan, session->probe, session->capture))
			return true;
	return session->scan.done == wave_shape_slots(&session->probe->shape, &session->probe->model);
}

static void note_owners(const struct wave_capture *capture, struct gpu_memory *memory)
{
	uint32_t vmids[SHAPE_XCCS_MAX] = { 0 };

	for (size_t i = 0; i < capture->wave_count; i++) {
		const struct wave *wave = &capture->wave[i];

		if (wave->vmid == UNKNOWN || vmids[wave->slot.xcc] >> wave->vmid & 1)
			continue;
		vmids[wave->slot.xcc] |= 1u << wave->vmid;
		gpu_memory_choose_hub(memory, wave_hub(wave));
		gpu_memory_note_owner(memory, (unsigned)wave->vmid, NULL);
		gpu_memory_choose_hub(memory, (struct vm_hub){ 0 });
	}
}

static void read_gprs(struct session *session)
{
	set_timeout(session, HALT_LIMIT_NS);
	wave_capture_group(session->capture);
	if (session->request->regs)
		wave_read_gprs(session->probe, session->capture, session->request->regs,
			       (struct gpr_budget){ may_continue, session });
}

static void end_halt(struct session *session, bool scanned)
{
	struct wave_capture *capture = session->capture;

	wave_halt_end(session->halt, capture);
	capture->resumed = !capture->left_halted;
	session->halt = NULL;
	if (!scanned)
		wave_capture_note(capture,
				  "the halt ended after %zu of %zu slots: the waves in the rest were read as they ran",
				  session->scan.done, wave_shape_slots(&session->probe->shape, &session->probe->model));
}

/* Captures everything except the code. `memory` records the owner of each VMID that has waves. */
static int capture_waves(struct wave_probe *probe, struct gpu_memory *memory, const struct wave_request *request,
			 struct wave_capture *capture, struct error *err)
{
	struct session session = { .probe = probe, .request = request, .capture = capture };
	struct error no_halt;
	int ret = wave_capture_begin(capture, probe->gpu, err);

	if (ret)
		return ret;
	if (request->halt && wave_halt_begin(probe, &session.halt, &no_halt))
		wave_capture_note(capture, "the waves were not halted: %s", no_halt.text);
	if (request->hooks.starting)
		request->hooks.starting(request->hooks.context, probe, memory, capture);

	bool scanned =
		scan_for(&session, session.halt ? wave_halt_work_ns(session.halt) * SCAN_PERCENT_OF_HALT / 100 : NEVER);

	note_owners(capture, memory);
	if (request->hooks.scanned && !is_cancelled(request))
		request->hooks.scanned(request->hooks.context, probe, memory, capture);
	read_gprs(&session);
	if (request->hooks.gprs_read && !is_cancelled(request))
		request->hooks.gprs_read(request->hooks.context, probe, memory, capture);
	if (session.halt)
		end_halt(&session, scanned);
	if (!scanned) {
		scan_for(&session, NEVER);
		note_owners(capture, memory);
		wave_capture_group(capture);
	}
	ret = wave_scan_end(&session.scan, probe, capture, err);
	if (ret && capture->left_halted)
		ret = error_set(
			err, ret,
			"%s: cannot read the wave slots, and the waves may still be halted: run `wavetop resume -d %s`",
			probe->gpu->id, probe->gpu->slot);
	if (ret) {
		bool left_halted = capture->left_halted;

		wave_capture_clear(capture);
		capture->left_halted = left_halted;
	}
	return ret;
}

int wave_inspect(const struct gpu *gpu, const struct wave_request *request, struct wave_capture *capture,
		 struct error *err)
{
	struct wave_probe probe;
	int ret = wave_probe_open(&probe, gpu, err);

	*capture = (struct wave_capture){ 0 };
	if (ret == WAVES_ASLEEP && !wave_capture_begin(capture, gpu, NULL)) {
		wave_capture_note(capture, "%s", err->text);
		return 0;
	}
	if (ret)
		return ret;

	struct gpu_memory *memory = gpu_memory_new(gpu, probe.registers);

	ret = capture_waves(&probe, memory, request, capture, err);
	if (!ret && !is_cancelled(request)) {
		wave_fetch_code(capture, memory, request->whole_shaders);
		if (request->hooks.listed)
			request->hooks.listed(request->hooks.context, &probe, memory, capture);
	}
	gpu_memory_free(memory);
	wave_probe_close(&probe);
	return ret;
}
