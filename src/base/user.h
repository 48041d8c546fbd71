/* The user who ran sudo, who should own what wavetop creates and starts. Without sudo these do nothing. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

/* True if this is root, started through sudo by someone else. */
bool user_behind_sudo(uid_t *uid, gid_t *gid);
/* That user's home directory, or $HOME without sudo. NULL if there is none. */
const char *user_home(void);
/* What to do about a file that could not be written for the errno `cause`. */
const char *user_write_cure(int cause);

/* Between these two, the calling thread accesses files with that user's uid and groups. They nest, and keep errno. */
void user_files_begin(void);
void user_files_end(void);
