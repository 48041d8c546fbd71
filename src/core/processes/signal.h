/* Sends a signal to a listed process through a pidfd, so never to another that has been given its pid. */
#pragma once
#include "base/host.h"
#include "metric/process.h"

/* Returns the pidfd, to be closed; or a negative errno, as when the process has ended or is not a real one. */
int process_signal_open(struct host *host, const struct process *process, struct error *err);
int process_signal_send(int pidfd, const struct process *process, int number, struct error *err);
