/* Finds the processes that use the cards, from DRM fdinfo and KFD's sysfs. Never wakes a card. One thread at a time. */
#pragma once
#include "core/processes/rocm.h"
#include "metric/process.h"

struct scanner;

/* `gpus` must outlive the scanner. wavetop's own process is left out. */
struct scanner *scanner_new(struct host *host, const struct gpu_list *gpus);
void scanner_free(struct scanner *scanner);

/* Without this, no process has a figure for its compute units. */
void scanner_read_occupancy(struct scanner *scanner, struct occupancy_guard guard);
/* Without this, none has figures for its CPU use and resident memory. */
void scanner_read_cpu(struct scanner *scanner);
/* Less than that: only what tells a process from a later one with its pid. No thread is read. */
void scanner_read_start_times(struct scanner *scanner);
/* Marks the descendants of `pid` as followed, and checks their fds on every scan. */
void scanner_follow(struct scanner *scanner, int pid);
/* The same for the processes in the cgroup at `dir`, which must outlive the scanner. */
void scanner_follow_cgroup(struct scanner *scanner, const char *dir);
/* Why the last scan may have missed GPU use by followed processes, with the cure; NULL if it saw them all. */
const char *scanner_why_followed_unseen(const struct scanner *scanner);

/* Reads the known clients, and looks for more in new processes and in a share of the old ones. */
void scanner_scan(struct scanner *scanner);
/* Replaces a scan when the caller knows that the cards were idle since the last one. Reads nothing. */
void scanner_pass(struct scanner *scanner);

/* The users of gpus->gpu[card] between the last two scans, busiest first; after one scan their shares are NAN.
 * Free the result. */
struct process_list *scanner_list(const struct scanner *scanner, size_t card);
/* Busiest first. */
void scanner_sort(struct process_list *list);

/* Such a process opens the card for a compositor, and keeps a copy of its fd. */
bool is_session_manager(const char *name);
