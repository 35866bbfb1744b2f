/* What must hold for any Redis URL. It aborts if that does not, and returns 0, as libFuzzer wants.
 * urls.c and fuzz/run feed it. The first byte chooses the scheme, and the rest follow that. */
#ifndef TESTS_CLUSTER_TARGET_H
#define TESTS_CLUSTER_TARGET_H

#include <stddef.h>
#include <stdint.h>

int fuzz_redis_url(const uint8_t *bytes, size_t size);

/* The URL that spells out every part, which the caller frees. */
struct rondo__redis_url;
char *spell_url(const struct rondo__redis_url *parts);

#endif
