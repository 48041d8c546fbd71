/* The person behind sudo, who should own what wavetop creates and starts. Without sudo these do nothing. */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

/* True if this is root, started through sudo by someone else. */
bool user_behind_sudo(uid_t *uid, gid_t *gid);

/* Between these two, the calling thread opens, creates and removes files as that person. They nest, and keep errno. */
void user_files_begin(void);
void user_files_end(void);
