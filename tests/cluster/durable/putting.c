/* What goes into a store, and what is refused. */
#include "cluster/durable/desk.h"

#include <libpq-fe.h>
#include <pthread.h>

static int compare_bytes(const void *payload, size_t size, struct desk *desk)
{
    bool is_sound = (uintptr_t)payload % _Alignof(max_align_t) == 0 &&
                    memcmp(payload, desk->arg, size) == 0 && ((const char *)payload)[size] == '\0';
    desk->runs[NUMBERS - 1] += (int)size;
    return is_sound ? 0 : -EBADMSG;
}

DURABLE_TEST(bytes_of_every_value_and_size_arrive_as_they_were_put)
{
    struct random random = random_stream(0);
    unsigned char *bytes = test_memory(RONDO_MAX_PAYLOAD + 1);
    for (size_t i = 0; i < RONDO_MAX_PAYLOAD; i++)
        bytes[i] = (unsigned char)(i < 256 ? i : random_bits(&random));
    struct desk *desk = serve(store(), new_desk(.then = compare_bytes, .arg = bytes), 0);
    const size_t sizes[] = {0, 1, 2, 255, 256, 257, 2000, 8192, 65537, RONDO_MAX_PAYLOAD};
    size_t total = 0;
    for (int i = 0; i < COUNT(sizes); total += sizes[i++])
        assert_ok(rondo_durable_put(store(), KIND, sizes[i] ? bytes : NULL, sizes[i]));
    assert_fails(rondo_durable_put(store(), KIND, bytes, RONDO_MAX_PAYLOAD + 1), -E2BIG, "1048576");
    eventually(list(0).count == 0);
    assert_int_equal(desk->count, COUNT(sizes));
    assert_int_equal(desk->runs[NUMBERS - 1], total);
    assert_int_equal(failures_reported(), 0);
}

DURABLE_TEST(a_kind_and_a_key_are_only_text)
{
    const char *kind = "é'; DROP TABLE rondo_task; --\\\"";
    const char *key = text("\xff'%%s%0251d", 0);
    assert_int_equal(put(0, .kind = kind, .key = key), 1);
    assert_int_equal(put(1, .kind = kind, .key = key), 0);
    assert_string_equal(list(.kind = kind).entries[0].key, key);
    assert_each_ran_once(serve(store(), NULL, .kind = kind), 1);
}

DURABLE_TEST(a_delay_is_waited_out)
{
    struct desk *desk = serve(store(), NULL, 0);
    put(1, .delay = RONDO_S(INT64_C(100) * 365 * 86400));
    int64_t start = rondo_now();
    put(0, .delay = RONDO_MS(100));
    eventually(desk->count == 1);
    assert_true(rondo_now() - start >= RONDO_MS(99));
    assert_int_equal(desk->runs[0], 1);
    rondo_durable_entry far = list(0).entries[0];
    assert_int_equal(far.time - far.put_at, RONDO_S(INT64_C(100) * 365 * 86400));
}

DURABLE_TEST(a_key_drops_duplicates_of_its_kind_before_and_after_the_run)
{
    rondo_durable_task *tasks = numbered(KIND, 3, sizeof(int));
    tasks[0].key = tasks[2].key = "a";
    size_t added = 0;
    assert_ok(rondo_durable_put_batch(store(), tasks, 3, &added));
    assert_int_equal(added, 2);
    assert_int_equal(put(3, .key = "a"), 0);
    assert_each_ran_once(serve(store(), NULL, .keep_keys = RONDO_FOREVER), 2);
    assert_int_equal(put(4, .key = "a"), 0);
    assert_int_equal(rows_where("TRUE"), 1);
    assert_int_equal(rows_where("length(payload) = 0"), 1);
    assert_int_equal(put(5, .kind = "other", .key = "a"), 1);
}

