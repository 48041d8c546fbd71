#include "core/hang/evidence.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "core/device/blocks.h"
#include "core/queues/user_queues.h"
#include "core/shaders/search.h"
#include "decode/shaders/words.h"
#include "metric/bits.h"

/* For a card that hardly answers. */
#define WAVES_TIMEOUT_NS (10 * SECOND)

void evidence_begin(struct evidence *evidence, const struct gpu *gpu, enum hang_sign sign)
{
	struct hang_record *record = &evidence->record;
	struct timebase *time = gpu->host->time;

	evidence_clear(evidence);
	record->sign = sign;
	record->simulated = gpu->host->simulated;
	record->mono_s = seconds_of(timebase_now(time));
	number_format_time(record->time, time->now(time, CLOCK_REALTIME));
	text_copy(record->gpu, sizeof(record->gpu), gpu->id);
	text_copy(record->name, sizeof(record->name), gpu->name);
	text_copy(record->gfx, sizeof(record->gfx), gpu->asic.chip ? gpu->asic.chip->isa : "");
	text_copy(record->wavetop, sizeof(record->wavetop), WAVETOP_VERSION);
	host_kernel_release(gpu->host, record->kernel, sizeof(record->kernel));
}

void evidence_clear(struct evidence *evidence)
{
	hang_record_clear(&evidence->record);
	ring_list_clear(&evidence->rings);
	wave_capture_clear(&evidence->waves);
	evidence->queue_owner = CULPRIT_UNKNOWN;
	evidence->has_waves = evidence->hurried = false;
}

void evidence_add_job(struct evidence *evidence, const struct fence_ring *fences)
{
	struct hang_record *record = &evidence->record;

	for (size_t i = 0; i < record->job_count; i++)
		if (!strcmp(record->job[i].ring, fences->name))
			return;
	if (record->job_count == HANG_JOBS_MAX)
		return;

	struct hang_job *job = &record->job[record->job_count++];

	*job = (struct hang_job){ .fence = fences->signaled + 1,
				  .pending = fence_ring_pending(fences),
				  .vmid = NOT_GIVEN };
	text_copy(job->ring, sizeof(job->ring), fences->name);
}

static void note_failure(struct evidence *evidence, const char *what, const struct error *err)
{
	hang_record_note(&evidence->record, "no %s: %s", what, error_without_object(err->text, evidence->record.gpu));
}

static void read_register(struct evidence *evidence, const struct asic *map, struct registers *registers,
			  const char *name)
{
	struct asic_register reg;
	uint32_t value;

	if (asic_find_register(map, name, &reg) && registers_read(registers, &reg, NULL, &value, NULL) >= 0)
		status_add(&evidence->record.registers, reg.name, value);
}

