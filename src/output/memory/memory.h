/* GPU memory as text, and as members of a JSON document. */
#pragma once
#include "base/json.h"
#include "decode/code/listing.h"
#include "decode/vm/page_table.h"

/* The answer, its reason, and a line for each entry read. */
void walk_print(FILE *out, const struct vm_report *report);
void walk_add_json(struct json_object *document, const struct vm_report *report);

/* Four words a line. A line that repeats is shown once, with "*" below it. */
void words_print(FILE *out, uint64_t address, const uint32_t *words, size_t count);
void words_add_json(struct json_object *document, const uint32_t *words, size_t count);

void code_print(FILE *out, const struct code_listing *code);
void code_add_json(struct json_object *document, const struct code_listing *code);
