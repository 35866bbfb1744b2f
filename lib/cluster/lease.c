#include "lease.h"

#include "driver.h"

#define LONGEST_RETRY RONDO_S(1)

static void enlist(struct rondo__lease *lease, int64_t turn)
{
    struct rondo__leases *leases = lease->leases;
    struct rondo__lease *earlier = leases->list.earlier;
    while (earlier != &leases->list && earlier->turn > turn)
        earlier = earlier->earlier;
    lease->turn = turn;
    lease->earlier = earlier;
    lease->later = earlier->later;
    lease->earlier->later = lease->later->earlier = lease;
    lease->is_listed = true;
    lease->users++;
    if (turn < leases->wake_time) {
        leases->wake_time = turn;
        rondo__helper_ring(&leases->helper);
    }
}

/* The caller takes over the list's use of it. */
static void unlist(struct rondo__lease *lease)
{
    lease->earlier->later = lease->later;
    lease->later->earlier = lease->earlier;
    lease->is_listed = false;
}

static void stop_using(struct rondo__lease *lease)
{
    if (--lease->users == 0)
        lease->kind->free(lease);
}

static void move_end(struct rondo__lease *lease, int64_t end)
{
    if (rondo_now() >= atomic_load(&lease->sure_until))
        return;
    atomic_store(&lease->sure_until, end);
    if (lease->kind->end_moved)
        lease->kind->end_moved(lease);
}

/* One that its holder has given up for lost is still renewed, to keep others out while it stops. */
static void note_grant(struct rondo__lease *lease, int64_t sent)
{
    lease->lapse = rondo_now() + lease->duration;
    move_end(lease, sent + lease->duration - lease->duration / 10);
    enlist(lease, sent + lease->duration / 3);
}

static void try_again_soon(struct rondo__lease *lease)
{
    enlist(lease, rondo_now() + rondo__least(lease->duration / 20, LONGEST_RETRY));
}

static void renew(struct rondo__lease *lease)
{
    int64_t sent = rondo_now();
    pthread_mutex_unlock(&lease->leases->lock);
    int error = lease->kind->renew(lease);
    pthread_mutex_lock(&lease->leases->lock);
    if (lease->has_ended)
        return;
    if (!error) {
        note_grant(lease, sent);
    } else if (error == -ESTALE) {
        move_end(lease, 0);
        enlist(lease, RONDO_FOREVER); /* for the stop to find */
    } else {
        try_again_soon(lease);
    }
}

static int release(struct rondo__lease *lease, bool is_holder)
{
    struct rondo__leases *leases = lease->leases;
    pthread_mutex_unlock(&leases->lock);
    int error = lease->kind->release ? lease->kind->release(lease, is_holder) : 0;
    pthread_mutex_lock(&leases->lock);
    if (error && !leases->is_stopping && rondo_now() < lease->lapse)
        try_again_soon(lease);
    return error;
}

/* After one failure the store is taken to be down, and the rest are left to lapse. */
static void release_all(struct rondo__leases *leases)
{
    int error = 0;
    for (struct rondo__lease *lease; (lease = leases->list.later) != &leases->list;) {
        unlist(lease);
        error = error ? error : release(lease, false);
        lease->kind->free(lease);
    }
}

/* It keeps a wake that it had planned, so that brief leases need not ring, one after another. */
static void sleep_until(struct rondo__leases *leases, int64_t turn)
{
    if (leases->wake_time <= rondo_now() || turn < leases->wake_time)
        leases->wake_time = turn;
    int64_t wake_time = leases->wake_time;
    pthread_mutex_unlock(&leases->lock);
    rondo__helper_wait(&leases->helper, wake_time, -1);
    pthread_mutex_lock(&leases->lock);
}

static void keep(void *arg)
{
    struct rondo__leases *leases = arg;
    pthread_mutex_lock(&leases->lock);
    while (!leases->is_stopping) {
        struct rondo__lease *lease = leases->list.later;
        if (lease->turn > rondo_now()) {
            sleep_until(leases, lease->turn);
            continue;
        }
        unlist(lease);
        if (lease->has_ended)
            release(lease, false);
        else
            renew(lease);
        stop_using(lease);
    }
    release_all(leases);
    pthread_mutex_unlock(&leases->lock);
}

int rondo__leases_start(struct rondo__leases *leases)
{
    pthread_mutex_init(&leases->lock, NULL);
    leases->list.earlier = leases->list.later = &leases->list;
    leases->list.turn = leases->wake_time = RONDO_FOREVER;
    return rondo__helper_start(&leases->helper, "rondo-leases", keep, leases);
}

void rondo__leases_stop(struct rondo__leases *leases)
{
    if (!leases->helper.has_started)
        return;
    pthread_mutex_lock(&leases->lock);
    leases->is_stopping = true;
    pthread_mutex_unlock(&leases->lock);
    rondo__helper_join(&leases->helper);
}

void rondo__lease_begin(struct rondo__leases *leases, struct rondo__lease *lease, int64_t sent)
{
    lease->leases = leases;
    lease->users = 1;
    lease->has_ended = false;
    atomic_store(&lease->sure_until, RONDO_FOREVER);
    pthread_mutex_lock(&leases->lock);
    note_grant(lease, sent);
    pthread_mutex_unlock(&leases->lock);
}

int rondo__lease_end(struct rondo__lease *lease)
{
    struct rondo__leases *leases = lease->leases;
    pthread_mutex_lock(&leases->lock);
    lease->has_ended = true;
    if (lease->is_listed) {
        unlist(lease);
        lease->users--;
    }
    int error = release(lease, true);
    stop_using(lease);
    pthread_mutex_unlock(&leases->lock);
    return error;
}
