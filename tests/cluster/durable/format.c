/* What one release has stored opens in every later one. The dumps beside this were written by the
 * release that had their format, so never change them: a change of the tables needs a migration. */
#include "cluster/durable/desk.h"

#define FENCE_IN_THE_DUMPS "SELECT fence FROM rondo_lock WHERE name = 'free'"

static void load(int format)
{
    char *dump = test_memory(1 << 16);
    const char *store_name = store_kind() == SQLITE ? "sqlite" : "postgresql";
    FILE *file = fopen(text(FIXTURES "/format-%d.%s.sql", format, store_name), "re");
    assert_non_null(file);
    assert_true(fread(dump, 1, (1 << 16) - 1, file) > 0 && feof(file));
    fclose(file);
    sql("%s", dump);
}

static const char *tables(void)
{
    if (store_kind() == SQLITE)
        return sql(
            "SELECT group_concat(line, '\n') FROM (SELECT line FROM ("
            " SELECT printf('%%s.%%s %%s %%d %%s %%d', t.name, c.name, c.type, c.\"notnull\","
            "  c.dflt_value, c.pk) AS line"
            "  FROM sqlite_master t, pragma_table_info(t.name) c"
            " UNION SELECT sql FROM sqlite_master WHERE type <> 'table') ORDER BY 1)");
    return sql(
        "SELECT string_agg(line, '\n' ORDER BY line) FROM ("
        " SELECT concat_ws(' ', table_name, column_name, data_type, character_maximum_length,"
        "  collation_name, is_nullable, column_default, is_identity) AS line"
        "  FROM information_schema.columns WHERE table_schema = 'public'"
        " UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public') AS _");
}

DURABLE_TEST(format_1_comes_to_have_the_tables_of_a_new_store)
{
    store();
    close_runtime();
    const char *fresh = tables();
    assert_contains(fresh, "rondo_task_due");
    use_store(store_kind());
    load(1);
    store();
    assert_string_equal(tables(), fresh);
}

static int check_stored(const void *payload, size_t size, struct desk *desk)
{
    (void)desk;
    const char *trace = rondo_context_get("trace");
    bool is_whole = size == 7 && memcmp((const char *)payload + 4, "\0\xff'", 3) == 0;
    return is_whole && trace && strcmp(trace, "é") == 0 ? 0 : -EBADMSG;
}

DURABLE_TEST(the_tasks_of_format_1_are_served)
{
    enum {
        FINISHED,
        FAILED,
        RETRYING,
        SUSPECT,
        CLAIMED,
        DELAYED,
        WAITING
    };
    load(1);
    rondo_durable_entry failed = list(.only_failed = true).entries[0];
    assert_string_equal(failed.error, "the mailbox is full");
    assert_string_equal(failed.key, "failed");
    assert_int_equal(list(0).entries[1].attempts, 1);
    assert_int_equal(put(9, .key = "finished"), 0);
    struct desk *desk = serve(store(), new_desk(.then = check_stored), .retry.attempts = 1);
    eventually(list(0).count == 2);
    assert_int_equal(desk->count, 4);
    assert_ok(rondo_durable_retry(store(), failed.id));
    eventually(list(0).count == 1);
    for (int task = FINISHED; task <= WAITING; task++)
        assert_int_equal(desk->runs[task], task != FINISHED && task != DELAYED);
    put(9, .kind = "new");
    assert_true(list(.kind = "new").entries[0].id > WAITING + 1);
}

DURABLE_TEST(the_locks_of_format_1_are_kept)
{
    load(1);
    uint64_t fence = strtoull(sql(FENCE_IN_THE_DUMPS), NULL, 10);
    rondo_lock *lock;
    assert_int_equal(rondo_lock_acquire(store(), &lock, &(rondo_lock_options){.name = "held"}),
                     -EBUSY);
    assert_ok(rondo_lock_acquire(store(), &lock, &(rondo_lock_options){.name = "free"}));
    assert_true(fence > 0 && rondo_lock_fence(lock) > fence);
    assert_ok(rondo_lock_acquire(store(), &lock, &(rondo_lock_options){.name = "job"}));
    assert_string_equal(sql("SELECT name FROM rondo_lock WHERE last_occurrence > 0"), "job");
}

DURABLE_TEST(a_later_format_is_refused_untouched)
{
    load(1);
    sql("UPDATE rondo_format SET version = 1000; DROP INDEX rondo_task_failed");
    const char *before = tables();
    rondo_store *refused;
    assert_fails(rondo_store_open(runtime(), &refused, store_url()), -EPROTO, "upgrade Rondo");
    assert_string_equal(tables(), before);
    assert_string_equal(sql("SELECT sum(version) FROM rondo_format"), "1000");
    assert_int_equal(rows_where("TRUE"), 7);
}
