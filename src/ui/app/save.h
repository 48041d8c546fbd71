/* Messages for the screens' save actions. */
#pragma once
#include "base/error.h"
#include "ui/app/screen.h"

/* Says so if there is nothing to save, or `path` names no file: "-" would be the screen itself. */
bool tui_may_save(struct tui *tui, const void *shown, const char *path);
/* `failure` is NULL if all went well. */
void tui_say_saved(struct tui *tui, const char *path, const struct error *failure);
