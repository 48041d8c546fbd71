/* Linked with -Wl,--wrap=pthread_create, this adds the name of each test that starts a thread to a file. .ci/run picks
 * the tests for ThreadSanitizer from it. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	const char *path = getenv("WAVETOP_THREADED_TESTS"), *test = getenv("WAVETOP_TEST");

	if (path && test) {
		FILE *list = fopen(path, "ae");

		if (!list || fprintf(list, "%s\n", test) < 0 || fclose(list))
			abort();
	}
	return __real_pthread_create(thread, attributes, run, argument);
}
