/* The variables that make a HUD write its frames into `dir`, an absolute path, and keep what the user has set. */
#pragma once
#include <stdbool.h>

#include "base/dict.h"
#include "base/error.h"

/* `queries` is in GALLIUM_HUD's own syntax, or "". */
void environment_for_hud(struct dict *environment, const char *queries, const char *dir);

struct mangohud_setup {
	const char *dir, *socket_name;
	bool old; /* It seems to be 0.6.8 or before. */
	bool asked_for; /* The command starts MangoHud by itself, so the user expects the overlay. */
};

/* Fails if MangoHud cannot be given that directory. */
int environment_for_mangohud(struct dict *environment, const struct mangohud_setup *setup, struct error *err);
/* Finds the `mangohud` script in PATH, and guesses from it whether MangoHud is old. Free *path. */
int environment_find_mangohud(char **path, bool *old, struct error *err);
