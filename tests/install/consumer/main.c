/* A user's program. It is built as C and as C++, and exits 0 if a task ran. */
#include <rondo/rondo.h>

#include <stdio.h>

static int set_answer(void *answer)
{
    *(int *)answer = 42;
    return 0;
}

int main(void)
{
    int answer = 0;
    rondo_runtime *rt = NULL;
    if (rondo_open(&rt, NULL) || rondo_submit(rondo_pool_find(rt, "default"), set_answer, &answer))
        fprintf(stderr, "%s\n", rondo_error());
    rondo_close(rt);
    return answer == 42 ? 0 : 1;
}
