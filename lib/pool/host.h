/* What the pools of one runtime share. */
#ifndef RONDO_POOL_HOST_H
#define RONDO_POOL_HOST_H

#include "base/keeper.h"
#include "base/log.h"
#include "reactor/reactor.h"

struct rondo__host {
    struct rondo__log log;
    struct rondo__backend backend;
    struct rondo__keeper keeper;
    struct rondo__timers *timers; /* for those who have only a pool; the pools never use it */
    rondo_task_handler on_error;
    void *user;
};

#endif
