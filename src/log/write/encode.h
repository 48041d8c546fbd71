/* Rows as the text of format 1. */
#pragma once
#include <stdio.h>

#include "metric/row.h"

#define LOG_WRITTEN_LINE_MAX (256 << 10) /* The writer drops a longer row. */

enum log_encoding { LOG_CSV, LOG_JSONL, LOG_ENCODING_COUNT };
/* As --format takes them; also the extensions of the files. */
extern const char *const log_encoding_names[LOG_ENCODING_COUNT];

/* Prints text as one CSV cell: cleaned, quoted if need be, and with an apostrophe before what a spreadsheet would take
 * for a formula. Not for numbers, since it guards a leading minus too. */
void log_encode_cell(FILE *stream, const char *text);

/* Each prints one whole line; but JSON Lines has no header. */
void log_encode_header(FILE *stream, enum log_encoding encoding, const struct columns *columns);
void log_encode_row(FILE *stream, enum log_encoding encoding, const struct row *row);

/* The keys of a row, in order, without JSON's `processes`. NULL past the last. */
const char *log_key(const struct columns *columns, size_t index);
