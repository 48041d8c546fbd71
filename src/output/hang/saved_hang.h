/* What could be read of one hang's directory. For explain_dir.c and explain_hang.c. */
#pragma once
#include "decode/hang/record.h"
#include "decode/waves/capture.h"
#include "output/hang/explain.h"

struct saved_hang {
	char *path;
	bool has_record, has_waves, has_dump;
	struct hang_record record; /* Has the notes, even without has_record. */
	struct wave_capture waves;
	struct coredump dump;
	struct kernel_log log; /* Empty without the file. */
};

/* The cause, and then the evidence. */
void explain_hang(struct sheet *out, const struct saved_hang *hang);
/* A whole document. */
struct json_object *saved_hang_to_json(const struct saved_hang *hang);
