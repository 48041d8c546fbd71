/* Rows as Prometheus's text format: the latest readings and running totals, in base units. See docs/prometheus.md. */
#pragma once
#include <stdio.h>

#include "metric/card.h"

#define PROMETHEUS_FILE_START "# HELP wavetop_"

struct prometheus;

/* `columns` and the cards must outlive the result. */
struct prometheus *prometheus_new(const struct columns *columns);
void prometheus_free(struct prometheus *exporter);
void prometheus_add_card(struct prometheus *exporter, const struct card *card);
/* Adds series for the busiest processes of each card, from the rows' lists. */
void prometheus_export_processes(struct prometheus *exporter);

/* Ignores a row of any other card. */
void prometheus_add_row(struct prometheus *exporter, const struct row *row);
/* What is unknown is left out. */
void prometheus_print(const struct prometheus *exporter, FILE *stream);
