/* Capture navigation: its groups, a group's waves, and one wave, all through a filter. */
#pragma once
#include "decode/waves/capture.h"
#include "ui/text_page.h"

#define WAVE_FILTER_MAX 128

enum wave_level { LEVEL_GROUPS, LEVEL_WAVES, LEVEL_WAVE, LEVEL_MAP };

/* A zeroed one has no capture and no filter. */
struct wave_browser {
	const struct wave_capture *capture;
	char filter[WAVE_FILTER_MAX];
	enum wave_level level, level_under_map;
	struct list groups, waves;
	struct text_page page;

	/* The waves that pass the filter, group by group. */
	const struct wave **shown_wave;
	size_t shown_wave_count;
	struct shown_group {
		const struct wave_group *group;
		size_t first, count; /* In shown_wave. */
	} * shown_group;
	size_t shown_group_count;
};

/* Both go back to the groups. `capture` is borrowed, and may be NULL. */
void wave_browser_set_capture(struct wave_browser *browser, const struct wave_capture *capture);
/* Each word must be in a wave's slot, "vmid=N", PC, instruction, wait, state, exceptions or shader; "!" negates. */
void wave_browser_set_filter(struct wave_browser *browser, const char *filter);
void wave_browser_clear(struct wave_browser *browser);

/* Follows an enum common_action. False if it means nothing now. */
bool wave_browser_act(struct wave_browser *browser, int action);
void wave_browser_toggle_map(struct wave_browser *browser);

/* The selected ones; NULL if there is none. */
const struct shown_group *wave_browser_group(const struct wave_browser *browser);
const struct wave *wave_browser_wave(const struct wave_browser *browser);

/* `text` is the page at LEVEL_WAVE and LEVEL_MAP, else the selected group's code, with "=>" before the PC's line. */
void wave_browser_draw(struct wave_browser *browser, const char *text, const struct canvas *area);
