#include "ui/app/inspection.h"

#include "ui/app/tui.h"

static void work(const struct tui *tui, void *state)
{
	struct inspection *inspection = state;

	inspection->job.status = inspection->inspector->take(tui, state, inspection->job.gpu, &inspection->job.err);
}

static void done(struct tui *tui, void *state)
{
	struct inspection *inspection = state;

	inspection->gpu = inspection->job.gpu;
	inspection->failure = inspection->job.status ? inspection->job.err : (struct error){ 0 };
	inspection->inspector->adopt(tui, state);
	inspection->inspector->show(state, !inspection->job.status);
	/* The user switched cards meanwhile. A hidden screen updates when it is next entered. */
	if (inspection->gpu != tui_gpu(tui) && tui->current == tui->called && !tui_job_cancelled(tui))
		inspection_enter(tui, inspection, inspection->inspector);
}

void inspection_enter(struct tui *tui, struct inspection *inspection, const struct inspector *inspector)
{
	/* A running job reads it. */
	if (!tui_job_running(tui))
		inspection->inspector = inspector;
	if (inspection->gpu != tui_gpu(tui)) {
		inspector->show(inspection, false);
		inspection->gpu = NULL;
	}
	if ((!inspection->gpu || inspection->failure.code) && !tui_job_running(tui))
		inspection_start(tui, inspection);
}

bool inspection_may_start(struct tui *tui, const struct inspection *inspection)
{
	if (tui_job_running(tui))
		tui_say(tui, "%s has not ended yet", inspection->inspector->label);
	return !tui_job_running(tui);
}

void inspection_start(struct tui *tui, struct inspection *inspection)
{
	inspection->job.gpu = tui_gpu(tui);
	if (!tui_start_job(tui, &(struct tui_job){ inspection->inspector->label, work, done }))
		tui_say(tui, "%s: cannot start a thread: check the limit on processes", inspection->inspector->label);
}

void inspection_draw_absent(const struct tui *tui, const struct inspection *inspection, struct canvas *canvas)
{
	bool failed = inspection->gpu && !tui_job_running(tui);

	canvas_paragraph(canvas, 1, 1, failed ? STYLE_WARNING : STYLE_DIM,
			 failed ? inspection->failure.text : inspection->inspector->not_yet);
}

bool inspection_cancelled(const void *tui)
{
	return tui_job_cancelled(tui);
}