DURABLE_TEST(a_key_that_has_expired_is_free_though_no_node_has_pruned_it)
{
    put(0, .key = "a");
    put(1, .key = "b");
    assert_each_ran_once(serve(store(), NULL, 0), 2);
    close_runtime();
    assert_int_equal(rows_where("run_at - put_at BETWEEN 86400000000 AND 86500000000"), 2);
    sql("UPDATE rondo_task SET run_at = put_at");
    assert_int_equal(put(0, .key = "a"), 1);
    assert_int_equal(put(1, .key = "a"), 0);
    assert_each_ran_once(serve(store(), NULL, .keep_keys = RONDO_ZERO), 1);
    eventually(rows_where("TRUE") == 0); /* "b" has been pruned */
}

static int try_task(rondo_durable_task task)
{
    rondo_durable_task tasks[] = {{.kind = KIND}, task};
    return rondo_durable_put_batch(store(), tasks, 2, NULL);
}

#define refuses(words, ...)                                                                        \
    assert_fails(try_task((rondo_durable_task){__VA_ARGS__}), -EINVAL, "tasks[1]: " words)

DURABLE_TEST(a_batch_with_a_bad_task_or_past_a_limit_leaves_nothing)
{
    refuses("the kind", .kind = NULL);
    refuses("the kind", .kind = "\xff");
    refuses("the payload", .kind = KIND, .size = 1);
    refuses("key is empty", .kind = KIND, .key = "");
    refuses("key is too long", .kind = KIND, .key = text("%0256d", 0));
    refuses("delay", .kind = KIND, .delay = -2);
    refuses("delay", .kind = KIND, .delay = RONDO_FOREVER);
    rondo_durable_task *large = numbered(KIND, 65, RONDO_MAX_PAYLOAD);
    assert_fails(rondo_durable_put_batch(store(), large, 65, NULL), -E2BIG, "split it");
    assert_fails(rondo_durable_put_batch(store(), large, RONDO_MAX_BATCH + 1, NULL), -E2BIG,
                 "100000");
    assert_ok(rondo_durable_put_batch(store(), NULL, 0, NULL));
    assert_int_equal(rows_where("TRUE"), 0);
}

DURABLE_TEST(a_batch_that_the_store_refuses_halfway_leaves_nothing)
{
    rondo_store *opened = store();
    sql("CREATE UNIQUE INDEX unused ON rondo_task (id, (%s)) WHERE kind = 'bad'",
        "abs(-9223372036854775807 - length(payload) / 4)"); /* which overflows */
    rondo_durable_task *tasks = numbered(KIND, 3, sizeof(int));
    tasks[2].kind = "bad";
    size_t added = 9;
    assert_int_equal(rondo_durable_put_batch(opened, tasks, 3, &added), -EIO);
    assert_int_equal(added, 0);
    assert_int_equal(own_put(new_own(), opened, tasks, 3, NULL), -EIO);
    assert_int_equal(rows_where("TRUE"), 0);
}

static int copy_context(const void *payload, size_t size, struct desk *desk)
{
    (void)size;
    char *copy = ((char **)desk->arg)[*(const int *)payload];
    const char *key;
    const char *value;
    for (size_t i = 0; rondo_context_entry(i, &key, &value); i++)
        copy += sprintf(copy, "%s=%s;", key, value);
    return 0;
}

DURABLE_TEST(the_context_travels_even_when_it_is_full)
{
    const char *longest = text("%0*d", RONDO_MAX_CONTEXT - 3, 7);
    assert_ok(rondo_context_set("trace", "é=1"));
    assert_ok(rondo_context_set("empty", ""));
    put(0, 0);
    rondo_context_clear();
    put(1, 0);
    assert_ok(rondo_context_set("k", longest));
    put(2, 0);
    rondo_context_clear();
    char **seen = test_memory(3 * sizeof *seen);
    for (int i = 0; i < 3; i++)
        seen[i] = test_memory(RONDO_MAX_CONTEXT + 1);
    assert_each_ran_once(serve(store(), new_desk(.then = copy_context, .arg = seen), 0), 3);
    close_runtime();
    assert_string_equal(seen[0], "trace=é=1;empty=;rondo.task=1;rondo.attempt=1;");
    assert_string_equal(seen[1], "rondo.task=2;rondo.attempt=1;");
    assert_string_equal(seen[2], text("k=%s;", longest));
}

