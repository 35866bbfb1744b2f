#include "channel.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define PATIENCE RONDO_MS(500)
#define MESSAGE_SIZE 512

/* A call on its way. Where callers share a transaction, whoever has the turn makes them all. */
struct rondo__rider {
    const struct rondo__call *call;
    struct rondo__rider *next;
    atomic_bool is_done;
    int result;
    char message[MESSAGE_SIZE];
};

int rondo__channel_init(struct rondo__channel *channel, const struct rondo__address *address,
                        int connections)
{
    channel->address = address;
    pthread_mutex_init(&channel->lock, NULL);
    return rondo_semaphore_create(&channel->turns, connections);
}

/* NULL if there is none. */
static void *take_idle(struct rondo__channel *channel)
{
    pthread_mutex_lock(&channel->lock);
    void *connection = channel->idle_count ? channel->idle[--channel->idle_count] : NULL;
    pthread_mutex_unlock(&channel->lock);
    return connection;
}

static void bar_forks(const struct rondo__channel *channel)
{
    if (channel->address->driver->bar_forks)
        channel->address->driver->bar_forks();
}

static void allow_forks(const struct rondo__channel *channel)
{
    if (channel->address->driver->allow_forks)
        channel->address->driver->allow_forks();
}

static void close_idle(struct rondo__channel *channel)
{
    for (void *connection; (connection = take_idle(channel));) {
        bar_forks(channel);
        channel->address->driver->disconnect(connection);
        allow_forks(channel);
    }
}

void rondo__channel_destroy(struct rondo__channel *channel)
{
    close_idle(channel);
    rondo_semaphore_destroy(channel->turns);
}

int rondo__await_server(int fd, int events, int64_t deadline)
{
    int ready = rondo_wait_fd(fd, events, rondo__time_until(deadline));
    return ready == -ETIMEDOUT ? rondo__fail_for_time() : ready;
}

/* While every connection is in use, `last_answer` is when one was last taken or answered on. */
static int take_turn(struct rondo__channel *channel, const struct rondo__call *call,
                     int64_t deadline)
{
    int error = rondo_semaphore_acquire(channel->turns, 0);
    if (!error)
        atomic_store(&channel->last_answer, rondo_now());
    while (error == -ETIMEDOUT) {
        int64_t limit = deadline;
        if (call->is_impatient)
            limit = rondo__least(limit, atomic_load(&channel->last_answer) + PATIENCE);
        if (limit <= rondo_now())
            return rondo__fail_for_time();
        error = rondo_semaphore_acquire(channel->turns, rondo__time_until(limit));
    }
    return error;
}

/* Returns them oldest first. */
static struct rondo__rider *take_riders(struct rondo__channel *channel)
{
    struct rondo__rider *oldest = NULL;
    pthread_mutex_lock(&channel->lock);
    for (struct rondo__rider *each; (each = channel->riders); oldest = each) {
        channel->riders = each->next;
        each->next = oldest;
    }
    pthread_mutex_unlock(&channel->lock);
    return oldest;
}

/* Others join a transaction only once it has begun, so that they are free to give up until then. */
static int perform(struct rondo__channel *channel, void *connection, struct rondo__rider *riders,
                   int64_t deadline)
{
    const struct rondo__driver *driver = channel->address->driver;
    bool is_transaction = driver->begin && riders->call->request && !riders->call->only_reads;
    int error = is_transaction ? driver->begin(connection, NULL, deadline) : 0;
    if (is_transaction && !error && !riders->next)
        riders->next = take_riders(channel);
    for (; riders && riders->call->request && !error; riders = riders->next)
        error = driver->operations[riders->call->operation](connection, riders->call->request,
                                                            deadline);
    return is_transaction && !error ? driver->commit(connection, NULL, deadline) : error;
}

