/* Three replicas schedule the same job, and each occurrence runs on one of them. Here they are
 * three runtimes on one SQLite file. On three hosts, only the URL would differ. */
#include <rondo/cluster.h>

#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REPLICAS 3
#define DIGESTS 3

static sem_t sent;
static _Atomic int64_t last_due;
static atomic_int repeats;

static int send_digest(void *replica)
{
    static atomic_int count;
    int64_t due = rondo_current_run()->due;
    repeats += llabs(due - atomic_exchange(&last_due, due)) < RONDO_MS(100);
    int number = ++count;
    if (number <= DIGESTS)
        printf("digest %d is sent by replica %s\n", number, (const char *)replica);
    return sem_post(&sent);
}

static int start_replica(rondo_runtime **rt, void *name)
{
    rondo_store *store;
    int error = rondo_open(rt, NULL);
    if (error || (error = rondo_store_open(*rt, &store, "sqlite:replicas.db")))
        return error;
    rondo_job_options digest = {
        .name = "digest",
        .fn = send_digest,
        .arg = name,
        .fixed_rate = RONDO_MS(200),
        .lock = rondo_store_locker(store),
    };
    return rondo_schedule(*rt, NULL, &digest);
}

static int run_replicas(void)
{
    char names[REPLICAS][2] = {"A", "B", "C"};
    rondo_runtime *replicas[REPLICAS] = {NULL};
    int error = 0;
    for (int i = 0; i < REPLICAS && !error; i++)
        error = start_replica(&replicas[i], names[i]);
    if (error)
        fprintf(stderr, "%s\n", rondo_error());
    for (int i = 0; i < DIGESTS && !error; i++)
        sem_wait(&sent);
    for (int i = 0; i < REPLICAS; i++)
        rondo_close(replicas[i]);
    return error;
}

int main(void)
{
    char directory[] = "/tmp/replicas-XXXXXX";
    if (sem_init(&sent, 0, 0) != 0 || !mkdtemp(directory) || chdir(directory) != 0) {
        perror(directory);
        return 1;
    }
    int error = run_replicas();
    if (!error)
        printf("%d sent twice\n", repeats);
    unlink("replicas.db");
    rmdir(directory);
    return error != 0;
}
