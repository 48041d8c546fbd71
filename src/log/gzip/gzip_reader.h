/* The bytes of a regular file, unpacked if it is gzip. Unlike gzread(), it gives all that comes before any damage, and
 * takes a file that is still being written, or that a power cut left with zeros at its end. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <zlib.h>

#define GZIP_TRAILER_BYTES 8

struct gzip_reader {
	int fd; /* Borrowed. */
	bool packed, in_member, ended;
	bool cut_short; /* The data stopped before its end, in a file that is not growing. */
	off_t at, limit, first_size; /* In the file. */
	int64_t unpacked; /* How much it has given. */
	z_stream stream;
	unsigned char input[16 << 10];
};

bool gzip_begins_at(int fd, off_t offset);

/* Reads from `start`, which is 0 or the start of a member. Free it with gzip_reader_free(). */
struct gzip_reader *gzip_reader_new(int fd, off_t start);
void gzip_reader_free(struct gzip_reader *reader);
/* Each returns how much it read, or a negative errno: -EBADMSG for damage. gzip_reader_read() fills `out` unless the
 * data ends or is damaged. gzip_reader_step() stops after each block of compressed data, so 0 is the end only if
 * `ended` is set. */
ssize_t gzip_reader_read(struct gzip_reader *reader, char *out, size_t size);
ssize_t gzip_reader_step(struct gzip_reader *reader, char *out, size_t size);
/* To an offset in the unpacked data. Going back unpacks it again. Returns 0 or a negative errno. */
int gzip_reader_seek(struct gzip_reader *reader, int64_t offset);
/* The offset in the file of the first byte that is not unpacked yet. */
off_t gzip_reader_tell(const struct gzip_reader *reader);
