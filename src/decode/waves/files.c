#include "decode/waves/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "decode/waves/capture_json.h"
#include "decode/waves/umr_text.h"

#define FILE_BYTES_MAX ((size_t)128 << 20)

int waves_read(const struct saved_file *input, struct wave_capture *out, struct error *err)
{
	const char *text = input->data;
	bool braced = text[strspn(text, " \t\r\n")] == '{';
	int ret;

	if (wave_capture_json_recognise(text) || (braced && !umr_text_recognise(text)))
		ret = wave_capture_from_json(text, input->size, out, err);
	else if (umr_text_recognise(text))
		ret = umr_text_read(text, input->chip, out, err);
	else if (!input->size)
		ret = error_set(err, -ENODATA, "is empty: save it again");
	else
		ret = error_set(err, -EBADMSG,
				"has no waves in it: it should be from `wavetop waves --save` or `umr --waves`");
	return ret ? error_set(err, ret, "%s %s", input->path, err->text) : 0;
}

int waves_load(const char *path, const struct asic_chip *chip, struct wave_capture *out, struct error *err)
{
	struct saved_file input = { .path = path, .chip = chip };
	char *text;
	int ret = file_read_text(strcmp(path, "-") ? path : "/dev/stdin", FILE_BYTES_MAX, &text, &input.size, err);

	if (ret)
		return ret;
	input.data = text;
	ret = waves_read(&input, out, err);
	free(text);
	return ret;
}

int waves_save(const char *path, bool replace, const struct wave_capture *capture, struct error *err)
{
	struct new_file file;
	int ret = file_create(&file, path, replace, err);

	if (ret)
		return ret;
	json_print(file.stream, wave_capture_to_json(capture, REGS_ALL));
	return file_commit(&file, err);
}
