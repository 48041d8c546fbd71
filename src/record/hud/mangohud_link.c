#include "record/hud/mangohud_link.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define CONNECT_EVERY_NS (20 * MILLISECOND)
#define IDLE_EVERY_NS (100 * MILLISECOND)
/* A part's name has whole seconds, so parts must be more than a second apart. */
#define PART_MIN_NS (1100 * MILLISECOND)
#define PART_MAX_NS (10 * SECOND)
/* The last part is lost at exit: this bounds that to a tenth of the run. */
#define RUN_PER_PART 10
#define PINGS_PER_PART 4
#define FINISH_TIMEOUT_NS (500 * MILLISECOND)

#define COMMAND_START ":logging=1;"
#define COMMAND_RESTART ":logging=0;:logging=1;"
#define COMMAND_PING ";"
#define REPLY_VERSION ":MangoHudVersion="
#define REPLY_FINISHED "LoggingFinished"

/* MangoHud reads its socket once a frame, so a command leaving the queue marks a frame. A restart loses the frame that
 * it falls in. It is sent just after a ping is read, so that it is not biased towards long frames. The pings also prove
 * that the part is not empty. */
enum link_state { LINK_CLOSED, LINK_STARTING, LINK_WAITING, LINK_PINGING, LINK_RESTARTING };

struct mangohud_link {
	char name[LINK_NAME_MAX];
	struct timebase *time;
	bool autostart, in_parts, finished;
	int fd;
	enum link_state state;
	char received[1024];
	int pings;
	int64_t connected_ns, ping_due_ns;
	int64_t queued_ns; /* When the last command was last seen unread. */
	struct time_bracket taken; /* When MangoHud read it. */
	struct time_bracket present, unwritten; /* The starts of the part being logged, and of the one before. */
};

char *mangohud_link_name(char name[LINK_NAME_MAX])
{
	uint64_t token = 0;

	if (getrandom(&token, sizeof(token), GRND_NONBLOCK) < 0)
		token = (uint64_t)timebase_now(timebase_real());
	return text_format(name, LINK_NAME_MAX, "wavetop-%d-%" PRIx64, (int)getpid(), token);
}

struct mangohud_link *mangohud_link_new(const char *name, bool autostart, struct timebase *time)
{
	struct mangohud_link *link = memory_new(1, sizeof(*link));

	text_copy(link->name, sizeof(link->name), name);
	link->time = time;
	link->autostart = autostart;
	link->fd = -1;
	return link;
}

static void disconnect(struct mangohud_link *link)
{
	if (link->fd >= 0)
		close(link->fd);
	link->fd = -1;
	link->state = LINK_CLOSED;
}

void mangohud_link_free(struct mangohud_link *link)
{
	if (link)
		disconnect(link);
	free(link);
}

static void send_command(struct mangohud_link *link, const char *command, enum link_state state)
{
	link->queued_ns = timebase_now(link->time);
	link->taken = (struct time_bracket){ 0 };
	link->finished = false;
	link->state = state;
	if (send(link->fd, command, strlen(command), MSG_NOSIGNAL) < 0)
		disconnect(link);
}

static void connect_link(struct mangohud_link *link)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(link->name);

	/* The name is abstract: it follows a NUL. */
	text_copy(address.sun_path + 1, sizeof(address.sun_path) - 1, link->name);
	link->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (link->fd < 0 || connect(link->fd, (struct sockaddr *)&address, (socklen_t)size)) {
		disconnect(link);
		return;
	}
	link->received[0] = '\0';
	link->connected_ns = timebase_now(link->time);
	link->present = (struct time_bracket){ 0 };
	send_command(link, COMMAND_START, LINK_STARTING);
}

/* "MangoHud v0.6.8;" */
static bool version_writes_in_parts(const char *text)
{
	char *end;
	unsigned long version = 0;

	text += strcspn(text, "0123456789;");
	for (int i = 0; i < 3; i++, text = end + (*end == '.'))
		version = version * 1000 + strtoul(text, &end, 10);
	return version > 0 && version <= 6008;
}

