/* RFC 1952 has the format of a member, and RFC 1951 that of its blocks. */
#include "log/gzip/gzip_writer.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "log/gzip/gzip_reader.h"

/* Of text. Repair unpacks only the last member, however long the log is. */
#define MEMBER_BYTES (4 << 20)
/* Of text that repair writes again, and of a file's end that it may cut off. */
#define TORN_BYTES_MAX (512 << 10)
#define MEMORY_LEVEL 8
/* In z_stream.data_type: at the end of a block that is not the last, with no bits left over. */
#define AT_BYTE_BETWEEN_BLOCKS 128

static const unsigned char member_header[] = { 0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 };

/* An empty last block, and the trailer. */
struct __attribute__((packed)) ending {
	uint8_t block[2];
	uint32_t crc, length;
};

struct gzip_writer {
	z_stream stream;
	uint32_t crc, length; /* Of the text in the last member. A length of 0 means that the next write begins one. */
};

static struct ending ending_of(uint32_t crc, uint32_t length)
{
	return (struct ending){ { 3, 0 }, htole32(crc), htole32(length) };
}

struct gzip_writer *gzip_writer_new(void)
{
	struct gzip_writer *writer = memory_new(1, sizeof(*writer));

	if (deflateInit2(&writer->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		abort();
	return writer;
}

void gzip_writer_free(struct gzip_writer *writer)
{
	if (writer)
		deflateEnd(&writer->stream);
	free(writer);
}

void gzip_writer_restart(struct gzip_writer *writer)
{
	if (!writer)
		return;
	deflateReset(&writer->stream);
	writer->crc = writer->length = 0;
}

static int write_at(int fd, const void *data, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			TEMP_FAILURE_RETRY(pwrite(fd, (const char *)data + done, size - done, offset + (off_t)done));

		if (put <= 0)
			return put ? -errno : -ENOSPC;
		done += (size_t)put;
	}
	return 0;
}

/* Returns the bytes to put in place of the last ending, with a new one. Free them. */
static unsigned char *pack(struct gzip_writer *writer, const char *text, size_t size, size_t *packed_size)
{
	z_stream *stream = &writer->stream;
	size_t room = deflateBound(stream, size) + GZIP_OVERHEAD_BYTES;
	unsigned char *packed = memory_resize(NULL, sizeof(member_header) + room + sizeof(struct ending), 1);

	stream->next_in = (unsigned char *)text;
	stream->avail_in = (unsigned)size;
	stream->next_out = writer->length ? packed : mempcpy(packed, member_header, sizeof(member_header));
	stream->avail_out = (unsigned)room;
	deflate(stream, Z_SYNC_FLUSH);
	writer->crc = (uint32_t)crc32_z(writer->crc, (const unsigned char *)text, size);
	writer->length += (uint32_t)size;

	struct ending ending = ending_of(writer->crc, writer->length);

	memcpy(stream->next_out, &ending, sizeof(ending));
	*packed_size = (size_t)(stream->next_out - packed) + sizeof(ending);
	return packed;
}

int gzip_writer_write(struct gzip_writer *writer, int fd, off_t *file_size, const char *text, size_t size)
{
	struct ending old = ending_of(writer->crc, writer->length);
	size_t overwritten = writer->length ? sizeof(old) : 0, packed_size;
	off_t offset = *file_size - (off_t)overwritten;
	unsigned char *packed = pack(writer, text, size, &packed_size);
	int ret = write_at(fd, packed, packed_size, offset);

	free(packed);
	if (ret == 0)
		*file_size = offset + (off_t)packed_size;
	/* If even this fails, the next member must not follow a broken one: the owner sees a wrong size, and repairs.
	 */
	else if (ftruncate(fd, *file_size) || write_at(fd, &old, overwritten, offset))
		*file_size = -1;
	if (ret || writer->length >= MEMBER_BYTES)
		gzip_writer_restart(writer);
	return ret;
}

/* 0 if there is none near the end, as in a file from gzip itself. */
static off_t find_last_member(int fd, off_t size)
{
	off_t start = MAX(size - 2L * MEMBER_BYTES, 0), last = 0;
	char *tail = memory_resize(NULL, (size_t)(size - start) + 1, 1);
	char *end = tail + MAX(pread(fd, tail, (size_t)(size - start), start), 0);

	for (char *at = tail; (at = memmem(at, (size_t)(end - at), member_header, sizeof(member_header))); at++)
		last = start + (at - tail);
	free(tail);
	return last;
}

/* The last place where the file can be cut and ended, and the text after it. */
struct cut {
	off_t offset;
	bool in_member, ends_line;
	struct ending ending;
	char *text;
	size_t size; /* Past TORN_BYTES_MAX, the text is not kept. */
};

static int find_cut(struct gzip_reader *reader, struct cut *cut)
{
	const z_stream *stream = &reader->stream;
	bool ends_line = true;

	while (!reader->ended) {
		char *out = cut->text + MIN(cut->size, TORN_BYTES_MAX);
		ssize_t got = gzip_reader_step(reader, out, TORN_BYTES_MAX);

		if (got < 0)
			return (int)got;
		cut->size += (size_t)got;
		ends_line = got ? out[got - 1] == '\n' : ends_line;
		if (!reader->in_member ||
		    (stream->data_type == AT_BYTE_BETWEEN_BLOCKS && ends_line && stream->total_out))
			*cut = (struct cut){ gzip_reader_tell(reader),
					     reader->in_member,
					     ends_line,
					     ending_of((uint32_t)stream->adler, (uint32_t)stream->total_out),
					     cut->text,
					     0 };
	}
	return cut->size > TORN_BYTES_MAX || MIN(reader->first_size, reader->limit) - cut->offset > TORN_BYTES_MAX
		       ? -EBADMSG
		       : 0;
}

static int add_member(int fd, const char *text, size_t size)
{
	struct gzip_writer *writer = gzip_writer_new();
	int ret = size ? gzip_writer_write(writer, fd, &(off_t){ lseek(fd, 0, SEEK_END) }, text, size) : 0;

	gzip_writer_free(writer);
	return ret;
}

static int64_t apply_cut(int fd, const struct cut *cut)
{
	const char *newline = memrchr(cut->text, '\n', cut->size);
	size_t whole = newline ? (size_t)(newline - cut->text) + 1 : 0,
	       ending = cut->in_member ? sizeof(cut->ending) : 0;
	int ret = ftruncate(fd, cut->offset) ? -errno : write_at(fd, &cut->ending, ending, cut->offset);

	/* A torn line inside a whole member stays, and readers skip it. */
	if (!ret && !cut->ends_line && !whole)
		ret = add_member(fd, "\n", 1);
	return (ret ?: add_member(fd, cut->text, whole)) ?: (int64_t)(cut->size - whole);
}

int64_t gzip_repair(int fd)
{
	off_t start = find_last_member(fd, lseek(fd, 0, SEEK_END));
	struct gzip_reader *reader = gzip_reader_new(fd, start);
	struct cut cut = { .offset = start, .ends_line = true, .text = memory_resize(NULL, 2, TORN_BYTES_MAX) };
	int64_t ret = reader->packed ? find_cut(reader, &cut) : -EBADMSG;

	if (ret == 0)
		ret = apply_cut(fd, &cut);
	free(cut.text);
	gzip_reader_free(reader);
	return ret;
}
