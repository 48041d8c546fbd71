/* How often readings are taken, and how long one stays valid. */
#pragma once
#include "base/number.h"

/* No sensor, and no process's fdinfo, is read more often: each read interrupts the firmware or locks the client. */
#define READING_PERIOD_MIN_NS (100 * MILLISECOND)
#define READING_PERIOD_MAX_NS SECOND

/* The default: two of the longest periods, so one reading may be missed. After it, the value is unknown. */
#define READING_HOLDS_NS (READING_PERIOD_MAX_NS * 5 / 2)
/* For coverage and charts, which must show a missed row: they bridge only the short rows between two readings.
 * BRIDGED_S in charts.js is the same. */
#define COVERAGE_HOLDS_NS (250 * MILLISECOND)
/* Shorter than the screen's default interval, so that a sensor that fails shows as unknown at once. */
#define SCREEN_HOLDS_NS (READING_PERIOD_MAX_NS * 9 / 10)
/* A sign of work keeps the card polled, and so awake: only until the next reading or scan is overdue. */
#define WORK_HOLDS_NS (READING_PERIOD_MAX_NS * 3 / 2)
/* Energy is a sum, so a gap lowers it where a mean would skip it. So power also bridges a blocked reading. */
#define POWER_HOLDS_NS (4 * SECOND)
/* Longer than an idle card is left unread to see whether it suspends. */
#define IDLE_READING_HOLDS_NS (12 * SECOND)

/* The signs of one reset are at most this far apart: the devcoredump is made before it, and the counter rises after. */
#define SAME_RESET_NS (15 * SECOND)
