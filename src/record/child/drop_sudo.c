#include "record/child/drop_sudo.h"

#include <dirent.h>
#include <errno.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/user.h"

static bool is_own(const char *path, mode_t type)
{
	struct stat info;

	return stat(path, &info) == 0 && (info.st_mode & S_IFMT) == type && info.st_uid == getuid();
}

static void set_identity(const struct passwd *user)
{
	static const char *const stale[] = { "SUDO_UID", "SUDO_GID", "SUDO_USER", "SUDO_COMMAND", "SUDO_HOME",
					     "SUDO_TTY", "USER",     "LOGNAME",	  "MAIL" };

	for (size_t i = 0; i < ARRAY_SIZE(stale); i++)
		unsetenv(stale[i]);
	setenv("HOME", user ? user->pw_dir : "/", true);
	if (user) {
		setenv("USER", user->pw_name, true);
		setenv("LOGNAME", user->pw_name, true);
		setenv("SHELL", user->pw_shell, true);
	}
}

/* Appends, so that no existing command is shadowed. */
static void add_to_path(const char *dir)
{
	const char *path = getenv("PATH");

	if (!path || access(dir, X_OK))
		return;

	char *list = memory_printf(":%s:", path), *entry = memory_printf(":%s:", dir);
	char *longer = memory_printf("%s:%s", path, dir);

	if (!strstr(list, entry))
		setenv("PATH", longer, true);
	free(longer);
	free(entry);
	free(list);
}

/* With several compositors the choice is ambiguous, so none is set. */
static void find_wayland_display(const char *runtime)
{
	char path[PATH_MAX], name[NAME_MAX + 1];
	DIR *dir = opendir(runtime);
	int found = 0;

	if (!dir)
		return;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (text_after(entry->d_name, "wayland-") &&
		    is_own(text_format(path, sizeof(path), "%s/%s", runtime, entry->d_name), S_IFSOCK)) {
			text_copy(name, sizeof(name), entry->d_name);
			found++;
		}
	}
	closedir(dir);
	if (found == 1)
		setenv("WAYLAND_DISPLAY", name, false);
}

/* sudo keeps DISPLAY and XAUTHORITY, and drops what Wayland, sound and D-Bus need; `sudo -i` puts root's there. */
static void find_desktop(void)
{
	const char *given = getenv("XDG_RUNTIME_DIR");
	char runtime[PATH_MAX], bus[PATH_MAX], address[PATH_MAX];

	if (given && is_own(given, S_IFDIR)) {
		text_copy(runtime, sizeof(runtime), given);
	} else {
		if (given)
			unsetenv("DBUS_SESSION_BUS_ADDRESS");
		unsetenv("XDG_RUNTIME_DIR");
		if (!is_own(text_format(runtime, sizeof(runtime), "/run/user/%u", getuid()), S_IFDIR))
			return;
		setenv("XDG_RUNTIME_DIR", runtime, true);
	}
	if (is_own(text_format(bus, sizeof(bus), "%s/bus", runtime), S_IFSOCK))
		setenv("DBUS_SESSION_BUS_ADDRESS", text_format(address, sizeof(address), "unix:path=%s", bus), false);
	find_wayland_display(runtime);
}

int drop_sudo(void)
{
	char dir[PATH_MAX];
	uid_t uid;
	gid_t gid;

	if (!user_behind_sudo(&uid, &gid))
		return 0;

	const struct passwd *user = getpwuid(uid);

	set_identity(user);
	if ((user ? initgroups(user->pw_name, gid) : setgroups(1, &gid)) || setgid(gid) || setuid(uid))
		return errno;
	/* sudo's secure_path lacks the directories that games and the user's own programs are in. */
	add_to_path(text_format(dir, sizeof(dir), "%s/.local/bin", getenv("HOME")));
	add_to_path(text_format(dir, sizeof(dir), "%s/bin", getenv("HOME")));
	add_to_path("/usr/local/games");
	add_to_path("/usr/games");
	find_desktop();
	return 0;
}
