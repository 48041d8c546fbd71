#include "base/user.h"

#include <errno.h>
#include <grp.h>
#include <pthread.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"

#ifndef SYS_setgroups32
#define SYS_setgroups32 SYS_setgroups
#endif
#define PASSWD_TEXT_MAX 16384

struct groups {
	gid_t *id;
	int count;
};

/* Looked up once, as root: the user database may be on the network. */
static pthread_once_t looked_up = PTHREAD_ONCE_INIT;
static struct groups root_groups, user_groups;
static char *home;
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
	int saved = errno;
	bool found =
		geteuid() == 0 && id_from_environment("SUDO_UID", uid) && id_from_environment("SUDO_GID", gid) && *uid;

	errno = saved; /* Callers ask while they report a failure. */
	return found;
}

static void look_up(void)
{
	struct passwd entry, *user = NULL;
	char text[PASSWD_TEXT_MAX];
	uid_t uid;
	gid_t gid;

	root_groups.count = getgroups(0, NULL);
	root_groups.id = memory_new((size_t)root_groups.count + 1, sizeof(gid));
	root_groups.count = getgroups(root_groups.count, root_groups.id);
	if (!user_behind_sudo(&uid, &gid) || getpwuid_r(uid, &entry, text, sizeof(text), &user) || !user)
		return;
	home = memory_strdup(user->pw_dir);
	do
		user_groups.id = memory_resize(user_groups.id, (size_t)++user_groups.count, sizeof(gid));
	while (getgrouplist(user->pw_name, gid, user_groups.id, &user_groups.count) < 0);
}

const char *user_home(void)
{
	if (!user_behind_sudo(&(uid_t){ 0 }, &(gid_t){ 0 }))
		return getenv("HOME");
	pthread_once(&looked_up, look_up);
	return home;
}

static void act_as(bool user)
{
	const struct groups *groups = user ? &user_groups : &root_groups;
	int saved = errno;
	uid_t uid;
	gid_t gid;

	if (user_behind_sudo(&uid, &gid)) {
		pthread_once(&looked_up, look_up);
		/* The C library's setgroups() would change every thread. */
		syscall(SYS_setgroups32, groups->count, groups->id);
		setfsgid(user ? gid : getegid());
		setfsuid(user ? uid : 0);
	}
	errno = saved;
}

const char *user_write_cure(int cause)
{
	bool refused = (cause == EACCES || cause == EPERM) && user_behind_sudo(&(uid_t){ 0 }, &(gid_t){ 0 });

	return refused ? "under sudo, files are created as you, so choose a path that you can write to"
		       : "choose another path";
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
