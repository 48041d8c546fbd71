/* The live descendants of a recorded command, from the real /proc. */
#pragma once
#include "record/child/child.h"

/* To the command too. */
void descendants_signal(const struct child *child, int number);
/* "sleep (4182), Xvfb (4190) and 3 more". Returns `text`. */
char *descendants_describe(const struct child *child, char *text, size_t size);
