/* An order and its notification are written in one transaction, so neither exists without the
 * other. The service then stops before it has sent anything, and its next run sends them. */
#include <rondo/cluster.h>

#include <semaphore.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_NAME "shop.db"

static sem_t sent;

static int execute(sqlite3 *shop, const char *sql)
{
    bool is_done = sql && sqlite3_exec(shop, sql, NULL, NULL, NULL) == SQLITE_OK;
    return is_done ? 0 : rondo_fail(-EIO, "%s", sqlite3_errmsg(shop));
}

static int insert_order(sqlite3 *shop, const char *item)
{
    char *sql = sqlite3_mprintf("INSERT INTO orders (item) VALUES (%Q)", item);
    int error = execute(shop, sql);
    sqlite3_free(sql);
    return error;
}

static int place_order(rondo_store *store, sqlite3 *shop, const char *item, bool is_paid)
{
    rondo_durable_task task = {.kind = "notify", .payload = item, .size = strlen(item)};
    int error = execute(shop, "BEGIN IMMEDIATE");
    if (error || (error = insert_order(shop, item)) ||
        (error = rondo_durable_put_sqlite(store, shop, &task, 1, NULL)) ||
        (error = execute(shop, is_paid ? "COMMIT" : "ROLLBACK")))
        return error; /* closing the connection rolls back */
    printf("the order of a %s is %s\n", item, is_paid ? "committed" : "rolled back");
    return 0;
}

static int take_orders(rondo_store *store)
{
    sqlite3 *shop;
    sqlite3_open(FILE_NAME, &shop);
    sqlite3_busy_timeout(shop, 5000); /* the store writes to the file too */
    int error = execute(shop, "CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT)");
    if (!error && !(error = place_order(store, shop, "kettle", true)) &&
        !(error = place_order(store, shop, "piano", false)))
        error = place_order(store, shop, "teapot", true);
    sqlite3_close(shop);
    return error;
}

/* After a crash it may run again, so a real one would let the mail service drop a repeat. */
static int notify(const void *item, size_t size, void *arg)
{
    (void)size, (void)arg;
    printf("mail: your %s is on its way\n", (const char *)item);
    return sem_post(&sent);
}

static int send_notifications(rondo_store *store)
{
    int waiting = rondo_durable_list(store, &(rondo_durable_query){.kind = "notify"});
    if (waiting < 0)
        return waiting;
    printf("after a restart, %d notifications are waiting\n", waiting);
    int error =
        rondo_durable_serve(store, &(rondo_durable_options){.kind = "notify", .fn = notify});
    for (; waiting > 0 && !error; waiting--)
        sem_wait(&sent);
    return error;
}

/* Nothing but the file lasts from one run to the next. */
static int run_service(int (*work)(rondo_store *store))
{
    rondo_runtime *rt = NULL;
    rondo_store *store;
    int error = rondo_open(&rt, NULL);
    if (error || (error = rondo_store_open(rt, &store, "sqlite:" FILE_NAME)) ||
        (error = work(store)))
        fprintf(stderr, "%s\n", rondo_error());
    rondo_close(rt);
    return error;
}

int main(void)
{
    char directory[] = "/tmp/orders-XXXXXX";
    if (sem_init(&sent, 0, 0) != 0 || !mkdtemp(directory) || chdir(directory) != 0) {
        perror(directory);
        return 1;
    }
    bool has_failed = run_service(take_orders) || run_service(send_notifications);
    unlink(FILE_NAME);
    rmdir(directory);
    return has_failed;
}
