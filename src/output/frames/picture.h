/* The charts of `correlate --html`: frames over the GPU's timeline. */
#pragma once
#include <stdio.h>

#include "log/frames/frames.h"

struct picture;

/* `log` must outlive the picture. */
struct picture *picture_new(const struct row_source *log);
void picture_free(struct picture *picture);
void picture_add_row(struct picture *picture, const struct row *row);
/* Into a page that has begun. */
void picture_draw(FILE *page, const struct picture *picture, const struct frames *frames);
