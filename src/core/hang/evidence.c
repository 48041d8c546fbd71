#include "core/hang/evidence.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/shaders/search.h"
#include "decode/shaders/words.h"
#include "metric/bits.h"

/* The kernel resets the GPU 10 s into a graphics job. */
#define WAVES_TIMEOUT_NS (5 * SECOND)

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
}

void evidence_clear(struct evidence *evidence)
{
	hang_record_clear(&evidence->record);
	ring_list_clear(&evidence->rings);
	wave_capture_clear(&evidence->waves);
	evidence->has_waves = false;
}

void evidence_add_jobs(struct evidence *evidence, const struct stalls *stalls, int64_t before_ns)
{
	struct hang_record *record = &evidence->record;

	for (const struct ring_stall *stall = stalls->ring; stall < stalls->ring + stalls->count; stall++) {
		if (stall->since_ns > before_ns || record->job_count == HANG_JOBS_MAX)
			continue;

		struct hang_job *job = &record->job[record->job_count++];

		*job = (struct hang_job){ .fence = stall->fences.signaled + 1,
					  .pending = fence_ring_pending(&stall->fences),
					  .vmid = NOT_GIVEN };
		text_copy(job->ring, sizeof(job->ring), stall->fences.name);
	}
}

static void note_failure(struct evidence *evidence, const char *what, const struct error *err)
{
	hang_record_note(&evidence->record, "no %s: %s", what, error_without_object(err->text, evidence->record.gpu));
}

static void read_register(struct evidence *evidence, const struct gpu *gpu, struct registers *registers,
			  const char *name)
{
	struct asic_register reg;
	uint32_t value;

	if (asic_find_register(&gpu->asic, name, &reg) && registers_read(registers, &reg, NULL, &value, NULL) >= 0)
		status_add(&evidence->record.registers, reg.name, value);
}

/* The video engines are left out: unlike the graphics block, nothing keeps them powered for a read. */
static void read_registers(struct evidence *evidence, const struct gpu *gpu, struct registers *registers)
{
	static const char *const more[] = {
		"CP_BUSY_STAT",	    "CP_STALLED_STAT1", "CP_STALLED_STAT2",	"CP_STALLED_STAT3",
		"CP_CPC_BUSY_STAT", "CP_CPF_BUSY_STAT", "CP_CPC_STALLED_STAT1", "CP_CPF_STALLED_STAT1",
		"CP_IB1_BASE_LO",   "CP_IB1_BASE_HI",	"CP_IB1_BUFSZ",		"CP_IB2_BASE_LO",
		"CP_IB2_BASE_HI",   "CP_IB2_BUFSZ",
	};

	for (size_t i = 0; i < status_register_count; i++)
		if (status_registers[i].group != BITS_VIDEO)
			read_register(evidence, gpu, registers, status_registers[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(more); i++)
		read_register(evidence, gpu, registers, more[i]);
}

void evidence_read_state(struct evidence *evidence, const struct gpu *gpu)
{
	struct hang_record *record = &evidence->record;
	struct registers *registers;
	struct error err;

	if (registers_open(gpu, ACCESS_AUTO, false, &registers, &err) < 0) {
		note_failure(evidence, "registers or rings", &err);
		return;
	}
	read_registers(evidence, gpu, registers);
	if (rings_capture(gpu, registers, &(struct ring_request){ 0 }, &evidence->rings, &err) < 0)
		note_failure(evidence, "rings", &err);
	registers_close(registers);
	for (struct hang_job *job = record->job; job < record->job + record->job_count; job++)
		for (size_t i = 0; i < evidence->rings.count; i++)
			if (!strcmp(evidence->rings.ring[i].fences.name, job->ring))
				hang_job_read_ring(job, &evidence->rings.ring[i], &gpu->asic);
}

struct deadline {
	struct host *host;
	int64_t at_ns;
};

static bool is_late(const void *context)
{
	const struct deadline *deadline = context;

	return host_now(deadline->host) >= deadline->at_ns;
}

/* The ring alone cannot tell a job's draws and dispatches apart, but the shader that is running does. */
static void name_packet(struct hang_job *job, const struct shader *shader)
{
	const struct launch *launch = &shader->launch;

	if (launch->job != JOB_RUNNING || launch->fact[LAUNCH_ADDRESS] == UNKNOWN)
		return;
	text_format(job->packet, sizeof(job->packet), "%s at %u@0x%" PRIx64, launch->packet, shader->vmid,
		    (uint64_t)launch->fact[LAUNCH_ADDRESS]);
	if (launch->fact[LAUNCH_COUNT] > 1)
		text_append(job->packet, sizeof(job->packet), ", or one of %" PRId64 " later ones with the same shader",
			    launch->fact[LAUNCH_COUNT] - 1);
}

/* A job's shader is the one that most of its waves are in. */
static void name_shaders(struct evidence *evidence)
{
	const struct wave_capture *waves = &evidence->waves;
	struct hang_record *record = &evidence->record;
	char title[SHADER_PHRASE_MAX];

	for (struct hang_job *job = record->job; job < record->job + record->job_count; job++) {
		for (size_t i = 0; i < waves->group_count && !*job->shader; i++) {
			const struct shader *shader =
				shader_map_find(&waves->shaders, waves->group[i].vmid, waves->group[i].pc).shader;

			if (!shader || strcmp(shader->launch.source, job->ring))
				continue;
			text_copy(job->shader, sizeof(job->shader), shader_words_title(title, &waves->shaders, shader));
			name_packet(job, shader);
		}
	}
}

void evidence_read_waves(struct evidence *evidence, const struct gpu *gpu)
{
	const struct deadline deadline = { gpu->host, host_now(gpu->host) + WAVES_TIMEOUT_NS };
	const struct wave_request request = { .cancelled = is_late, .context = &deadline };
	struct error err;

	evidence->has_waves = shader_inspect(gpu, &request, &(struct shader_search){ 0 }, &evidence->waves, &err) == 0;
	name_shaders(evidence);
	if (!evidence->has_waves)
		note_failure(evidence, "waves", &err);
	else if (is_late(&deadline))
		hang_record_note(&evidence->record,
				 "the waves were too slow to read: some, or their code, are missing");
}
