/* Non-fatal messages for the user. The command layer sets where they go. Thread-safe. */
#pragma once
#include <stdbool.h>

/* With `may_drop`, the handler must not wait for its reader. Set it before any thread starts. */
typedef void message_handler(const char *text, bool may_drop);
void message_set_handler(message_handler *handler);

void message_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* For callers that must not block: drops the message if stderr is a full pipe. */
void message_say_unless_blocked(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Those two show a newline as '?'. This keeps it, so it is for wavetop's own text. */
void message_say_lines(const char *text, bool may_drop);
