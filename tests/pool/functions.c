/* A plain task names its function by a number from a table, which can fill up. */
#include "support/test.h"

#include "pool/functions.h"

/* 640 functions, numbered in octal, each of which writes its number. */
/* clang-format off */
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SIXTY_FOUR(f, n) EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) \
                         EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define ALL(f) SIXTY_FOUR(f, 000) SIXTY_FOUR(f, 001) SIXTY_FOUR(f, 002) SIXTY_FOUR(f, 003) \
               SIXTY_FOUR(f, 004) SIXTY_FOUR(f, 005) SIXTY_FOUR(f, 006) SIXTY_FOUR(f, 007) \
               SIXTY_FOUR(f, 010) SIXTY_FOUR(f, 011)
/* clang-format on */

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
