/* USDT probes for perf and bpftrace; docs/perf.md lists them. Until one is attached, each is a
 * single no-op instruction. */
#ifndef RONDO_BASE_PROBES_H
#define RONDO_BASE_PROBES_H

#ifdef RONDO__HAS_PROBES
#include <sys/sdt.h>
#define RONDO__PROBE(name, a, b, c)                                                                \
    DTRACE_PROBE3(rondo, name, (uintptr_t)(a), (uintptr_t)(b), (intptr_t)(c))
#else
#define RONDO__PROBE(name, a, b, c) ((void)0)
#endif

#endif