/* The video engines are left out: unlike the graphics block, nothing keeps them powered for a read. */
static void read_registers(struct evidence *evidence, const struct asic *map, struct registers *registers)
{
	static const char *const more[] = {
		"CP_BUSY_STAT",	    "CP_STALLED_STAT1", "CP_STALLED_STAT2",	"CP_STALLED_STAT3",
		"CP_CPC_BUSY_STAT", "CP_CPF_BUSY_STAT", "CP_CPC_STALLED_STAT1", "CP_CPF_STALLED_STAT1",
		"CP_IB1_BASE_LO",   "CP_IB1_BASE_HI",	"CP_IB1_BUFSZ",		"CP_IB2_BASE_LO",
		"CP_IB2_BASE_HI",   "CP_IB2_BUFSZ",
	};

	for (size_t i = 0; i < status_register_count; i++)
		if (status_registers[i].group != BITS_VIDEO)
			read_register(evidence, map, registers, status_registers[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(more); i++)
		read_register(evidence, map, registers, more[i]);
}

struct reading {
	struct evidence *evidence;
	const struct gpu *gpu;
	const struct evidence_request *request;
	int64_t give_up_ns;
	bool has_state;
};

static void read_state(struct reading *reading)
{
	struct evidence *evidence = reading->evidence;
	const struct gpu *gpu = reading->gpu;
	struct asic map = gpu->asic;
	struct registers *registers;
	struct error err;

	reading->has_state = true;
	if (registers_open(gpu, ACCESS_AUTO, false, &registers, &err) < 0) {
		note_failure(evidence, "registers or rings", &err);
		return;
	}
	if (reading->request->xcc && block_choose(gpu, ASIC_IP_GC, reading->request->xcc, &map))
		hang_record_note(&evidence->record, "the status registers are those of XCC %u", reading->request->xcc);
	read_registers(evidence, &map, registers);
	if (rings_capture(gpu, registers, &(struct ring_request){ 0 }, &evidence->rings, &err) < 0)
		note_failure(evidence, "rings", &err);
	registers_close(registers);
}

/* Before the code is disassembled, which the first time takes as long as loading LLVM. */
static void after_scan(void *context, struct wave_probe *probe, struct gpu_memory *memory, struct wave_capture *capture)
{
	struct reading *reading = context;
	int64_t until_ns = reading->request->scan_until_ns;

	(void)probe, (void)memory, (void)capture;
	reading->evidence->hurried = until_ns && host_now(reading->gpu->host) >= until_ns;
	if (!reading->request->halt)
		read_state(reading);
}

static bool is_late(const void *context)
{
	const struct reading *reading = context;

	if (reading->request->meanwhile)
		reading->request->meanwhile(reading->request->context);
	return host_now(reading->gpu->host) >= reading->give_up_ns;
}

/* A ring that has moved on shows another job. */
static void read_job_from_ring(struct hang_job *job, const struct ring_list *rings, const struct asic *asic)
{
	for (const struct ring_capture *ring = rings->ring; ring < rings->ring + rings->count; ring++)
		if (!strcmp(ring->fences.name, job->ring) && ring->fences.signaled + 1 == job->fence)
			hang_job_read_ring(job, ring, asic);
}

/* The ring alone cannot tell a job's draws and dispatches apart, but the shader that is running does. */
static void name_packet(struct hang_job *job, const struct shader *shader)
{
	const struct launch *launch = &shader->launch;

	if ((*job->ring && launch->job != JOB_RUNNING) || launch->fact[LAUNCH_ADDRESS] == UNKNOWN)
		return;
	text_format(job->packet, sizeof(job->packet), "%s at %u@0x%" PRIx64, launch->packet, shader->vmid,
		    (uint64_t)launch->fact[LAUNCH_ADDRESS]);
	if (launch->fact[LAUNCH_COUNT] > 1)
		text_append(job->packet, sizeof(job->packet), ", or one of %" PRId64 " later ones with the same shader",
			    launch->fact[LAUNCH_COUNT] - 1);
}

/* A job's shader is the one that most of its waves are in. */
static void name_shader(struct hang_job *job, const struct wave_capture *waves)
{
	char title[SHADER_PHRASE_MAX];

	for (const struct wave_group *group = waves->group; group < waves->group + waves->group_count; group++) {
		const struct shader *shader = shader_map_find(&waves->shaders, group->vmid, group->pc).shader;

		if (!shader || (*job->ring ? strcmp(shader->launch.source, job->ring) != 0 : group->vmid != job->vmid))
			continue;
		text_copy(job->shader, sizeof(job->shader), shader_words_title(title, &waves->shaders, shader));
		name_packet(job, shader);
		return;
	}
}

static void name_process(struct hang_record *record, const struct wave_capture *waves)
{
	for (const struct wave_group *group = waves->group; group < waves->group + waves->group_count; group++) {
		const struct wave_process *process = wave_capture_process(waves, group->wave);

		if (group->vmid != record->job->vmid || !process)
			continue;
		record->suspect = (struct culprit){ .pid = process->pid, .tid = NOT_GIVEN };
		text_copy(record->suspect.name, sizeof(record->suspect.name), process->name);
		record->suspect_source = SUSPECT_BY_WAVES;
		return;
	}
}

/* A queue can hang without waves, as when it waits for a value in memory. */
static struct culprit find_queue_owner(const struct gpu *gpu)
{
	struct culprit owner = CULPRIT_UNKNOWN;
	struct user_queues queues = { 0 };
	struct registers *registers;
	struct error err;

	if (registers_open(gpu, ACCESS_AUTO, false, &registers, &err) < 0)
		return owner;
	user_queues_list(gpu, registers, &queues, &err);
	registers_close(registers);
	for (const struct user_queue *queue = queues.queue; queue < queues.queue + queues.count; queue++) {
		if (!user_queue_has_work(queue))
			continue;
		if (owner.pid != NOT_GIVEN && owner.pid != queue->pid) {
			owner = CULPRIT_UNKNOWN;
			break;
		}
		owner.pid = queue->pid;
		text_copy(owner.name, sizeof(owner.name), queue->name);
	}
	user_queues_clear(&queues);
	return owner;
}

void evidence_read(struct evidence *evidence, const struct gpu *gpu, const struct evidence_request *request)
{
	struct hang_record *record = &evidence->record;
	struct reading reading = { evidence, gpu, request, host_now(gpu->host) + WAVES_TIMEOUT_NS, false };
	const struct wave_request waves = { .halt = request->halt,
					    .regs = request->halt ? REGS_ALL : 0,
					    .scan_until_ns = request->scan_until_ns,
					    .cancelled = is_late,
					    .context = &reading,
					    .hooks = { .scanned = after_scan, .context = &reading } };
	struct error err;

	evidence->has_waves = shader_inspect(gpu, &waves, &(struct shader_search){ 0 }, &evidence->waves, &err) == 0;
	if (!evidence->has_waves)
		note_failure(evidence, "waves", &err);
	else if (is_late(&reading))
		hang_record_note(record, "the waves were too slow to read: some, or their code, are missing");
	if (!reading.has_state)
		read_state(&reading);
	for (struct hang_job *job = record->job; job < record->job + record->job_count; job++) {
		read_job_from_ring(job, &evidence->rings, &gpu->asic);
		name_shader(job, &evidence->waves);
	}
	if (record->job_count && ring_runs_shaders(record->job->ring))
		name_process(record, &evidence->waves);
	if (record->sign != SIGN_FENCES && evidence->has_waves)
		evidence->queue_owner = find_queue_owner(gpu);
}

void evidence_blame_queue(struct evidence *evidence, int64_t vmid)
{
	struct hang_record *record = &evidence->record;

	record->suspect = evidence->queue_owner;
	record->suspect_source = record->suspect.pid == NOT_GIVEN ? SUSPECT_BY_USAGE : SUSPECT_BY_QUEUE;
	if (!evidence->waves.group_count)
		return;
	record->job_count = 1;
	*record->job = (struct hang_job){ .fence = NOT_GIVEN,
					  .pending = NOT_GIVEN,
					  .vmid = vmid == UNKNOWN ? evidence->waves.group->vmid : vmid };
	name_shader(record->job, &evidence->waves);
	name_process(record, &evidence->waves);
}
