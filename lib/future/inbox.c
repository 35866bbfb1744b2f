/* Completions for an event loop's own thread. */
#include "future/future.h"

#include "base/memory.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct rondo_inbox {
    int event_fd;           /* readable exactly while the list has something */
    atomic_size_t expected; /* deliveries that have not been made */
    unsigned generation;
    pthread_mutex_t lock;
    rondo_future *first;
    rondo_future *last;
};

int rondo_inbox_create(rondo_inbox **inbox)
{
    if (!inbox)
        return RONDO__FAIL_NULL("inbox");
    *inbox = NULL;
    rondo_inbox *fresh = rondo__alloc(sizeof *fresh);
    if (!fresh)
        return -ENOMEM;
    fresh->generation = rondo__generation;
    fresh->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    fresh->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (fresh->event_fd < 0) {
        int error = rondo__fail_system(-errno, "cannot open an eventfd");
        rondo__free(fresh, sizeof *fresh);
        return error;
    }
    *inbox = fresh;
    return 0;
}

static int check(const rondo_inbox *inbox)
{
    return RONDO__CHECK_OWN(inbox, inbox->generation, "the inbox");
}

int rondo_inbox_fd(const rondo_inbox *inbox)
{
    int error = check(inbox);
    return error ? error : inbox->event_fd;
}

static void arrive(rondo_future *delivery)
{
    rondo_inbox *inbox = delivery->inbox;
    delivery->next_listener = NULL;
    pthread_mutex_lock(&inbox->lock);
    if (inbox->first) {
        inbox->last->next_listener = delivery;
    } else {
        inbox->first = delivery;
        eventfd_write(inbox->event_fd, 1);
    }
    inbox->last = delivery;
    pthread_mutex_unlock(&inbox->lock);
}

int rondo_future_deliver(rondo_future *source, rondo_inbox *inbox,
                         void (*fn)(rondo_future *source, void *arg), void *arg)
{
    if (!source || !inbox || !fn)
        return RONDO__FAIL_NULL(!source  ? "the source future"
                                : !inbox ? "the inbox"
                                         : "the function");
    rondo_future *delivery;
    int error = check(inbox);
    if (error || (error = rondo__step_new(source, &delivery, RONDO__DELIVERY, arg)))
        return error;
    delivery->observer = fn;
    delivery->inbox = inbox;
    atomic_fetch_add(&inbox->expected, 1);
    rondo__future_listen(delivery, source, arrive);
    rondo_future_release(delivery);
    return 0;
}

int rondo_inbox_run(rondo_inbox *inbox)
{
    int error = check(inbox);
    if (error)
        return error;
    pthread_mutex_lock(&inbox->lock);
    rondo_future *delivery = inbox->first;
    inbox->first = NULL;
    if (delivery)
        eventfd_read(inbox->event_fd, &(eventfd_t){0});
    pthread_mutex_unlock(&inbox->lock);

    int count = 0;
    for (rondo_future *next; delivery; delivery = next, count++) {
        next = delivery->next_listener;
        rondo__future_run(delivery, NULL);
        atomic_fetch_sub(&inbox->expected, 1);
    }
    return count;
}

int rondo_inbox_destroy(rondo_inbox *inbox)
{
    if (!inbox || RONDO__IS_INHERITED(inbox->generation))
        return 0;
    while (rondo_inbox_run(inbox) > 0)
        continue;
    size_t expected = atomic_load(&inbox->expected);
    if (expected > 0)
        return RONDO__FAIL(-EBUSY,
                           "the inbox still expects %zu deliveries: shut the runtime down first",
                           expected);
    close(inbox->event_fd);
    rondo__free(inbox, sizeof *inbox);
    return 0;
}
