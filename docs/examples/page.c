/* A page needs four look-ups of 50 ms each. Made together, they take about 50 ms. */
#include <rondo/rondo.h>

#include <stdio.h>
#include <stdlib.h>

#define PARTS 4

static int look_up(const char *part, int user)
{
    rondo_sleep(RONDO_MS(50));
    char *text;
    if (asprintf(&text, "%s of user %d, for request %s", part, user, rondo_context_get("trace")) <
        0)
        return -ENOMEM;
    return rondo_return_value(text, free);
}

RONDO_ASYNC(look_up, const char *, int);

static int show_page(rondo_runtime *rt, int user)
{
    static const char *const names[PARTS] = {"profile", "orders", "coupons", "messages"};
    rondo_future *parts[PARTS] = {0};
    rondo_future *page = NULL;
    int code = 0;
    for (int i = 0; i < PARTS && code == 0; i++)
        code = look_up_async(rondo_pool_find(rt, "default"), &parts[i], names[i], user);
    if (code == 0)
        code = rondo_future_all(rt, &page, parts, PARTS);
    if (code == 0 && rondo_future_wait(page, RONDO_S(10), &code) < 0)
        code = -ETIMEDOUT;

    /* Safe after a time-out too: a value is freed once its task has ended and its handle is gone.
     */
    for (int i = 0; i < PARTS; i++) {
        if (code == 0)
            puts(rondo_future_value(parts[i]));
        rondo_future_release(parts[i]);
    }
    rondo_future_release(page);
    return code;
}

int main(void)
{
    rondo_runtime *rt = NULL;
    int64_t start = rondo_now();
    bool failed = rondo_open(&rt, NULL) < 0 || rondo_context_set("trace", "7f3a") < 0 ||
                  show_page(rt, 42) < 0;
    if (failed)
        fprintf(stderr, "%s\n", rondo_error());
    else
        printf("answered in %.0f ms\n", (double)(rondo_now() - start) / 1e6);
    rondo_context_clear();
    rondo_close(rt);
    return failed;
}