DURABLE_TEST(a_task_exists_exactly_if_the_callers_transaction_commits)
{
    struct desk *desk = serve(store(), NULL, 0);
    const struct own *own = new_own();
    rondo_durable_task *tasks = numbered(KIND, 4, sizeof(int));
    tasks[0].key = tasks[3].key = "order 1";
    assert_true(own_run(own, "BEGIN"));
    assert_ok(own_put(own, store(), tasks + 3, 1, NULL));
    assert_true(own_run(own, "ROLLBACK; BEGIN"));
    size_t added = 0;
    assert_ok(own_put(own, store(), tasks, 2, &added));
    assert_int_equal(added, 2);
    give_it_a_moment();
    assert_int_equal(desk->count, 0);
    assert_true(own_run(own, "COMMIT"));
    assert_ok(own_put(own, store(), tasks + 2, 2, &added)); /* outside a transaction */
    assert_int_equal(added, 1);
    assert_each_ran_once(desk, 3);
}

TEST_ON(SQLITE, the_callers_connection_keeps_its_last_row_and_must_be_of_the_stores_kind)
{
    const struct own *own = new_own();
    rondo_store *opened = store();
    rondo_durable_task task = {.kind = KIND};
    assert_true(own_run(own, "CREATE TABLE orders (id INTEGER PRIMARY KEY);"
                             "INSERT INTO orders VALUES (42)"));
    assert_ok(own_put(own, opened, &task, 1, NULL));
    assert_int_equal(sqlite3_last_insert_rowid(own->sqlite), 42);
    assert_fails(rondo_durable_put_sqlite(opened, NULL, &task, 1, NULL), -EINVAL, "NULL");
    assert_fails(rondo_durable_put_postgresql(opened, (PGconn *)own->sqlite, &task, 1, NULL),
                 -EINVAL, "the store is on SQLite");
}

TEST_ON(REDIS, durable_tasks_are_refused)
{
    const char *words = "use PostgreSQL or SQLite";
    assert_fails(rondo_durable_put(store(), KIND, "", 0), -ENOTSUP, words);
    assert_fails(rondo_durable_serve(store(), &(rondo_durable_options){0}), -ENOTSUP, words);
    assert_fails(rondo_durable_list(store(), NULL), -ENOTSUP, words);
    assert_fails(rondo_durable_retry(store(), 1), -ENOTSUP, words);
    assert_fails(rondo_durable_delete(store(), 1), -ENOTSUP, words);
}

static void *put_ten(void *store)
{
    for (int i = 0; i < 10; i++)
        if (rondo_durable_put(store, KIND, NULL, 0) < 0)
            return store;
    return NULL;
}

static int count_news(PGconn *listener, int *count)
{
    PQconsumeInput(listener);
    for (PGnotify *news; (news = PQnotifies(listener)); PQfreemem(news))
        *count += strcmp(news->extra, KIND) == 0;
    return *count;
}

TEST_ON(POSTGRESQL, puts_that_overlap_are_each_announced)
{
    pthread_t threads[8];
    PGconn *listener = PQconnectdb(store_url());
    PQclear(PQexec(listener, "LISTEN rondo_task"));
    for (int i = 0; i < COUNT(threads); i++)
        assert_ok(pthread_create(&threads[i], NULL, put_ten, store()));
    for (int i = 0; i < COUNT(threads); i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    int count = 0;
    eventually(count_news(listener, &count) == 10 * COUNT(threads));
    PQfinish(listener);
    assert_int_equal(rows_where("state = 0"), count);
}
