/* `wavetop decode` for hang captures and kernel reports. Text from files is sanitised. */
#pragma once
#include <stdio.h>

#include "decode/hang/coredump.h"
#include "decode/hang/kernel_log.h"
#include "decode/saved_file.h"

void explain_coredump(FILE *out, const struct saved_file *input);
void explain_kernel_log(FILE *out, const struct saved_file *input);
/* A directory from `log --on-hang`, its hang.json, or a directory of such directories. If several are unreadable, the
 * last gives the error and the others are printed. */
int explain_dir(FILE *out, const struct saved_file *input, struct error *err);
bool explain_recognises_dir(const struct saved_file *input);

/* Shared by the above. A summary line: a label, with text wrapped beside it. */
void explain_line(FILE *out, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));
void explain_registers(FILE *out, const struct status_values *registers, const struct asic_chip *chip);
void explain_dump_fault(FILE *out, const struct coredump *dump);
/* Where it is cut off or damaged, if it is. */
void explain_dump_damage(FILE *out, const struct coredump *dump, const char *name);
