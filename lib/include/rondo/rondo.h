/* Rondo: thread pools, futures, virtual threads and a scheduler for low-latency Linux services.
 *
 * Unless its comment says otherwise, a call
 *  - returns 0 or a negative errno, and rondo_error() then says why in words;
 *  - may be made from any thread, tasks included, but not from a signal handler;
 *  - gives -ESHUTDOWN for a handle that this process inherited through fork();
 *  - copies the options and strings that it is given. */
#ifndef RONDO_RONDO_H
#define RONDO_RONDO_H

#include <rondo/alert.h>
#include <rondo/async.h>
#include <rondo/base.h>
#include <rondo/context.h>
#include <rondo/future.h>
#include <rondo/io.h>
#include <rondo/job.h>
#include <rondo/metrics.h>
#include <rondo/parallel.h>
#include <rondo/pool.h>
#include <rondo/retry.h>
#include <rondo/runtime.h>
#include <rondo/stats.h>
#include <rondo/task.h>
#include <rondo/timer.h>

#endif
