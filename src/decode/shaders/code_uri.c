#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "decode/shaders/code_object.h"

/* A C literal, so 010 is octal. Returns what follows it, or NULL. */
static const char *take_number(const char *text, int base, uint64_t *value)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, base);
	return errno || *value > INT64_MAX ? NULL : end;
}

/* `text` is empty, or starts with the '#' or '?' before the range. */
static bool parse_range(const char *text, struct code_uri *uri)
{
	while (text && *text) {
		const char *offset = text_after(text + 1, "offset="), *size = text_after(text + 1, "size=");

		text = take_number(offset ?: size, 0, offset ? &uri->offset : &uri->size);
		if (text && ((*text && *text != '&') || (size && !uri->size)))
			return false;
	}
	return text != NULL;
}

static bool decode_path(const char *text, size_t length, char path[CODE_URI_PATH_MAX])
{
	size_t used = 0;

	for (size_t i = 0; i < length; i++) {
		char c = text[i];

		if (c == '%' && i + 2 < length && isxdigit((unsigned char)text[i + 1]) &&
		    isxdigit((unsigned char)text[i + 2])) {
			c = (char)strtoul((char[]){ text[i + 1], text[i + 2], '\0' }, NULL, 16);
			i += 2;
		}
		if (!c || used + 1 == CODE_URI_PATH_MAX)
			return false;
		path[used++] = c;
	}
	path[used] = '\0';
	return used > 0;
}

int code_uri_parse(const char *text, struct code_uri *uri, struct error *err)
{
	const char *file = text_after(text, "file://"), *memory = text_after(text, "memory://");
	uint64_t pid = 0;

	*uri = (struct code_uri){ .pid = 0 };
	if (memory) {
		const char *range = take_number(memory, 10, &pid);

		if (!range || !pid || pid > INT_MAX || (*range != '#' && *range != '?') || !parse_range(range, uri) ||
		    !uri->offset || !uri->size)
			return error_set(err, -EINVAL, "give memory://PID#offset=ADDRESS&size=BYTES, in quotes");
		uri->pid = (int)pid;
	} else if (file) {
		size_t length = strcspn(file, "#?");

		if (!decode_path(file, length, uri->path) || !parse_range(file + length, uri))
			return error_set(err, -EINVAL, "give file:///PATH or file:///PATH#offset=N&size=N, in quotes");
	} else if (*text && strlen(text) < CODE_URI_PATH_MAX) {
		text_copy(uri->path, sizeof(uri->path), text);
	} else {
		return error_set(err, -EINVAL, "give a path, or a file:// or memory:// URI");
	}
	if (uri->size > CODE_OBJECT_BYTES_MAX)
		return error_set(err, -EFBIG, "give a size of at most 1 GiB");
	return 0;
}
