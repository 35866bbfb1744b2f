#include "support/virtual.h"

#define WAITERS 20

struct line {
    rondo_semaphore *semaphore;
    atomic_int served;
};

/* Returns its place among those served. */
static int queue_up(void *arg)
{
    struct line *line = arg;
    int error = rondo_semaphore_acquire(line->semaphore, RONDO_FOREVER);
    return error ? error : line->served++;
}

TEST(permits_are_counted)
{
    rondo_semaphore *semaphore;
    assert_ok(rondo_semaphore_create(&semaphore, 2));
    assert_ok(rondo_semaphore_release(semaphore));
    for (int i = 0; i < 3; i++)
        assert_ok(rondo_semaphore_acquire(semaphore, 0));
    assert_fails(rondo_semaphore_acquire(semaphore, 0), -ETIMEDOUT, "no permit");
    assert_fails(rondo_semaphore_acquire(semaphore, RONDO_MS(1)), -ETIMEDOUT, "no permit");
    assert_int_equal(rondo_semaphore_acquire(semaphore, -1), -EINVAL);
    assert_ok(rondo_semaphore_destroy(semaphore));
}

TEST(mistakes_are_errors)
{
    rondo_semaphore *semaphore;
    assert_fails(rondo_semaphore_create(&semaphore, -1), -EINVAL, "permits is -1");
    assert_fails(rondo_semaphore_create(NULL, 1), -EINVAL, "NULL");
    assert_fails(rondo_semaphore_acquire(NULL, 0), -EINVAL, "NULL");
    assert_fails(rondo_semaphore_release(NULL), -EINVAL, "NULL");
    assert_ok(rondo_semaphore_destroy(NULL));
}

TEST(waiters_are_served_in_order_and_nobody_jumps_the_line)
{
    rondo_pool *pools[] = {virtual_pool(.core_size = 1), virtual_pool(.core_size = 1)};
    struct line *line = test_memory(sizeof *line);
    assert_ok(rondo_semaphore_create(&line->semaphore, 0));
    rondo_future *waiters[WAITERS];
    for (int i = 0; i < WAITERS; i++) {
        waiters[i] = start(pools[i % 2], .fn = queue_up, .arg = line);
        let_settle(pools[i % 2]);
    }
    assert_fails(rondo_semaphore_destroy(line->semaphore), -EBUSY, "still waits");
    for (int i = 0; i < WAITERS; i += 3) {
        rondo_future_cancel(waiters[i]);
        assert_ends(waiters[i], -ECANCELED);
    }
    for (int i = 0, place = 0; i < WAITERS; i++) {
        if (i % 3 == 0)
            continue;
        assert_ok(rondo_semaphore_release(line->semaphore));
        assert_int_equal(rondo_semaphore_acquire(line->semaphore, 0), -ETIMEDOUT);
        assert_ends(waiters[i], place++);
    }
    assert_ok(rondo_semaphore_destroy(line->semaphore));
}

struct account {
    rondo_semaphore *lock;
    int balance;
};

static int deposit(void *arg)
{
    struct account *account = arg;
    while (rondo_semaphore_acquire(account->lock, RONDO_US(200)) == -ETIMEDOUT)
        continue;
    int balance = account->balance;
    rondo_yield();
    account->balance = balance + 1;
    return rondo_semaphore_release(account->lock);
}

TEST(a_semaphore_of_one_is_a_lock_for_both_kinds_of_thread)
{
    rondo_pool *pools[] = {virtual_pool(.core_size = 2, .max_size = 16), new_pool(.core_size = 2)};
    struct account *account = test_memory(sizeof *account);
    assert_ok(rondo_semaphore_create(&account->lock, 1));
    for (int i = 0; i < 300; i++)
        assert_ok(rondo_submit(pools[i % 2], deposit, account));
    close_runtime();
    assert_int_equal(account->balance, 300);
    assert_ok(rondo_semaphore_acquire(account->lock, 0));
    assert_int_equal(rondo_semaphore_acquire(account->lock, 0), -ETIMEDOUT);
    assert_ok(rondo_semaphore_destroy(account->lock));
}
