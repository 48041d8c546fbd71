/* Reads a live card's wave slots through debugfs, where the driver serializes access to the index registers. GFXOFF is
 * disabled only while reading. One thread at a time. */
#pragma once
#include <errno.h>

#include "core/device/registers.h"
#include "decode/waves/capture.h"

/* Returned by wave_probe_open() for a sleeping card, which has no waves and is not woken. */
#define WAVES_ASLEEP (-EHOSTDOWN)

struct wave_probe {
	const struct gpu *gpu;
	struct registers *registers; /* May be borrowed, as for gpu_memory_new(). */
	struct wave_model model;
	struct wave_shape shape;
	int wave_fd, gpr_fd;
	bool by_ioctl; /* amdgpu_gprwave, which serves as both files. */
};

/* On failure there is nothing to close. Closing wakes a card that has gone to sleep, so do not keep an unused probe. */
int wave_probe_open(struct wave_probe *probe, const struct gpu *gpu, struct error *err);
void wave_probe_close(struct wave_probe *probe);

/* One read. Returns an enum slot_content, or a negative errno. */
int wave_probe_read(struct wave_probe *probe, struct wave_slot slot, struct wave *wave);
/* The first `count` scalar registers, or VGPRs of one lane. They are garbage unless the wave is halted. */
int wave_probe_read_scalars(struct wave_probe *probe, struct wave_slot slot, uint32_t *words, size_t count);
int wave_probe_read_lane(struct wave_probe *probe, struct wave_slot slot, unsigned lane, uint32_t *words, size_t count);
