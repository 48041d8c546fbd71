/* Attributes a profile's instructions to shaders. */
#pragma once
#include "decode/profile/profile.h"
#include "decode/shaders/code_object.h"

/* Code that no packet named is given a shader by its symbol, or else by where its program seems to begin and end. Then
 * ranks the profile. `sources` has one for each space; `objects` may be NULL. */
void profile_attribute(struct profile *profile, const struct code_source *sources, const struct code_objects *objects);
