/* Profile navigation: the hottest instructions, the shaders, and one shader's instructions in order. */
#pragma once
#include "decode/profile/profile.h"
#include "ui/list.h"

enum profile_page { PAGE_INSTRUCTIONS, PAGE_SHADERS, PAGE_ONE_SHADER };

/* A zeroed one has no profile. */
struct profile_view {
	const struct profile *profile;
	enum profile_page page, page_before;
	struct list list[PAGE_ONE_SHADER + 1];
	size_t shader; /* Of PAGE_ONE_SHADER, whose spots follow. */
	const struct profile_spot **spot;
	size_t spot_count;
};

/* `profile` is borrowed, and may be NULL, which also frees what the view holds. */
void profile_view_set(struct profile_view *view, const struct profile *profile);
/* Between the instructions and the shaders. */
void profile_view_turn(struct profile_view *view);
/* Follows an enum common_action. False if it means nothing now. */
bool profile_view_act(struct profile_view *view, int action);
void profile_view_draw(struct profile_view *view, const struct canvas *area);
