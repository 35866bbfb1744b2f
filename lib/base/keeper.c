#include "base/keeper.h"

#include "base/clock.h"
#include "base/futex.h"
#include "base/local.h"
#include "base/thread.h"

struct rondo__call {
    struct rondo__call *next;
    rondo_fn fn;
    void *arg;
    int result;
    struct rondo__error error;
    struct rondo__latch done;
};

bool rondo__keeper_is_self(const struct rondo__keeper *keeper)
{
    return pthread_equal(pthread_self(), keeper->thread);
}

static void list_errand(struct rondo__keeper *keeper, struct rondo__errand *errand, int64_t due)
{
    if (errand->listed) {
        errand->due = rondo__min(errand->due, due);
        return;
    }
    errand->due = due;
    errand->listed = true;
    errand->next = keeper->errands;
    keeper->errands = errand;
}

static struct rondo__errand **earliest_errand(struct rondo__keeper *keeper)
{
    struct rondo__errand **earliest = &keeper->errands;
    for (struct rondo__errand **link = earliest; *link; link = &(*link)->next)
        if ((*link)->due < (*earliest)->due)
            earliest = link;
    return earliest;
}

static void run_errand(struct rondo__keeper *keeper, struct rondo__errand **link)
{
    struct rondo__errand *errand = *link;
    *link = errand->next;
    errand->listed = false;
    pthread_mutex_unlock(&keeper->lock);
    int64_t again = errand->run(errand);
    pthread_mutex_lock(&keeper->lock);
    if (again != RONDO_FOREVER)
        list_errand(keeper, errand, again);
}

static void answer_call(struct rondo__keeper *keeper)
{
    struct rondo__call *call = keeper->calls;
    keeper->calls = call->next;
    pthread_mutex_unlock(&keeper->lock);
    call->result = call->fn(call->arg);
    call->error = rondo__this_thread()->error;
    rondo__latch_raise(&call->done);
    pthread_mutex_lock(&keeper->lock);
}

/* A call and an errand take turns, so that neither kind starves the other. */
static void serve(struct rondo__keeper *keeper)
{
    struct rondo__errand **link = earliest_errand(keeper);
    int64_t due = *link ? (*link)->due : RONDO_FOREVER;
    struct timespec until = rondo__timespec(due);
    if (*link && due <= rondo_now())
        run_errand(keeper, link);
    else if (!keeper->calls)
        pthread_cond_clockwait(&keeper->changed, &keeper->lock, CLOCK_MONOTONIC, &until);
    if (keeper->calls)
        answer_call(keeper);
}

static void *keep(void *arg)
{
    struct rondo__keeper *keeper = arg;
    rondo__thread_name("rondo-keeper", 0);
    pthread_mutex_lock(&keeper->lock);
    while (!keeper->stopping)
        serve(keeper);
    pthread_mutex_unlock(&keeper->lock);
    if (keeper->last_act)
        keeper->last_act(keeper->last_arg);
    return NULL;
}

int rondo__keeper_start(struct rondo__keeper *keeper)
{
    *keeper = (struct rondo__keeper){.lock = PTHREAD_MUTEX_INITIALIZER,
                                     .changed = PTHREAD_COND_INITIALIZER};
    return rondo__thread_start(&keeper->thread, 0, keep, keeper);
}

void rondo__keeper_post(struct rondo__keeper *keeper, struct rondo__errand *errand)
{
    rondo__keeper_post_at(keeper, errand, rondo_now());
}

void rondo__keeper_post_at(struct rondo__keeper *keeper, struct rondo__errand *errand, int64_t due)
{
    pthread_mutex_lock(&keeper->lock);
    list_errand(keeper, errand, due);
    pthread_cond_signal(&keeper->changed);
    pthread_mutex_unlock(&keeper->lock);
}

int rondo__keeper_call(struct rondo__keeper *keeper, rondo_fn fn, void *arg)
{
    if (rondo__keeper_is_self(keeper))
        return fn(arg);
    struct rondo__call call = {.fn = fn, .arg = arg};
    pthread_mutex_lock(&keeper->lock);
    struct rondo__call **last = &keeper->calls;
    while (*last)
        last = &(*last)->next;
    *last = &call;
    pthread_cond_signal(&keeper->changed);
    pthread_mutex_unlock(&keeper->lock);

    rondo__latch_wait(&call.done, RONDO_FOREVER);
    return call.result < 0 ? rondo__fail_with(call.result, call.error.text) : call.result;
}

void rondo__keeper_stop(struct rondo__keeper *keeper, void (*last_act)(void *arg), void *arg)
{
    bool from_errand = rondo__keeper_is_self(keeper);
    pthread_mutex_lock(&keeper->lock);
    keeper->stopping = true;
    keeper->last_act = from_errand ? last_act : NULL;
    keeper->last_arg = arg;
    pthread_cond_signal(&keeper->changed);
    pthread_mutex_unlock(&keeper->lock);
    if (from_errand) {
        pthread_detach(keeper->thread);
    } else {
        pthread_join(keeper->thread, NULL);
        last_act(arg);
    }
}
