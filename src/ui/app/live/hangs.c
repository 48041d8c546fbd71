#include "ui/app/live/hangs.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/hang/snapshot.h"

struct live_hangs {
	struct tui *tui;
	struct timebase *time;
	struct hang_recorder *recorder;
	bool watching;
	struct notes saved; /* The captures' directories. */

	struct task *task; /* NULL unless a capture is being made. Until `done`, it owns the fields below. */
	atomic_bool done, quitting;
	const struct hang_setup *card;
	struct hang_capture capture;
	struct error failure;
};

int live_hangs_new(const char *dir, const struct machine *machine, struct monitor_config *config,
		   struct live_hangs **out, struct error *err)
{
	struct live_hangs *hangs = *out = memory_new(1, sizeof(*hangs));

	hangs->time = machine->host->time;
	hangs->watching = dir;
	if (dir)
		return hang_recorder_new(dir, &machine->gpus, config, &hangs->recorder, err);
	hangs->recorder = hang_recorder_new_idle(".", &machine->gpus);
	return 0;
}

int live_hangs_start(struct live_hangs *hangs, struct tui *tui, struct error *err)
{
	hangs->tui = tui;
	if (hang_recorder_warning(hangs->recorder))
		tui_say(tui, "%s", hang_recorder_warning(hangs->recorder));
	return hangs->watching ? hang_recorder_start(hangs->recorder, true, err) : 0;
}

bool live_hangs_watching(const struct live_hangs *hangs)
{
	return hangs->watching;
}

void live_hangs_see_row(struct live_hangs *hangs, struct row *row)
{
	hang_recorder_see_row(hangs->recorder, row);
}

static int64_t take_snapshot(void *context)
{
	struct live_hangs *hangs = context;
	char words[EVENT_TEXT_MAX];

	if (hangs->done)
		return NEVER;
	snapshot_read(&hangs->capture, hangs->card->gpu, false);
	/* With EVENT_SAVED_IN, a report would take it for news of the last hang. */
	if (snapshot_save(&hangs->capture, hangs->card, &hangs->quitting, &hangs->failure) == 0)
		recent_rows_add_event(hangs->card->recent_rows, EVENT_CAPTURE,
				      text_format(words, sizeof(words), "saved on request in %s", hangs->capture.path));
	hangs->done = true;
	return NEVER;
}

void live_hangs_capture(struct live_hangs *hangs)
{
	struct error err;

	if (!hangs->task) {
		hangs->card = hang_recorder_card(hangs->recorder, (size_t)hangs->tui->card_index);
		hangs->failure.code = 0;
		hangs->done = false;
		timebase_start_task(hangs->time, "capture", take_snapshot, hangs, &hangs->task, &err);
	}
	tui_say(hangs->tui, "%s", hangs->task ? "Capturing..." : err.text);
}

static void end_capture(struct live_hangs *hangs)
{
	timebase_stop_task(hangs->time, &hangs->task);
	take_snapshot(hangs); /* A task that is stopped at once may never have had its first step. */
	if (hangs->capture.path)
		notes_add(&hangs->saved, "%s", hangs->capture.path);
}

bool live_hangs_advance(struct live_hangs *hangs)
{
	const struct notes *notes = &hangs->capture.evidence.record.notes;

	if (!hangs->task || !hangs->done)
		return hangs->task;
	end_capture(hangs);
	if (hangs->failure.code)
		tui_say(hangs->tui, "%s", hangs->failure.text);
	else
		tui_say(hangs->tui, "Saved in %s%s%s", hangs->capture.path, notes->count ? "; " : "",
			notes->count ? notes->text[0] : "");
	capture_clear(&hangs->capture);
	return false;
}

void live_hangs_free(struct live_hangs *hangs)
{
	hangs->quitting = true;
	if (hangs->task) {
		end_capture(hangs);
		if (hangs->failure.code)
			message_say("%s", hangs->failure.text);
		capture_clear(&hangs->capture);
	}

	struct json_object *kept = hangs->recorder ? hang_recorder_finish(hangs->recorder) : NULL;

	for (size_t i = 0; i < json_length(kept, SIZE_MAX); i++)
		message_say("saved a hang in %s", json_text_of(json_item(kept, i)));
	notes_say(&hangs->saved, "saved a capture in ");
	json_object_put(kept);
	notes_clear(&hangs->saved);
	free(hangs);
}
