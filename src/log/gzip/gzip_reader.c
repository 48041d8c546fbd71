#include "log/gzip/gzip_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
/* More than a whole member can end in. */
#define STRAY_ZEROS_MIN 16

bool gzip_begins_at(int fd, off_t offset)
{
	unsigned char magic[2];

	return pread(fd, magic, sizeof(magic), offset) == sizeof(magic) && magic[0] == 0x1f && magic[1] == 0x8b;
}

static off_t size_of(int fd)
{
	struct stat info;

	return fstat(fd, &info) ? 0 : info.st_size;
}

/* Zeros are valid codes too, and would unpack to rows that were never written. */
static off_t find_limit(struct gzip_reader *reader)
{
	off_t end = reader->first_size;

	for (ssize_t kept = 0; end > 0 && !kept;) {
		off_t start = MAX(end - (off_t)sizeof(reader->input), 0);

		if ((kept = pread(reader->fd, reader->input, (size_t)(end - start), start)) < 0)
			return INT64_MAX;
		while (kept && !reader->input[kept - 1])
			kept--;
		end = start + kept;
	}
	return reader->first_size - end < STRAY_ZEROS_MIN ? INT64_MAX : end;
}

struct gzip_reader *gzip_reader_new(int fd, off_t start)
{
	struct gzip_reader *reader = memory_new(1, sizeof(*reader));

	reader->fd = fd;
	reader->at = start;
	reader->first_size = size_of(fd);
	reader->packed = gzip_begins_at(fd, start);
	reader->limit = reader->packed ? find_limit(reader) : INT64_MAX;
	if (reader->packed && inflateInit2(&reader->stream, GZIP_WINDOW_BITS) != Z_OK)
		abort();
	return reader;
}

void gzip_reader_free(struct gzip_reader *reader)
{
	if (reader && reader->packed)
		inflateEnd(&reader->stream);
	free(reader);
}

off_t gzip_reader_tell(const struct gzip_reader *reader)
{
	return reader->at - reader->stream.avail_in;
}

static ssize_t read_file(struct gzip_reader *reader, void *out, size_t size)
{
	ssize_t got = pread(reader->fd, out, (size_t)MIN((off_t)size, reader->limit - reader->at), reader->at);

	if (got < 0)
		return -errno;
	reader->at += got;
	reader->ended = got == 0;
	return got;
}

/* The writer overwrites the trailer with each row, so what was read of it may not fit what follows. */
static bool is_growing(const struct gzip_reader *reader)
{
	return size_of(reader->fd) != reader->first_size;
}

static ssize_t stop(struct gzip_reader *reader, bool early)
{
	reader->ended = true;
	reader->cut_short = early && !is_growing(reader);
	return 0;
}

static ssize_t unpack(struct gzip_reader *reader, char *out, size_t size)
{
	z_stream *stream = &reader->stream;

	if (!reader->in_member) {
		if (!gzip_begins_at(reader->fd, gzip_reader_tell(reader)))
			return stop(reader, gzip_reader_tell(reader) < MIN(reader->first_size, reader->limit));
		inflateReset(stream);
		reader->in_member = true;
	}
	stream->next_out = (unsigned char *)out;
	stream->avail_out = (unsigned)size;

	int status = inflate(stream, Z_BLOCK);
	ssize_t got = (ssize_t)(size - stream->avail_out);

	reader->in_member = status != Z_STREAM_END;
	/* After damage, zlib fails again at the next call. */
	if (got || status == Z_OK || status == Z_STREAM_END)
		return got;
	if (status != Z_BUF_ERROR)
		return gzip_reader_tell(reader) + 2L * GZIP_TRAILER_BYTES > reader->first_size && is_growing(reader)
			       ? stop(reader, false)
			       : -EBADMSG;
	if (stream->avail_in)
		return 0;
	if ((got = read_file(reader, reader->input, sizeof(reader->input))) <= 0)
		return got ?: stop(reader, true);
	stream->next_in = reader->input;
	stream->avail_in = (unsigned)got;
	return 0;
}

ssize_t gzip_reader_step(struct gzip_reader *reader, char *out, size_t size)
{
	ssize_t got = reader->packed ? unpack(reader, out, size) : read_file(reader, out, size);

	reader->unpacked += MAX(got, 0);
	return got;
}

ssize_t gzip_reader_read(struct gzip_reader *reader, char *out, size_t size)
{
	size_t done = 0;

	while (done < size && !reader->ended) {
		ssize_t got = gzip_reader_step(reader, out + done, size - done);

		if (got < 0)
			return done ? (ssize_t)done : got;
		done += (size_t)got;
	}
	return (ssize_t)done;
}

int gzip_reader_seek(struct gzip_reader *reader, int64_t offset)
{
	char skipped[64 << 10];
	ssize_t got = 1;

	if (!reader->packed || offset < reader->unpacked) {
		reader->at = reader->unpacked = reader->packed ? 0 : offset;
		reader->stream.avail_in = 0;
		reader->in_member = reader->ended = reader->cut_short = false;
	}
	while (got > 0 && reader->unpacked < offset)
		got = gzip_reader_read(reader, skipped,
				       (size_t)MIN(offset - reader->unpacked, (int64_t)sizeof(skipped)));
	return (int)MIN(got, 0);
}
