/* MangoHud's control socket, which starts its logging at the first frame. Up to 0.6.8 MangoHud writes only when logging
 * stops, and nothing if the program exits first, so there the link stops and restarts it every few seconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/timebase.h"

#define LINK_NAME_MAX 48

/* Bounds on when something happened. */
struct time_bracket {
	int64_t earliest_ns, latest_ns;
};

struct mangohud_link;

/* A name for the socket that no other recording has. Returns `name`. */
char *mangohud_link_name(char name[LINK_NAME_MAX]);

/* `autostart` says that MangoHud may start logging by itself. */
struct mangohud_link *mangohud_link_new(const char *name, bool autostart, struct timebase *time);
void mangohud_link_free(struct mangohud_link *link);

/* Never blocks. Returns when to be called again. */
int64_t mangohud_link_step(struct mangohud_link *link);
/* Whether a MangoHud that writes only at a stop has answered. */
bool mangohud_link_writes_in_parts(const struct mangohud_link *link);
/* Call when such a part has appeared: when its logging began. Zeroed if that is unknown. */
struct time_bracket mangohud_link_take_part(struct mangohud_link *link);
