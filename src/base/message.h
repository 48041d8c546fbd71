/* Messages for the user from work that goes on afterwards. The command line says where they go. Safe on any thread. */
#pragma once
#include <stdbool.h>

/* With `may_drop`, the handler must not wait for its reader. Set it before any thread starts. */
typedef void message_handler(const char *text, bool may_drop);
void message_set_handler(message_handler *handler);

void message_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* For what must go on although stderr is a pipe that nobody reads: the message is then dropped. */
void message_say_unless_blocked(const char *format, ...) __attribute__((format(printf, 1, 2)));
