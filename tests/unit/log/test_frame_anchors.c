#include "base/random.h"
#include "log/frames/anchor_fit.h"
#include "test.h"

#define FRAMES 100000
#define START_NS (5000 * SECOND)

static struct frames frames;
static struct anchor_track track;
static int64_t true_end_ns[FRAMES];

/* Frames of 1/60 s that the HUD reports as `written_ns` each. One anchor in ten is held up, by as much as 300 ms. */
static void make_run(int64_t written_ns, size_t jump_at)
{
	uint64_t seed = 5;

	for (size_t i = 0; i < FRAMES; i++) {
		true_end_ns[i] = START_NS + (int64_t)(i + 1) * SECOND / 60 + (i >= jump_at ? SECOND : 0);
		frames_add(&frames, (struct frame){ frames_end_ns(&frames) + written_ns, written_ns, 1 });
	}
	for (size_t i = 0; i < FRAMES; i += 20) {
		int64_t late_ns = 200000 + random_below(&seed, random_below(&seed, 10) ? 1000000 : 300000000);

		*ARRAY_APPEND(track.anchor, track.count, track.capacity) =
			(struct anchor){ true_end_ns[i] + late_ns, i + 1 };
	}
}

TEST(anchors_undo_rounding_drift_however_late_some_are)
{
	make_run(16670000, FRAMES);
	frames.may_drift = true;
	CHECK_INT(anchor_fit(&frames, &track), 0);
	CHECK(frames.error_ns < 2 * MILLISECOND);
	for (size_t i = 0; i < FRAMES; i++)
		CHECK_NEAR((double)frames.frame[i].end_ns, (double)true_end_ns[i], 2e6);
}

TEST(frames_that_sum_to_twice_the_time_are_refused)
{
	make_run(2 * SECOND / 60, FRAMES);
	CHECK_INT(anchor_fit(&frames, &track), -EBADMSG);
}

TEST(time_that_no_frame_accounts_for_is_refused)
{
	make_run(SECOND / 60, FRAMES - 200);
	CHECK_INT(anchor_fit(&frames, &track), -EBADMSG);
}

static int parse(const char *text, struct anchors *anchors, struct error *err)
{
	char *copy = memory_strdup(text);
	int ret = anchors_parse("anchors", copy, anchors, err);

	free(copy);
	return ret;
}

TEST(anchors_lose_only_a_torn_line_and_pass_over_new_records)
{
	struct anchors anchors;

	CHECK_INT(parse("wavetop-frames 1\nstart 1 2 mangohud\nfuture x\nseen 30 4 1/a b.csv\nseen 4", &anchors, NULL),
		  0);
	CHECK_INT(anchors.tool, TOOL_MANGOHUD);
	CHECK_INT(anchors_find(&anchors, "1/a b.csv")->count, 1);
	CHECK_INT(anchors.track->anchor->mono_ns, 30);
	anchors_clear(&anchors);
}

TEST(anchors_of_a_newer_format_or_with_damage_are_refused)
{
	struct anchors anchors;

	CHECK_INT(parse("wavetop-frames 2\n", &anchors, &err), -ENOTSUP);
	CHECK_INT(parse("wavetop-frames 1\nstart 1 2 mangohud\nseen 9 4 a\nseen 8 5 a\n", &anchors, &err), -EBADMSG);
	CHECK_CONTAINS(err.text, "anchors:4");
	anchors_clear(&anchors);
}
