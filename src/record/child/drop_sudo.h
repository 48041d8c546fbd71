/* Gives a command back what sudo took from its user: identity, groups, home and the desktop session. */
#pragma once

/* For good, so only in a process that is about to run the command. Without sudo it does nothing. Returns 0 or an errno.
 */
int drop_sudo(void);
