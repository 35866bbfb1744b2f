/* A store that is lost or full is an error from put, and serving goes on when it is back. */
#include "cluster/durable/desk.h"

#include <signal.h>
#include <sys/resource.h>

TEST_ON(POSTGRESQL, a_lost_server_is_an_error_and_results_wait_for_its_return)
{
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), 0);
    put(0, 0);
    eventually(desk->count == 1);
    tell_server("kill");
    assert_fails(rondo_durable_put(store(), KIND, "", 0), -ECONNREFUSED, "PostgreSQL");
    gate_open(desk->gate);
    eventually(log_lines_with("durable tasks are held up") == 1);
    tell_server("start");
    put(1, 0);
    assert_each_ran_once(desk, 2);
    eventually(log_lines_with("moving again") > 0);
}

DURABLE_TEST(after_a_time_out_a_key_makes_it_safe_to_put_again)
{
    rondo_store *patient = store();
    rondo_store *hasty;
    assert_ok(rondo_store_open_with(
        runtime(), &hasty, &(rondo_store_options){.url = store_url(), .timeout = RONDO_MS(100)}));
    rondo_durable_task *task = numbered(KIND, 1, sizeof(int));
    task->key = "k";
    tell_server("freeze");
    assert_int_equal(rondo_durable_put_batch(hasty, task, 1, NULL), -ETIMEDOUT);
    tell_server("thaw");
    assert_ok(rondo_durable_put_batch(patient, task, 1, NULL));
    assert_each_ran_once(serve(patient, NULL, 0), 1);
}

/* Nothing may be printed meanwhile, as the output may be a file too. */
static int put_until_files_reach(rlim_t size, const rondo_durable_task *tasks, int *acknowledged)
{
    rondo_store *opened = store();
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    sighandler_t handler = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, before.rlim_max});
    int error = 0;
    while (*acknowledged < NUMBERS &&
           !(error = rondo_durable_put_batch(opened, &tasks[*acknowledged], 2, NULL)))
        *acknowledged += 2;
    setrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, handler);
    return error;
}

TEST_ON(SQLITE, a_file_that_cannot_grow_is_an_error_and_loses_nothing)
{
    int acknowledged = 0;
    assert_fails(put_until_files_reach(500000, numbered(KIND, NUMBERS, 10000), &acknowledged), -EIO,
                 "disk");
    assert_true(acknowledged > 0);
    put(acknowledged, 0);
    assert_each_ran_once(serve(store(), NULL, 0), acknowledged + 1);
}

TEST_ON(SQLITE, a_full_database_is_known_as_such)
{
    rondo_store *opened = store();
    const struct own *own = new_own();
    assert_true(own_run(own, "PRAGMA max_page_count = 20"));
    assert_fails(own_put(own, opened, numbered(KIND, 9, 50000), 9, NULL), -ENOSPC, "full");
    assert_int_equal(rows_where("TRUE"), 0);
}

TEST_ON(POSTGRESQL, a_full_disk_is_an_error_and_loses_nothing)
{
    struct desk *desk = serve(store(), new_desk(.gate = new_gate()), 0);
    put(0, 0);
    eventually(desk->count == 1);
    sql("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
        "CREATE TRIGGER refuse BEFORE INSERT OR UPDATE OR DELETE ON rondo_task"
        " EXECUTE FUNCTION refuse()");
    assert_fails(rondo_durable_put(store(), KIND, "", 0), -ENOSPC, "disk_full");
    gate_open(desk->gate);
    eventually(log_lines_with("held up: PostgreSQL: disk_full") == 1);
    sql("DROP TRIGGER refuse ON rondo_task");
    put(1, 0);
    assert_each_ran_once(desk, 2);
}
