#include "core/waves/scan.h"

#include <string.h>

#include "base/text.h"

#define FAILURES_IN_A_ROW_MAX 64

int wave_capture_begin(struct wave_capture *capture, const struct gpu *gpu, struct error *err)
{
	struct timebase *time = gpu->host->time;

	*capture = (struct wave_capture){ .simulated = gpu->host->simulated };
	text_copy(capture->gpu, sizeof(capture->gpu), gpu->id);
	text_copy(capture->name, sizeof(capture->name), gpu->name);
	number_format_time(capture->time, time->now(time, CLOCK_REALTIME));
	return wave_model_init(&capture->model, gpu->asic.chip, err);
}

static uint8_t take_digit(size_t *number, size_t base)
{
	size_t digit = *number % base;

	*number /= base;
	return (uint8_t)digit;
}

struct wave_slot wave_slot_at(const struct wave_probe *probe, size_t index)
{
	struct wave_slot slot;

	slot.wave = take_digit(&index, probe->model.layout->slots_per_simd);
	slot.simd = take_digit(&index, SIMDS_PER_UNIT);
	slot.unit = take_digit(&index, probe->shape.units);
	slot.sh = take_digit(&index, probe->shape.arrays);
	slot.se = take_digit(&index, probe->shape.engines);
	slot.xcc = (uint8_t)index;
	return slot;
}

bool wave_scan_step(struct wave_scan *scan, struct wave_probe *probe, struct wave_capture *capture)
{
	struct wave wave;

	if (scan->done == wave_shape_slots(&probe->shape, &probe->model) ||
	    scan->failed_in_a_row == FAILURES_IN_A_ROW_MAX)
		return false;

	int content = wave_probe_read(probe, wave_slot_at(probe, scan->done++), &wave);

	scan->failed += content < 0;
	scan->failed_in_a_row = content < 0 ? scan->failed_in_a_row + 1 : 0;
	scan->all_ones += content == SLOT_ALL_ONES;
	scan->foreign += content == SLOT_FOREIGN;
	if (content < 0 && !scan->error)
		scan->error = content;
	if (content == SLOT_WAVE)
		wave_capture_add(capture, &wave);
	return true;
}

int wave_scan_end(const struct wave_scan *scan, const struct wave_probe *probe, struct wave_capture *capture,
		  struct error *err)
{
	size_t slots = wave_shape_slots(&probe->shape, &probe->model);
	size_t lost = scan->failed + scan->all_ones + scan->foreign + slots - scan->done;
	char why[128] = "the scan was interrupted";

	capture->shape = probe->shape;
	capture->unread_slots = lost;
	if (scan->all_ones)
		text_copy(why, sizeof(why),
			  "they read all ones, as when the GPU is powered off, being reset or gone: see `dmesg`");
	else if (scan->foreign)
		text_copy(why, sizeof(why), "the driver's reply has an unknown layout: try a newer wavetop");
	else if (scan->failed)
		text_format(why, sizeof(why), "%s: see `dmesg`", strerror(-scan->error));
	if (lost == slots)
		return error_set(err, scan->error ?: -EIO, "%s: cannot read the wave slots: %s", probe->gpu->id, why);
	if (lost)
		wave_capture_note(capture, "%zu of %zu slots could not be read, so waves may be missing: %s", lost,
				  slots, why);
	return 0;
}
