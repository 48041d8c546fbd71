/* The text that `umr --waves` prints: in blocks, or in the columns of its older releases. */
#pragma once
#include "decode/waves/capture.h"

/* `text` ends with a NUL. */
bool umr_text_recognise(const char *text);

/* Gives a grouped capture. Lines that are not umr's are skipped, and what is missing is unknown. If `chip` is NULL it
 * is taken from the text, or its generation from the registers. On failure `out` is empty, and the message lacks the
 * file's name. */
int umr_text_read(const char *text, const struct asic_chip *chip, struct wave_capture *out, struct error *err);
