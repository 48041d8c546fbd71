#include "base/user.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "base/number.h"

static _Thread_local int depth;

static bool id_from_environment(const char *name, unsigned *id)
{
	const char *text = getenv(name);
	uint64_t value;

	if (!text || !number_parse_unsigned(text, &value) || value >= UINT32_MAX)
		return false;
	*id = (unsigned)value;
	return true;
}

bool user_behind_sudo(uid_t *uid, gid_t *gid)
{
	return geteuid() == 0 && id_from_environment("SUDO_UID", uid) && id_from_environment("SUDO_GID", gid) && *uid;
}

static void act_as(bool user)
{
	int saved = errno;
	uid_t uid;
	gid_t gid;

	if (user_behind_sudo(&uid, &gid)) {
		setfsgid(user ? gid : getegid());
		setfsuid(user ? uid : 0);
	}
	errno = saved;
}

void user_files_begin(void)
{
	if (depth++ == 0)
		act_as(true);
}

void user_files_end(void)
{
	if (--depth == 0)
		act_as(false);
}
