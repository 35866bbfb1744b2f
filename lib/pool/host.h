/* What the pools of one runtime share. */
#ifndef RONDO_POOL_HOST_H
#define RONDO_POOL_HOST_H

#include "base/fork.h"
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
    rondo_alert_fn on_alert;
    unsigned generation;
    _Atomic(rondo_pool *) pools; /* in order of creation; only ever added to */
    _Atomic(struct rondo__errand *)
        dozing; /* to be posted when there is work again; see monitor.h */

    /* For those who have only a pool. The pools never use them. */
    struct rondo__timers *timers;
    struct rondo__futures *futures;
};

static inline void rondo__host_alert(struct rondo__host *host, const rondo_alert *alert)
{
    if (host->on_alert)
        host->on_alert(alert, host->log.user);
    else
        rondo__log(&host->log, alert->begins ? RONDO_LOG_WARNING : RONDO_LOG_INFO, "%s",
                   alert->message);
}

/* Call it after accepting a task that is timed. */
static inline void rondo__host_note_work(struct rondo__host *host)
{
    struct rondo__errand *errand =
        atomic_load(&host->dozing) ? atomic_exchange(&host->dozing, NULL) : NULL;
    if (errand)
        rondo__keeper_post(&host->keeper, errand);
}

#endif
