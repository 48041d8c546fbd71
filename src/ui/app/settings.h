/* The preferences in $XDG_CONFIG_HOME/wavetop/screen.json. docs/screen.md has the format. */
#pragma once
#include "base/error.h"
#include "ui/model/preferences.h"

/* Into zeroed preferences, which stay so if there is no file or it is broken. Only the latter fails. */
int settings_load(struct preferences *preferences, struct error *err);
/* Keeps the keys that it does not know. Never replaces a file that it cannot read. */
int settings_save(const struct preferences *preferences, struct error *err);
