/* Counts the library's calls to the system, and makes them fail. The linker redirects them here,
 * in a suite that depends on `faults_dep`. Everything is put back when the test ends. */
#ifndef TESTS_SUPPORT_FAULTS_H
#define TESTS_SUPPORT_FAULTS_H

#include <stdbool.h>

enum call {
    /* What can run out. */
    ALLOCATION,
    THREAD_START,
    RING_SETUP,
    DESCRIPTOR, /* an eventfd, a timerfd or an epoll instance */
    EPOLL_WATCH,
    RING_MESSAGE,
    MAPPING,
    ADVICE,
    PROTECTION,

    /* These are only counted. */
    EVENTFD_WRITE,
    RING_WAIT,
    EPOLL_WAIT,
    MUTEX_LOCK, /* but for the keeper's, which looks for alerts beside any work */
    CALL_KINDS,
};

#define FOR_GOOD 1000000000

/* Lets `skipped` more calls through, and fails the next `count` with the errno `error`. */
void fail_calls(enum call call, int skipped, int count, int error);
void stop_failing(void);

/* For every N, runs the scenario with `count` calls failing from the Nth on. */
void fail_each(enum call call, int error, int count, void (*scenario)(void));

/* In such a scenario: whether a call worked. One that did not must pass on the system's error, with
 * an explanation. */
bool worked(int result);

/* Both only grow. */
int calls_made(enum call call);
int calls_failed(enum call call);

/* Stands in for a function that the linker redirects. */
#define WRAP(call, failure, type, name, parameters, arguments)                                     \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return must_fail(call) ? (failure) : __real_##name arguments;                              \
    }

bool must_fail(enum call call);

#endif