static void read_replies(struct mangohud_link *link)
{
	size_t used = strlen(link->received);
	ssize_t got = recv(link->fd, link->received + used, sizeof(link->received) - used - 1, 0);

	if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
		disconnect(link);
	if (got <= 0)
		return;
	link->received[used + (size_t)got] = '\0';

	const char *version = strstr(link->received, REPLY_VERSION);
	bool has_version = version && strchr(version, ';'), has_finished = strstr(link->received, REPLY_FINISHED);

	if (has_version)
		link->in_parts = version_writes_in_parts(version);
	link->finished |= has_finished;
	if (has_version || has_finished || used + (size_t)got > sizeof(link->received) / 2)
		link->received[0] = '\0';
}

static bool command_was_read(struct mangohud_link *link)
{
	int64_t before_ns = timebase_now(link->time);
	int unread = 0;

	if (link->taken.latest_ns)
		return true;
	if (ioctl(link->fd, SIOCOUTQ, &unread) || unread > 0) {
		link->queued_ns = before_ns;
		return false;
	}
	link->taken = (struct time_bracket){ link->queued_ns, timebase_now(link->time) };
	return true;
}

static void wait_to_ping(struct mangohud_link *link, int pings)
{
	int64_t now_ns = timebase_now(link->time);
	int64_t part_ns = CLAMP((now_ns - link->connected_ns) / RUN_PER_PART, PART_MIN_NS, PART_MAX_NS);

	link->pings = pings;
	link->ping_due_ns = now_ns + part_ns / PINGS_PER_PART;
	link->state = LINK_WAITING;
}

static void after_command(struct mangohud_link *link)
{
	int64_t now_ns = timebase_now(link->time);

	if (link->state == LINK_STARTING) {
		if (!link->autostart)
			link->present = link->taken;
		wait_to_ping(link, 0);
	} else if (link->state == LINK_PINGING && link->pings + 1 < PINGS_PER_PART) {
		wait_to_ping(link, link->pings + 1);
	} else if (link->state == LINK_PINGING) {
		link->unwritten = link->present;
		link->present = (struct time_bracket){ 0 };
		send_command(link, COMMAND_RESTART, LINK_RESTARTING);
	} else if (link->finished || now_ns > link->taken.latest_ns + FINISH_TIMEOUT_NS) {
		/* Logging starts again straight after the reply. There is no reply if it had been stopped by a key. */
		link->present = link->taken;
		if (link->finished)
			link->present.latest_ns = now_ns;
		wait_to_ping(link, 0);
	}
}

int64_t mangohud_link_step(struct mangohud_link *link)
{
	if (link->state == LINK_CLOSED)
		connect_link(link);

	bool taken = link->state != LINK_CLOSED && link->state != LINK_WAITING && command_was_read(link);

	if (link->state != LINK_CLOSED)
		read_replies(link);
	if (taken && link->state != LINK_CLOSED)
		after_command(link);

	int64_t now_ns = timebase_now(link->time);

	if (link->state == LINK_WAITING && link->in_parts && now_ns >= link->ping_due_ns)
		send_command(link, COMMAND_PING, LINK_PINGING);
	if (link->state == LINK_WAITING)
		return link->in_parts ? link->ping_due_ns : now_ns + IDLE_EVERY_NS;
	/* With autostart, MangoHud may never read its socket, and the timing does not matter. */
	if (link->state == LINK_STARTING && link->autostart)
		return now_ns + IDLE_EVERY_NS;
	return now_ns + (link->state == LINK_CLOSED ? CONNECT_EVERY_NS : MILLISECOND);
}

bool mangohud_link_writes_in_parts(const struct mangohud_link *link)
{
	return link->in_parts;
}

struct time_bracket mangohud_link_take_part(struct mangohud_link *link)
{
	/* If no restart was asked for, the user's key has ended the present part. */
	struct time_bracket *source = link->unwritten.latest_ns ? &link->unwritten : &link->present;
	struct time_bracket began = *source;

	*source = (struct time_bracket){ 0 };
	return began;
}
