/* Starting the library's threads. */
#ifndef RONDO_BASE_THREAD_H
#define RONDO_BASE_THREAD_H

#include <pthread.h>

/* Starts a thread with every asynchronous signal blocked. A `stack_size` of 0 is the process's. */
int rondo__thread_start(pthread_t *thread, size_t stack_size, void *(*body)(void *), void *arg);

/* Names this thread for top and perf, cutting the prefix to fit. A `number` of 0 is left out. */
void rondo__thread_name(const char *prefix, unsigned number);

#endif