/* Leaves `*connection` NULL after an error. */
static int perform_on(struct rondo__channel *channel, void **connection,
                      struct rondo__rider *riders, int64_t deadline)
{
    const struct rondo__address *address = channel->address;
    const struct rondo__driver *driver = address->driver;
    bar_forks(channel);
    int error =
        *connection ? 0 : driver->connect(connection, address->url, address->timeout, deadline);
    if (!error && (error = perform(channel, *connection, riders, deadline)))
        driver->disconnect(*connection);
    allow_forks(channel);
    if (error)
        *connection = NULL;
    return error;
}

/* A connection that has been idle may have outlived its server. If that has gone silent, each of
 * the others would cost a time limit to find out. */
static int use_turn(struct rondo__channel *channel, struct rondo__rider *riders, int64_t deadline)
{
    void *connection = take_idle(channel);
    bool is_old = connection != NULL;
    int error = perform_on(channel, &connection, riders, deadline);
    if (error == -EIO && is_old && rondo_now() < deadline)
        error = perform_on(channel, &connection, riders, deadline);
    if (error == -ETIMEDOUT)
        close_idle(channel);
    else
        atomic_store(&channel->last_answer, rondo_now());
    pthread_mutex_lock(&channel->lock);
    if (connection)
        channel->idle[channel->idle_count++] = connection;
    pthread_mutex_unlock(&channel->lock);
    return error;
}

static int call_alone(struct rondo__channel *channel, struct rondo__rider *rider, int64_t deadline)
{
    int error = take_turn(channel, rider->call, deadline);
    if (error)
        return error;
    error = use_turn(channel, rider, deadline);
    rondo_semaphore_release(channel->turns);
    return error;
}

/* False if a driver has it already. */
static bool step_out(struct rondo__channel *channel, const struct rondo__rider *rider)
{
    pthread_mutex_lock(&channel->lock);
    struct rondo__rider **link = &channel->riders;
    while (*link && *link != rider)
        link = &(*link)->next;
    bool was_waiting = *link != NULL;
    if (was_waiting)
        *link = rider->next;
    pthread_mutex_unlock(&channel->lock);
    return was_waiting;
}

static void drive_the_riders(struct rondo__channel *channel, struct rondo__rider *first,
                             int64_t deadline)
{
    step_out(channel, first);
    first->next = NULL;
    int error = use_turn(channel, first, deadline);
    for (struct rondo__rider *each = first, *next; each; each = next) {
        next = each->next;
        each->result = error;
        if (error)
            snprintf(each->message, sizeof each->message, "%s", rondo_error());
        atomic_store(&each->is_done, true);
    }
}

/* A commit waits for the disk, so it is made once for all who came during the last. */
static int call_together(struct rondo__channel *channel, struct rondo__rider *rider,
                         int64_t deadline)
{
    pthread_mutex_lock(&channel->lock);
    rider->next = channel->riders;
    channel->riders = rider;
    pthread_mutex_unlock(&channel->lock);
    int error = take_turn(channel, rider->call, deadline);
    if (error && step_out(channel, rider))
        return error;
    if (!error && !atomic_load(&rider->is_done))
        drive_the_riders(channel, rider, deadline);
    if (!error)
        rondo_semaphore_release(channel->turns);
    while (!atomic_load(&rider->is_done)) /* the driver has a deadline too */
        nanosleep(&(struct timespec){.tv_nsec = RONDO_MS(1)}, NULL);
    return rider->result ? rondo_fail(rider->result, "%s", rider->message) : 0;
}

int rondo__channel_call(struct rondo__channel *channel, const struct rondo__call *call)
{
    const struct rondo__address *address = channel->address;
    int64_t deadline = rondo_now() + (call->timeout ? rondo__least(call->timeout, address->timeout)
                                                    : address->timeout);
    struct rondo__rider rider;
    rider.call = call;
    rider.next = NULL;
    atomic_init(&rider.is_done, false);
    bool is_shared = address->driver->begin && call->request && !call->only_reads;
    int error = (is_shared ? call_together : call_alone)(channel, &rider, deadline);
    return error ? rondo_fail(error, "%s: %s", address->driver->name, rondo_error()) : 0;
}
