/* Adds to a gzip file so that it is whole after every write: each ends with a trailer, which the next overwrites. So
 * other programs open it even after kill -9. The fd must not have O_APPEND. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A write makes the file longer by at most its text, a thousandth of that, and this. */
#define GZIP_OVERHEAD_BYTES 64

struct gzip_writer;

struct gzip_writer *gzip_writer_new(void);
void gzip_writer_free(struct gzip_writer *writer);
/* The next write begins a member. Call it if the file is another, or has changed. */
void gzip_writer_restart(struct gzip_writer *writer);
/* Writes all of the text, or leaves the file as it was and returns a negative errno. Keeps *file_size current. */
int gzip_writer_write(struct gzip_writer *writer, int fd, off_t *file_size, const char *text, size_t size);

/* Makes the file whole and ends it with a newline, keeping every whole line. Returns how many bytes of a torn line were
 * cut off, or a negative errno: -EBADMSG, with the file untouched, if the damage is more than a crash can do. */
int64_t gzip_repair(int fd);
