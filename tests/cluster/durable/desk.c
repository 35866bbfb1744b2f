#include "cluster/durable/desk.h"

rondo_store *store(void)
{
    rondo_store *found = rondo_store_find(runtime());
    return found ? found : open_store(runtime());
}

static void close_now(void *rt)
{
    rondo_close(rt);
}

/* By then, the gates are open. */
static void close_last(void *rt)
{
    before_closing(close_now, rt);
}

rondo_store *other_node(void)
{
    rondo_store *other = store();
    before_closing(close_last, take_runtime());
    return other;
}

struct desk *new_desk_with(const struct desk *model)
{
    return memcpy(test_memory(sizeof *model), model, sizeof *model);
}

static int run(const void *payload, size_t size, void *arg)
{
    struct desk *desk = arg;
    if (size >= sizeof(unsigned))
        desk->runs[*(const unsigned *)payload % NUMBERS]++;
    desk->count++;
    if (desk->gate)
        gate_wait(desk->gate);
    return desk->then ? desk->then(payload, size, desk) : 0;
}

struct desk *serve_with(rondo_store *store, struct desk *desk, rondo_durable_options options)
{
    options.kind = options.kind ? options.kind : KIND;
    options.fn = run;
    options.arg = desk ? desk : new_desk(0);
    assert_ok(rondo_durable_serve(store, &options));
    return options.arg;
}

size_t put_with(int number, rondo_durable_task task)
{
    size_t added;
    task.kind = task.kind ? task.kind : KIND;
    task.payload = &number;
    task.size = sizeof number;
    assert_ok(rondo_durable_put_batch(store(), &task, 1, &added));
    return added;
}

rondo_durable_task *numbered(const char *kind, int count, size_t size)
{
    rondo_durable_task *tasks = test_memory((size_t)count * sizeof *tasks);
    int *numbers = test_memory((size_t)count * sizeof *numbers + size);
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        tasks[i] = (rondo_durable_task){.kind = kind, .payload = &numbers[i], .size = size};
    }
    return tasks;
}

void put_many(const char *kind, int count)
{
    assert_ok(
        rondo_durable_put_batch(store(), numbered(kind, count, sizeof(int)), (size_t)count, NULL));
}

struct own *new_own(void)
{
    struct own *own = test_memory(sizeof *own);
    *own = own_connect(store_url());
    before_closing(own_close, own);
    return own;
}

int rows_where(const char *condition)
{
    return (int)strtol(sql("SELECT count(*) FROM rondo_task WHERE %s", condition), NULL, 10);
}

static double value_in(const rondo_snapshot *snapshot, const rondo_meter *meter, const char *tag)
{
    rondo_series series;
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++)
        if (strcmp(series.tags[0].value, tag) == 0 ||
            strcmp(series.tags[series.tag_count - 1].value, tag) == 0)
            return series.value;
    return -1;
}

double meter(const char *name, const char *tag)
{
    rondo_snapshot *snapshot;
    assert_ok(rondo_snapshot_take(runtime(), &snapshot));
    double value = -1;
    const rondo_meter *each;
    for (size_t i = 0; (each = rondo_snapshot_meter(snapshot, i)); i++)
        if (strcmp(each->name, name) == 0)
            value = value_in(snapshot, each, tag);
    rondo_snapshot_free(snapshot);
    return value;
}

void assert_each_ran_once(const struct desk *desk, int count)
{
    eventually(desk->count >= count);
    eventually(list(.limit = 1).count == 0);
    assert_int_equal(desk->count, count);
    for (int i = 0; i < count; i++)
        assert_int_equal(desk->runs[i], 1);
}

static void keep_entry(const rondo_durable_entry *entry, void *user)
{
    struct listing *listing = user;
    if (listing->count++ >= COUNT(listing->entries))
        return;
    size_t shown = entry->size < 256 ? entry->size : 256;
    rondo_durable_entry *copy = &listing->entries[listing->count - 1];
    *copy = *entry;
    copy->kind = text("%s", entry->kind);
    copy->key = entry->key ? text("%s", entry->key) : NULL;
    copy->error = text("%s", entry->error);
    copy->payload = memcpy(test_memory(shown + 1), entry->payload, shown);
}

struct listing list_with(rondo_durable_query query)
{
    struct listing listing = {0};
    query.each = keep_entry;
    query.user = &listing;
    int count = rondo_durable_list(store(), &query);
    assert_int_equal(count, listing.count);
    return listing;
}
