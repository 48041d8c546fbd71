/* `wavetop decode` for hang captures and kernel reports. Text from files is sanitised. */
#pragma once
#include "decode/hang/coredump.h"
#include "decode/hang/kernel_log.h"
#include "decode/saved_file.h"
#include "output/sheet.h"

void explain_coredump(FILE *out, const struct saved_file *input);
/* The log must have an event. */
void explain_kernel_log(FILE *out, const struct saved_file *input, const struct kernel_log *log);
/* A directory from `log --on-hang`, its hang.json, or a directory of such directories. If several are unreadable, the
 * last gives the error and the others are printed. */
int explain_dir(FILE *out, const struct saved_file *input, struct error *err);
bool explain_recognises_dir(const struct saved_file *input);

/* The rest is shared by the above. A sheet of text or Markdown, as `input` asks. */
struct sheet explain_sheet(FILE *out, const struct saved_file *input);
/* The answer, which comes first. */
void explain_cause(struct sheet *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What the lines that follow are about. */
void explain_title(struct sheet *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A label, with text wrapped beside it. An empty label continues the line before; empty text prints nothing. */
void explain_line(struct sheet *out, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));

void explain_registers(struct sheet *out, const struct status_values *registers, const struct asic_chip *chip);
/* A fault in another VMID than the hung job's, which may be NOT_GIVEN, is ruled out. */
void explain_dump_fault(struct sheet *out, const struct coredump *dump, int64_t job_vmid);
/* Where it is cut off or damaged, if it is. */
void explain_dump_damage(struct sheet *out, const struct coredump *dump, const char *name);
/* A log's summary and its events. */
void explain_events(struct sheet *out, const struct kernel_log *log);
