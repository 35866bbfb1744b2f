/* must() for Rondo's calls, which say in words why they failed. */
#ifndef BENCH_MUST_RONDO_H
#define BENCH_MUST_RONDO_H

#include <rondo/rondo.h>

#include <err.h>
#include <stdlib.h>

static inline void must_rondo(int code)
{
    if (code < 0)
        errx(EXIT_FAILURE, "%s", rondo_error());
}

#endif
