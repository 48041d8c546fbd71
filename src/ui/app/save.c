#include "ui/app/save.h"

#include <errno.h>
#include <string.h>

bool tui_may_save(struct tui *tui, const void *shown, const char *path)
{
	if (shown && *path && strcmp(path, "-"))
		return true;
	tui_say(tui, "Nothing was saved: give a file name");
	return false;
}

void tui_say_saved(struct tui *tui, const char *path, const struct error *failure)
{
	if (!failure)
		tui_say(tui, "Saved in %s", path);
	else if (failure->code == -EEXIST)
		tui_say(tui, "%s already exists: choose another name", path);
	else
		tui_say(tui, "%s", failure->text);
}
