/* debugfs dri/client-ID of Linux 7.3, for a card's workload. */
#pragma once
#include "sim/kernel/kernel.h"

void sim_clients_add(const struct sim_client *client);
