/* A sign-up takes 50 ms, and has side effects of 800, 400 and 300 ms. Done in line, the user waits
 * for all of it. Handed to a pool, the side effects happen after the answer. */
#include <rondo/rondo.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int send_welcome_mail(void *user)
{
    rondo_sleep(RONDO_MS(800));
    printf("  mailed %s\n", (char *)user);
    return 0;
}

static int grant_coupon(void *user)
{
    rondo_sleep(RONDO_MS(400));
    printf("  granted %s a coupon\n", (char *)user);
    return 0;
}

static int record_statistics(void *user)
{
    rondo_sleep(RONDO_MS(300));
    printf("  counted %s\n", (char *)user);
    return 0;
}

static void save_account(void)
{
    rondo_sleep(RONDO_MS(50));
}

static void sign_up_in_line(char *user)
{
    save_account();
    send_welcome_mail(user);
    grant_coupon(user);
    record_statistics(user);
}

/* The task outlives the request, so it gets its own copy of the name. */
static void later(rondo_pool *pool, const char *what, rondo_fn fn, const char *user)
{
    rondo_task task = {.name = what, .fn = fn, .arg = strdup(user), .cleanup = free};
    if (!task.arg || rondo_submit_task(pool, &task) < 0) {
        fprintf(stderr, "no %s for %s: %s\n", what, user, task.arg ? rondo_error() : "no memory");
        free(task.arg);
    }
}

static void sign_up(rondo_pool *pool, const char *user)
{
    save_account();
    later(pool, "welcome mail", send_welcome_mail, user);
    later(pool, "coupon", grant_coupon, user);
    later(pool, "statistics", record_statistics, user);
}

static void report(const char *how, int64_t start)
{
    printf("%s: answered in %.0f ms\n", how, (double)(rondo_now() - start) / 1e6);
}

int main(void)
{
    rondo_runtime *rt = NULL;
    rondo_pool *pool;
    rondo_pool_options options = {.name = "effects", .core_size = 8, .queue_capacity = 200};
    if (rondo_open(&rt, NULL) < 0 || rondo_pool_create(rt, &pool, &options) < 0) {
        fprintf(stderr, "%s\n", rondo_error());
        rondo_close(rt);
        return 1;
    }

    int64_t start = rondo_now();
    sign_up_in_line("first-user");
    report("in line", start);

    start = rondo_now();
    sign_up(pool, "second-user");
    report("with a pool", start);

    int error = rondo_shutdown(rt, RONDO_S(10)); /* lets the side effects finish */
    rondo_close(rt);
    return error ? 1 : 0;
}
