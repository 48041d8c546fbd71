/* Tables that describe themselves: gpu_metrics 1.9 and xcp_metrics 1.1 (DECLARE_SMU_METRICS_CLASS in smu_cmn.h).
 * After the header comes a 32-bit count. Then each field is a 64-bit tag and its values, with no padding. */
#pragma once
#include "decode/sensors/layouts.h"

/* layout_next_field() for such a table. */
bool tagged_next_field(const void *blob, size_t size, struct layout_cursor *cursor);
/* Whether it has the fields of board/gpuboard_temp or baseboard_temp, whose header is that of xcp_metrics. */
bool tagged_is_of_board(const void *blob, size_t size);
