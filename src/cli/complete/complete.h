/* `wavetop --complete WORD...`, which the scripts in completions/ call. The words are those after "wavetop", up to the
 * cursor. The first line of the answer is one of:
 *
 *   words       Each further line is a replacement for the last word, a tab, and a description.
 *               One that ends in '=', ',' or '.' is unfinished, so no space should follow it.
 *   files       The shell completes a file name, after any "--option=".
 *   folders     The same for a directory.
 *   command N   The words after the first N are another program's command line.
 *
 * It reads no more of the machine than the list of its cards, which wakes none. */
#pragma once
#include "base/host.h"

/* Returns the exit status, and may reorder `words`. `host` is NULL except in tests. */
int complete_line(char **words, int count, struct host *host);
