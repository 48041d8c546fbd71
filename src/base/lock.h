/* SCOPED_LOCK(&mutex) holds it until the end of the enclosing block. */
#pragma once
#include <pthread.h>

static inline void scoped_unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

#define SCOPED_LOCK(mutex) \
	__attribute__((cleanup(scoped_unlock), unused)) pthread_mutex_t *locked_ = (pthread_mutex_lock(mutex), mutex)
