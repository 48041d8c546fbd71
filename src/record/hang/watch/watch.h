/* The thread that watches one card for hangs. docs/hangs.md gives its rules. */
#pragma once
#include "record/hang/setup.h"

struct hang_watch;

/* `setup` must outlive the watch. */
int hang_watch_start(const struct hang_setup *setup, struct hang_watch **out, struct error *err);
/* Checks once more, closes the open incidents, and frees the watch. Adds each kept directory to the array `kept`. */
void hang_watch_finish(struct hang_watch *watch, struct json_object *kept);
