/* The ways to run tasks that are compared. */
#ifndef OVERLOAD_CONTENDER_H
#define OVERLOAD_CONTENDER_H

#include "overload/service.h"

#include <rondo/rondo.h>

struct contender;

struct gauges {
    int64_t depth;
    int64_t threads;
};

/* Each trial has a process to itself, so an executor keeps its state in static variables. */
struct executor {
    void (*open)(const struct contender *contender, struct service *service);
    bool (*submit)(struct request *request); /* false if it is refused */
    struct gauges (*read_gauges)(void);      /* from any thread */
    void (*close)(void);                     /* once every request has ended */
};

extern const struct executor pool_executor;
extern const struct executor thread_executor;

struct contender {
    const char *name;
    const char *about;
    const char *color;
    bool dashed;   /* its line lies on others, which must stay in view */
    bool featured; /* in the overview, which has room for only a few lines */
    const struct executor *executor;

    /* For pools */
    bool unbounded;
    bool expires;
    rondo_when_full when_full;
};

enum {
    CONTENDERS = 9
};

extern const struct contender contenders[CONTENDERS];

#endif
