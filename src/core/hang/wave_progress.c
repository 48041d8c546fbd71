#include "core/hang/wave_progress.h"

#include "base/memory.h"

static struct wave_mark mark_of(const struct wave_model *model, const struct wave *wave)
{
	struct wave_mark mark = { wave->slot, wave->vmid, wave->pc, 0 };

	wave_exec(model, wave, &mark.exec);
	return mark;
}

static bool has_wave(const struct wave_mark *mark)
{
	return mark->vmid >= 0 && mark->vmid < VMID_COUNT;
}

/* Half are from as many places in the code as there are, so that a few running waves show among many waiting ones. */
void wave_progress_mark(struct wave_progress *progress, const struct wave_capture *capture, int64_t now_ns)
{
	size_t room = (size_t)MARKS_PER_XCC * CLAMP(capture->shape.xccs, 1, SHAPE_XCCS_MAX);
	size_t groups = capture->wave_count <= room ? 0 : MIN(capture->group_count, room / 2);
	size_t others = MIN(capture->wave_count, room - groups);

	*progress = (struct wave_progress){ .marked_ns = now_ns, .checked_ns = now_ns };
	for (size_t i = 0; i < groups; i++)
		progress->mark[progress->count++] =
			mark_of(&capture->model, capture->group[i * capture->group_count / groups].wave);
	for (size_t i = 0; i < others; i++)
		progress->mark[progress->count++] =
			mark_of(&capture->model, &capture->wave[i * capture->wave_count / others]);
}

static void check_mark(struct wave_progress *progress, struct wave_probe *probe, struct wave_mark *mark)
{
	struct wave wave;
	int content = wave_probe_read(probe, mark->slot, &wave);
	struct wave_mark now = content == SLOT_WAVE ? mark_of(&probe->model, &wave)
						    : (struct wave_mark){ mark->slot, UNKNOWN, UNKNOWN, 0 };

	wave_clear(&wave);
	if ((content != SLOT_WAVE && content != SLOT_EMPTY) ||
	    (now.vmid == mark->vmid && now.pc == mark->pc && now.exec == mark->exec))
		return;
	if (has_wave(mark))
		progress->moved_ns[mark->slot.xcc][mark->vmid] = progress->checked_ns;
	if (has_wave(&now))
		progress->moved_ns[now.slot.xcc][now.vmid] = progress->checked_ns;
	*mark = now;
}

void wave_progress_check(struct wave_progress *progress, const struct gpu *gpu)
{
	struct wave_probe probe;
	struct error err;

	progress->checked_ns = host_now(gpu->host);
	if (!progress->count || wave_probe_open(&probe, gpu, &err))
		return;
	for (size_t i = 0; i < progress->count; i++)
		check_mark(progress, &probe, &progress->mark[i]);
	wave_probe_close(&probe);
}

int64_t wave_progress_of(const struct wave_progress *progress, int64_t vmid)
{
	bool has_own = false;
	int64_t moved_ns = 0;

	for (size_t i = 0; i < progress->count; i++)
		has_own |= has_wave(&progress->mark[i]) && progress->mark[i].vmid == vmid;
	for (size_t xcc = 0; xcc < SHAPE_XCCS_MAX; xcc++)
		for (int64_t owner = 0; owner < VMID_COUNT; owner++)
			if (!has_own || owner == vmid)
				moved_ns = MAX(moved_ns, progress->moved_ns[xcc][owner]);
	return moved_ns;
}

const struct wave_mark *wave_progress_stillest(const struct wave_progress *progress, int64_t *moved_ns)
{
	const struct wave_mark *stillest = NULL;

	for (const struct wave_mark *mark = progress->mark; mark < progress->mark + progress->count; mark++) {
		if (has_wave(mark) && (!stillest || progress->moved_ns[mark->slot.xcc][mark->vmid] < *moved_ns)) {
			stillest = mark;
			*moved_ns = progress->moved_ns[mark->slot.xcc][mark->vmid];
		}
	}
	return stillest;
}
