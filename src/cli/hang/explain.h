/* `wavetop decode` for what a hang leaves behind. Whatever came from a file is cleaned. */
#pragma once
#include "cli/format.h"
#include "decode/hang/coredump.h"
#include "decode/hang/kernel_log.h"

/* The formats' print functions. */
int explain_folder(const struct format_input *input);
int explain_coredump(const struct format_input *input);
int explain_kernel_log(const struct format_input *input);

bool is_hang_folder(const char *path);
/* Whether it is a folder with such folders in it. */
bool has_hang_folders(const char *path);

/* For their own use. A line of a summary: a label, and words that are wrapped beside it. */
void explain_line(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));
void explain_registers(const struct status_values *registers, const struct asic_chip *chip);
void explain_dump_fault(const struct coredump *dump);
/* Where it is cut off or damaged, if it is. */
void explain_dump_damage(const struct coredump *dump, const char *name);
