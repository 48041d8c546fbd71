#include "log/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/charset.h"
#include "base/memory.h"
#include "base/overwrite.h"
#include "log/gzip/gzip_reader.h"
#include "log/read/reader.h"

#define CHUNK (1 << 16)
#define UTF8_BOM "\xef\xbb\xbf"

static int cannot(const struct input *input, const char *action, struct error *err)
{
	int cause = errno > 0 ? errno : EIO;

	return error_set(err, -cause, "%s: cannot %s: %s%s", input->path, action, strerror(cause),
			 cause == ENOENT || cause == EACCES ? ": check the path and its permissions" : "");
}

static int copy_pipe(struct input *input, int fd, struct error *err)
{
	char chunk[CHUNK];
	ssize_t got;

	if (!(input->copy = tmpfile()))
		return cannot(input, "make a temporary copy", err);
	while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		if (fwrite(chunk, (size_t)got, 1, input->copy) != 1)
			break;
	if (got < 0)
		return cannot(input, "read", err);
	return got || fflush(input->copy) ? cannot(input, "make a temporary copy", err) : 0;
}

static int open_descriptor(struct input *input, struct error *err)
{
	if (!input->copy) {
		if (overwrite_check_input(input->path, err))
			return -EEXIST;

		bool is_stdin = !strcmp(input->path, "-");
		int fd = is_stdin ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
		struct stat info = { 0 };

		if (fd < 0)
			return cannot(input, "read", err);
		if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && !is_stdin)
			return fd;

		int ret = S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)
				  ? error_set(err, -EBADMSG, "%s: this is a device, not a log", input->path)
				  : copy_pipe(input, fd, err);

		close(fd);
		if (ret)
			return ret;
	}

	int fd = fcntl(fileno(input->copy), F_DUPFD_CLOEXEC, 0);

	return fd < 0 ? cannot(input, "read", err) : fd;
}

/* Moves what is unread to the front, and reads more after it. */
static int fill(struct input *input, struct error *err)
{
	input->buffer_offset += (int64_t)input->at;
	input->end -= input->at;
	memmove(input->buffer, input->buffer + input->at, input->end);
	input->at = 0;

	ssize_t got = gzip_reader_read(input->file, input->buffer + input->end, CHUNK);

	if (got < 0 && got != -EBADMSG)
		return cannot(input, "read", err);
	if (got < 0)
		return error_set(err, -EBADMSG,
				 "%s: the gzip data is damaged after line %" PRId64
				 ": `zcat` may save the rows before that",
				 input->path, input->line);
	input->cut_short |= input->file->cut_short;
	input->at_end = got == 0;
	input->end += (size_t)got;
	input->buffer[input->end] = '\0';
	return 0;
}

static int open_file(struct input *input, struct error *err)
{
	int fd = open_descriptor(input, err);

	if (fd < 0)
		return fd;
	input->file = gzip_reader_new(fd, 0);
	input->buffer = memory_resize(NULL, LOG_LINE_MAX + CHUNK + 1, 1);
	input->at = input->end = 0;
	input->buffer_offset = 0;
	return fill(input, err);
}

static int reopen_as_utf8(struct input *input, struct charset *charset, struct error *err)
{
	FILE *copy = tmpfile();
	int ret = 0;

	while (copy && !ret && !input->at_end) {
		charset_convert(charset, input->buffer, input->end, copy);
		input->at = input->end;
		ret = fill(input, err);
	}
	if (!ret && (!copy || fflush(copy) || ferror(copy)))
		ret = cannot(input, "make a temporary copy", err);
	charset_free(charset);
	input_clear(input);
	input->copy = copy;
	return ret ? ret : open_file(input, err);
}

static int open_text(struct input *input, struct error *err)
{
	int ret = open_file(input, err);

	if (ret || input->newline)
		return ret;

	struct charset *wide = charset_new_wide(input->buffer, input->end);

	if (wide && (ret = reopen_as_utf8(input, wide, err)))
		return ret;

	bool only_returns =
		input->buffer && memchr(input->buffer, '\r', input->end) && !memchr(input->buffer, '\n', input->end);

	input->newline = only_returns ? '\r' : '\n';
	return 0;
}

int input_seek(struct input *input, struct input_place place, struct error *err)
{
	int ret = input->file ? 0 : open_text(input, err);

	if (ret)
		return ret;
	input->line = place.line;
	input->after_nuls = false;
	/* Callers may have modified returned lines, so only unread bytes can be reused. */
	if (place.offset == input_tell(input).offset)
		return 0;
	if ((ret = gzip_reader_seek(input->file, place.offset)))
		return error_set(err, ret, "%s: cannot seek: %s", input->path, strerror(-ret));
	input->buffer_offset = place.offset;
	input->at = input->end = 0;
	return fill(input, err);
}

struct input_place input_tell(const struct input *input)
{
	return (struct input_place){ input->buffer_offset + (int64_t)input->at, input->line };
}

/* After a power cut a file can have zeros where its last blocks should be. All but the last are dropped here. */
static int skip_nuls(struct input *input, struct error *err)
{
	for (;;) {
		while (input->at + 1 < input->end && !input->buffer[input->at] && !input->buffer[input->at + 1])
			input->at++;
		if (input->at + 1 < input->end || input->at_end)
			return 0;

		int ret = fill(input, err);

		if (ret)
			return ret;
	}
}

int input_line(struct input *input, struct line *line, struct error *err)
{
	char *start, *stop;
	int ret = 0;

	for (;;) {
		if (!input->buffer[input->at] && (ret = skip_nuls(input, err)))
			return ret;
		start = input->buffer + input->at;
		stop = strchrnul(start, input->newline);
		if (stop - start > LOG_LINE_MAX)
			return error_set(err, -EBADMSG,
					 "%s: line %" PRId64
					 " is longer than the limit of 1 MiB: is it the right file?",
					 input->path, input->line + 1);
		if (stop < input->buffer + input->end || input->at_end)
			break;
		if ((ret = fill(input, err)))
			return ret;
	}
	if (input->at == input->end)
		return 0;

	bool is_last = stop == input->buffer + input->end;

	line->ending = is_last ? ENDS_WITH_FILE : *stop ? ENDS_WITH_NEWLINE : ENDS_WITH_NULS;
	input->at = (size_t)(stop - input->buffer) + !is_last;
	/* Zeros do not end a line in an editor's count. */
	input->line += !input->after_nuls;
	input->after_nuls = line->ending == ENDS_WITH_NULS;
	while (stop > start && (stop[-1] == '\r' || stop[-1] == '\x1a'))
		stop--;
	*stop = '\0';
	if (*start == UTF8_BOM[0] && !strncmp(start, UTF8_BOM, strlen(UTF8_BOM)))
		start += strlen(UTF8_BOM);
	line->text = start;
	line->length = (size_t)(stop - start);
	return 1;
}

void input_suspend(struct input *input)
{
	if (input->file)
		close(input->file->fd);
	gzip_reader_free(input->file);
	free(input->buffer);
	input->file = NULL;
	input->buffer = NULL;
}

void input_clear(struct input *input)
{
	input_suspend(input);
	if (input->copy)
		fclose(input->copy);
	input->copy = NULL;
}
