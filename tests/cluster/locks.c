/* The lock by itself. */
#include "cluster/stores.h"

#define acquire(store, lock, ...)                                                                  \
    rondo_lock_acquire(store, lock, &(rondo_lock_options){__VA_ARGS__})

STORE_TEST(a_lock_has_one_holder_even_across_a_crash)
{
    rondo_store *store = open_store(runtime());
    rondo_lock *lock;
    rondo_lock *second;
    assert_ok(acquire(store, &lock, .name = "a"));
    tell_server("kill");
    tell_server("start");
    assert_fails(acquire(store, &second, .name = "a"), -EBUSY, "held elsewhere");
    tell_server("freeze");
    tell_server("thaw");
    tell_server("restart");
    assert_ok(rondo_lock_release(lock));
}
