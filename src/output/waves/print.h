/* A grouped capture as text, whole or in parts. Text from files is sanitised. */
#pragma once
#include <stdio.h>

#include "decode/waves/capture_json.h"

struct wave_format {
	unsigned regs; /* A set of enum register_group. */
	bool bits; /* The fields of each register. */
	bool whole_shaders; /* All the code that the capture has, not only the lines around a PC. */
	int width; /* In columns; 0 for the default. */
	bool summary; /* Only the summary, the shaders and the largest group's code. */
	bool each_wave; /* On a terminal too, where they are otherwise left out. */
};

/* All parts in turn. */
void waves_print(FILE *out, const struct wave_capture *capture, const struct wave_format *format);
/* The card, and a line for each group. */
void waves_print_summary(FILE *out, const struct wave_capture *capture);
/* Nothing if none is known. */
void waves_print_shaders(FILE *out, const struct wave_capture *capture, bool bits);
/* A table; nothing if there are none. */
void waves_print_queues(FILE *out, const struct user_queues *queues);
void waves_print_occupancy(FILE *out, const struct wave_capture *capture);

/* What started a shader, and its registers. */
void waves_print_launch(FILE *out, const struct asic *asic, const struct shader *shader, bool bits);
/* A line on where the group's PC is in its shader or function, if that is known. */
void waves_print_place(FILE *out, const struct wave_capture *capture, const struct wave_group *group);
/* `mark` goes before it. A `width` under 100, but not 0, leaves out the words. */
void waves_print_line(FILE *out, const struct code_line *line, const char *mark, int width);
/* One group's code, with its PC marked, or why there is none. */
void waves_print_code(FILE *out, const struct wave_group *group, const struct wave_format *format);
/* A line for each buffer or image that the wave waits for. */
void waves_print_descriptors(FILE *out, const char *lead, const struct wave_capture *capture,
			     const struct wave_group *group, const struct wave *wave);
/* One wave, in two parts. */
void waves_print_wave_state(FILE *out, const struct wave_capture *capture, const struct wave_group *group,
			    const struct wave *wave);
void waves_print_wave_registers(FILE *out, const struct wave_capture *capture, const struct wave *wave,
				const struct wave_format *format);

/* As a command does: the notes, and text or JSON. On a terminal the summary comes last. */
void waves_show(FILE *out, const struct wave_capture *capture, const struct wave_format *format, bool json);
