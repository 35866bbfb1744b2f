/* A plain task names its function by a number from a table, which can fill up. */
#include "support/test.h"

#include "pool/functions.h"

/* 640 functions, numbered in octal, each of which writes its number. */
#define EIGHT(each, n)                                                                             \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n)                                                                        \
    EIGHT(each, n##0)                                                                              \
    EIGHT(each, n##1)                                                                              \
    EIGHT(each, n##2)                                                                              \
    EIGHT(each, n##3) EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
#define ALL(each)                                                                                  \
    SIXTY_FOUR(each, 000)                                                                          \
    SIXTY_FOUR(each, 001)                                                                          \
    SIXTY_FOUR(each, 002)                                                                          \
    SIXTY_FOUR(each, 003) SIXTY_FOUR(each, 004) SIXTY_FOUR(each, 005) SIXTY_FOUR(each, 006)        \
        SIXTY_FOUR(each, 007) SIXTY_FOUR(each, 010) SIXTY_FOUR(each, 011)

#define DEFINE(n)                                                                                  \
    __attribute__((no_sanitize("address", "undefined", "thread"))) static int write_##n(           \
        void *place)                                                                               \
    {                                                                                              \
        return *(int *)place = (n);                                                                \
    }
#define LIST(n) write_##n,

ALL(DEFINE)
static const rondo_fn functions[] = {ALL(LIST)};

_Static_assert(COUNT(functions) > RONDO__FUNCTIONS, "there must be more than the table holds");

struct sender {
    rondo_pool *pool;
    int written[COUNT(functions)];
};

static int send_each_function(void *arg)
{
    struct sender *sender = arg;
    int error = 0;
    for (int i = 0; i < COUNT(functions) && !error; i++) {
        sender->written[i] = -1;
        error = rondo_submit(sender->pool, functions[i], &sender->written[i]);
    }
    return error;
}

TEST(racing_submitters_may_use_more_functions_than_the_table_holds)
{
    rondo_pool *pool = new_pool(.core_size = 2, .queue_capacity = 100);
    struct background *calls[3];
    struct sender *senders = test_memory(COUNT(calls) * sizeof *senders);
    for (int k = 0; k < COUNT(calls); k++) {
        senders[k].pool = pool;
        calls[k] = in_background(send_each_function, &senders[k]);
    }
    for (int k = 0; k < COUNT(calls); k++) {
        assert_ok(result_of(calls[k]));
        wait_idle(pool);
        for (int i = 0; i < COUNT(functions); i++)
            assert_int_equal(senders[k].written[i], i);
    }
}

static void check_report(const rondo_task_report *task, void *user)
{
    struct sender *sender = user;
    int *place = task->arg;
    *place = task->fn == functions[place - sender->written];
}

TEST(each_dropped_task_is_reported_with_its_own_function)
{
    struct sender *sender = test_memory(sizeof *sender);
    sender->pool = new_pool(.core_size = 1, .queue_capacity = 1, .on_drop = check_report,
                            .when_full = RONDO_DISCARD_OLDEST, .user = sender);
    occupy(sender->pool, 1);
    assert_ok(send_each_function(sender));
    for (int i = 0; i < COUNT(functions) - 1; i++)
        assert_int_equal(sender->written[i], true);
}
