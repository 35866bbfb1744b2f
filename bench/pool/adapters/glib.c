/* GLib's GThreadPool. */
#include "pool/adapter.h"

#include <glib.h>

static GThreadPool *pool;
static task_fn task;

static void run_task(void *arg, void *user)
{
    (void)user;
    task(arg);
}

bool pool_start(const struct pool_setup *setup)
{
    /* Exclusive threads start at once, and stay with the pool. */
    const gboolean exclusive = TRUE;
    task = setup->task;
    pool = g_thread_pool_new(run_task, NULL, setup->workers, exclusive, NULL);
    return pool && asks_for_defaults(setup);
}

void pool_submit(void *arg)
{
    g_thread_pool_push(pool, arg, NULL);
}
