/* The arithmetic of a rondo_retry. */
#ifndef RONDO_BASE_RETRY_H
#define RONDO_BASE_RETRY_H

#include <rondo/retry.h>

/* Refuses a bad policy, and fills in the defaults, as plain numbers. */
int rondo__retry_init(rondo_retry *policy, const rondo_retry *given);

/* Whether attempt number `attempt`, from 1, is to be followed by another. It may call user code. */
bool rondo__retry_wanted(const rondo_retry *policy, int attempt, int code, void *arg);

/* The wait after that attempt. */
int64_t rondo__retry_delay(const rondo_retry *policy, int attempt, uint64_t *random);

#endif
