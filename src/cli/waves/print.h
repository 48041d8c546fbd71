/* A grouped capture as text, whole or in parts. Whatever came from a file is cleaned. */
#pragma once
#include <stdio.h>

#include "decode/waves/capture_json.h"

struct wave_format {
	unsigned regs; /* A set of enum register_group. */
	bool bits; /* The fields of each register. */
	bool whole_shaders; /* All the code that the capture has, not only the lines around a PC. */
	int width; /* In columns; 0 for the usual. */
};

/* The four parts in turn. */
void waves_print(FILE *out, const struct wave_capture *capture, const struct wave_format *format);
/* The card, and a line for each group. */
void waves_print_summary(FILE *out, const struct wave_capture *capture);
void waves_print_occupancy(FILE *out, const struct wave_capture *capture);
void waves_print_all_code(FILE *out, const struct wave_capture *capture, const struct wave_format *format);
void waves_print_all_waves(FILE *out, const struct wave_capture *capture, const struct wave_format *format);

/* One group's code, with its PC marked, or why there is none. */
void waves_print_code(FILE *out, const struct wave_group *group, const struct wave_format *format);
/* One wave, in two parts. */
void waves_print_wave_state(FILE *out, const struct wave_capture *capture, const struct wave_group *group,
			    const struct wave *wave);
void waves_print_wave_registers(FILE *out, const struct wave_capture *capture, const struct wave *wave,
				const struct wave_format *format);

/* On stderr. */
void waves_say_notes(const struct wave_capture *capture);
/* As a command does: the notes, and then text or JSON on stdout. */
void waves_show(const struct wave_capture *capture, const struct wave_format *format, bool json);
