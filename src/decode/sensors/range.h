/* Plausible ranges for sensors. Firmware gives 0, all ones or garbage for a sensor that is missing or powered off. */
#pragma once
#include "metric/metric.h"

/* False for NAN too. */
bool sensor_value_is_possible(const struct metric *metric, double value);
