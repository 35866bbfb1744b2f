/* SQLite keeps one record for each file that a process has open, with the locks on it. The child of
 * a fork() gets the records but not the locks, so its own connections would write unprotected. It
 * therefore closes the inherited ones first. That is safe only if they are between calls, which
 * also leaves SQLite's mutexes free, and so a fork waits for the calls under way. */
#include "sqlite/sqlite.h"

#include <pthread.h>

static pthread_once_t handlers_once = PTHREAD_ONCE_INIT;
static int handler_error;
static pthread_rwlock_t calls = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* only taken during a call */
static struct rondo__lite *newest;
static bool are_inherited;

static void await_calls(void)
{
    pthread_rwlock_wrlock(&calls);
}

void rondo__lite_allow_forks(void)
{
    pthread_rwlock_unlock(&calls);
}

/* The lock knows its writer by a thread id, and counts waiters that are gone. */
static void begin_child(void)
{
    calls = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    are_inherited = true;
}

/* No sooner than the allocator's, so that a fork locks that only after the calls have ended. */
static void add_handlers(void)
{
    handler_error = pthread_atfork(await_calls, rondo__lite_allow_forks, begin_child);
}

void rondo__lite_bar_forks(void)
{
    pthread_once(&handlers_once, add_handlers);
    pthread_rwlock_rdlock(&calls);
}

/* Without a checkpoint, closing writes nothing. */
static void close_inherited(void)
{
    for (struct rondo__lite *lite; (lite = newest);) {
        newest = lite->older;
        sqlite3_db_config(lite->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        rondo__lite_close(lite);
    }
    are_inherited = false;
}

int rondo__lite_list_connection(struct rondo__lite *lite)
{
    pthread_mutex_lock(&lock);
    if (are_inherited)
        close_inherited();
    lite->older = newest;
    newest = lite;
    pthread_mutex_unlock(&lock);
    return handler_error ? rondo__fail_for_memory() : 0;
}

void rondo__lite_unlist_connection(const struct rondo__lite *lite)
{
    pthread_mutex_lock(&lock);
    struct rondo__lite **link = &newest;
    while (*link != lite)
        link = &(*link)->older;
    *link = lite->older;
    pthread_mutex_unlock(&lock);
}
