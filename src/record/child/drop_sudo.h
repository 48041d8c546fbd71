/* Undoes sudo for a command: restores the user's identity, groups, home and desktop session. */
#pragma once

/* Irreversible, so call it only just before exec. Without sudo it does nothing. Returns 0 or an errno. */
int drop_sudo(void);
