/* The container or job that a process runs in, from /proc/PID/cgroup. */
#pragma once
#include <stddef.h>

/* Writes "docker:ID", "podman:ID", "kubernetes:POD", "flatpak:APP" or "slurm:JOB", with ids shortened; or "" if the
 * process is in none. Of nested ones it is the outermost. Users name their own cgroups, so only letters, digits and
 * ".-_" are ever copied. Returns `out`. */
char *cgroup_container(const char *text, char *out, size_t size);
