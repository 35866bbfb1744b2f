/* What the pools of one runtime share. */
#ifndef RONDO_POOL_HOST_H
#define RONDO_POOL_HOST_H

#include "base/keeper.h"
#include "base/log.h"
#include "context/context.h"
#include "reactor/reactor.h"

struct rondo__host {
    struct rondo__log log;
    struct rondo__backend backend;
    struct rondo__keeper keeper;
    struct rondo__decorator decorator;
    rondo_task_handler on_error;

    /* For those who have only a pool. The pools never use them. */
    struct rondo__timers *timers;
    struct rondo__futures *futures;
};

#endif
