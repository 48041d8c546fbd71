/* The phrases that the text and the screen share. Each returns `out`. */
#pragma once
#include "decode/waves/capture.h"

#define PHRASE_MAX 320

/* "1,184" */
char *wave_words_count(char out[NUMBER_TEXT_MAX], size_t count);
/* "0x800000200a48" and "3"; "?" for UNKNOWN. */
char *wave_words_hex(char out[NUMBER_TEXT_MAX], int64_t value);
char *wave_words_decimal(char out[NUMBER_TEXT_MAX], int64_t value);
/* With a digit for every four lanes, or "?". */
char *wave_words_exec(char out[NUMBER_TEXT_MAX], const struct wave_model *model, const struct wave *wave);
/* "waiting for export", "running"; empty if that is unknown. */
char *wave_words_wait(char out[PHRASE_MAX], unsigned waits);
/* "s_waitcnt vmcnt(0)"; else the word at the PC; else "?". */
char *wave_words_instruction(char out[PHRASE_MAX], const struct wave_group *group);
/* "memory violation, overflow", "none" or "?". */
char *wave_words_exceptions(char out[PHRASE_MAX], const struct wave_model *model, const struct wave *wave);
/* "halted", "running", "ended" or "?". */
const char *wave_words_state(const struct wave_model *model, const struct wave *wave);
/* "python3, pid 41870"; empty for NULL. */
char *wave_words_process(char out[PHRASE_MAX], const struct wave_process *process);
/* "packet 71, work-group (17, 0, 0), wave 2"; empty if unknown. */
char *wave_words_origin(char out[PHRASE_MAX], const struct wave_origin *origin);
/* "1,184 of 1,200 waves are at s_waitcnt vmcnt(0), waiting for vector memory." It begins by saying if the
 * scan was cut short. */
char *wave_words_headline(char out[PHRASE_MAX], const struct wave_capture *capture);
