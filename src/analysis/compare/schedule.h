/* The order of an experiment's runs. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs come in pairs of one A and one B; this says for each pair whether B goes first. Every two pairs are ABBA or
 * BAAB, at random, so that a steady drift, as of a card that warms up, favours neither side. Free the result. */
bool *schedule_pairs(size_t pairs, uint64_t seed);
