/* A user's program. It is built as C and as C++, and exits 0 if its tasks ran. */
#include <rondo/rondo.h>

#include <stdio.h>

static int set_answer(void *answer)
{
    *(int *)answer = 42;
    return 0;
}

static int six(void)
{
    return 6;
}
RONDO_ASYNC(six);

static int multiply(int a, const int *b)
{
    return a * *b;
}
RONDO_ASYNC(multiply, int, const int *);

static int result_of(rondo_future *future)
{
    int result = 0;
    rondo_future_wait(future, RONDO_FOREVER, &result);
    rondo_future_release(future);
    return result;
}

static int answer_by_typed_calls(rondo_pool *pool)
{
    const int seven = 7;
    rondo_future *future = NULL;
    six_async(pool, &future);
    int factor = result_of(future);
    multiply_async(pool, &future, factor, &seven);
    return result_of(future);
}

int main(void)
{
    int answer = 0;
    rondo_runtime *rt = NULL;
    if (rondo_open(&rt, NULL) || rondo_submit(rondo_pool_find(rt, "default"), set_answer, &answer))
        fprintf(stderr, "%s\n", rondo_error());
    int typed_answer = answer_by_typed_calls(rondo_pool_find(rt, "default"));
    rondo_close(rt);
    return answer == 42 && typed_answer == 42 ? 0 : 1;
}
