/* Errors as data. A message names the object, the cause and the cure; only the command layer prints it. */
#pragma once
#include <errno.h>
#include <stdbool.h>

struct error {
	int code; /* A negative errno. */
	bool usage; /* The command line was wrong, not the machine or a file. */
	char text[1024];
};

/* Fills `err`, which may be NULL. The arguments may point into err->text, to add context to a message. */
void error_format(struct error *err, int code, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* A message without its leading "OBJECT: ", for when the object is shown beside it. */
const char *error_without_object(const char *text, const char *object);

/* error_format() that yields `code`. A macro, so that static analysis sees the failure. */
#define error_set(err, code, ...) \
	({ \
		int error_code_ = (code); \
		error_format(err, error_code_, __VA_ARGS__); \
		error_code_; \
	})

/* error_set() for a wrong command line. `err` must not be NULL. */
#define error_usage(err, ...) (error_format(err, -EINVAL, __VA_ARGS__), (err)->usage = true, -EINVAL)
