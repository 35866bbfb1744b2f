/* Running out of memory in snapshots, extensions and checks. */
#include "support/diary.h"
#include "support/faults.h"

#include <rondo/extend.h>
#include <rondo/metrics.h>

#define JOBS 150

static void take_and_free(void)
{
    size_t before = rondo_memory_used();
    rondo_snapshot *snapshot;
    if (worked(rondo_snapshot_take(runtime(), &snapshot)))
        assert_non_null(rondo_snapshot_job(snapshot, JOBS - 1));
    else
        assert_null(snapshot);
    rondo_snapshot_free(snapshot);
    assert_int_equal(rondo_memory_used(), before);
}

TEST(any_allocation_of_a_snapshot_may_fail)
{
    for (int i = 0; i < JOBS; i++) {
        char name[RONDO_MAX_NAME]; /* long, so that the names take several blocks */
        snprintf(name, sizeof name, "%0250d", i);
        with_job(NULL, .name = name, .cron = "-");
    }
    fail_each(ALLOCATION, ENOMEM, 1, take_and_free);
    assert_true(calls_failed(ALLOCATION) > 5);
}

static void extend_and_check(void)
{
    worked(rondo_extend(runtime(), &(rondo_extension){0}));
    worked(rondo_job_check(&(rondo_job_options){.cron = "@daily", .zone = "UTC"}));
    worked(rondo_pool_check(&(rondo_pool_options){.name = "p"}, NULL));
}

TEST(any_allocation_of_an_extension_or_a_check_may_fail)
{
    runtime();
    fail_each(ALLOCATION, ENOMEM, 1, extend_and_check);
}
