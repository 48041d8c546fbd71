/* The unit test harness. Each test runs in a process of its own, from the project's root; a failed check ends it.
 * It brings the basic headers that nearly every test needs. */
#pragma once
#include <errno.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

struct test {
	const char *file, *name;
	void (*run)(void);
	struct test *next;
};

void test_register(struct test *test);
_Noreturn void test_fail(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* A path in a folder that is the test's own and is removed after it. Valid until the test ends. */
const char *test_path(const char *name);
/* Writes test_path(name), making folders on the way, and returns that path. */
const char *test_write(const char *name, const void *data, size_t size);
#define test_write_text(name, text) test_write(name, text, strlen(text))
/* The whole file with a NUL after it. Valid until the test ends. `size` may be NULL. */
const char *test_read(const char *path, size_t *size);

#define TEST(promise) \
	static void promise(void); \
	__attribute__((constructor)) static void register_##promise(void) \
	{ \
		static struct test test = { __FILE__, #promise, promise, NULL }; \
		test_register(&test); \
	} \
	static void promise(void)

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)

/* For the calls under test to fill. CHECK_OK() shows its text if the call does not return 0. */
static __attribute__((unused)) struct error err;
#define CHECK_OK(call) CHECK_THAT((call) == 0, "%s: %s", #call, err.text)

#define CHECK_INT(got, want) \
	do { \
		long long got_ = (long long)(got), want_ = (long long)(want); \
		CHECK_THAT(got_ == want_, "%s is %lld (%#llx), want %lld (%#llx)", #got, got_, got_, want_, want_); \
	} while (0)

#define CHECK_NEAR(got, want, tolerance) \
	do { \
		double got_ = (got), want_ = (want); \
		CHECK_THAT(fabs(got_ - want_) <= (tolerance), "%s is %.10g, want %.10g", #got, got_, want_); \
	} while (0)

#define CHECK_TEXT(got, want) \
	do { \
		const char *got_ = (got), *want_ = (want); \
		CHECK_THAT(got_ && !strcmp(got_, want_), "%s is \"%s\", want \"%s\"", #got, got_ ?: "(null)", want_); \
	} while (0)

#define CHECK_CONTAINS(got, part) \
	do { \
		const char *got_ = (got), *part_ = (part); \
		CHECK_THAT(got_ != NULL && strstr(got_, part_), "%s lacks \"%s\":\n%s", #got, part_, \
			   got_ ?: "(null)"); \
	} while (0)
