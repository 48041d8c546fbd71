/* A shader map within a capture or a profile. docs/shaders.md describes the keys. */
#pragma once
#include "decode/shaders/map.h"

/* Sets "shaders" and "symbols". */
void shader_map_to_json(struct json_object *document, const struct shader_map *map);
/* The keys of one item of "shaders". */
void shader_to_json(struct json_object *object, const struct shader_map *map, const struct shader *shader);
/* Sets "shader", "offset", "fit", "symbol" and "symbol_offset". */
void shader_place_to_json(struct json_object *object, struct shader_place place);

/* Returns how many items were damaged, and left out. A document may lack both keys. */
size_t shader_map_from_json(struct json_object *document, struct shader_map *map);
/* Three numbers, or null if all are unknown. */
struct json_object *extent_to_json(const int64_t extent[3]);
