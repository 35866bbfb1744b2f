/* A context of three keys, such as a service gives to the work of one request. */
#ifndef BENCH_REQUEST_CONTEXT_H
#define BENCH_REQUEST_CONTEXT_H

#include "common/must_rondo.h"

#define TRACE_KEY "trace_id"
#define FIRST_TRACE_ID "5f0c81d7e2a94b36c7d1098e4a6b23f5"

static inline void set_request_context(void)
{
    must_rondo(rondo_context_set(TRACE_KEY, FIRST_TRACE_ID));
    must_rondo(rondo_context_set("user", "customer-20417"));
    must_rondo(rondo_context_set("route", "/orders/checkout"));
}

#endif
