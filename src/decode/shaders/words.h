/* The phrases about shaders that the text and the screens share. Each returns `out`. */
#pragma once
#include "decode/shaders/map.h"

#define SHADER_PHRASE_MAX (SYMBOL_NAME_MAX + 256)

/* "compute shader saxpy at 8@0x7f3a40231100, 176 bytes" */
char *shader_words_title(char out[SHADER_PHRASE_MAX], const struct shader_map *map, const struct shader *shader);
/* "DRAW_INDEX_AUTO at 3@0x800100002130, in the running job 1234 of gfx_0.0.0"; empty if there is no packet. */
char *shader_words_launch(char out[SHADER_PHRASE_MAX], const struct shader *shader);
/* "3 vertices, 1 instance", "grid 4096 x 1 x 1 in work-groups of 256 x 1 x 1"; empty if unknown. */
char *shader_words_extent(char out[SHADER_PHRASE_MAX], const struct launch *launch);
/* "saxpy+0x1c", "pixel shader 0x800100104100+0x1c"; empty if nothing is known of the place. */
char *shader_words_place(char out[SHADER_PHRASE_MAX], struct shader_place place);
