#include "history.h"

#include "scheduler/model.h"

#include <limits.h>
#include <stdio.h>

#define MOST_CALLS 64

static struct call calls[MOST_CALLS];
static int call_count;
static int moment;

struct plain_queue {
    uint64_t explained; /* a bit for each call */
    int head;
    int tail;
    bool closed;
};

/* Shared by all plain queues, since the search only overwrites what it has backed out of. */
static uintptr_t items[MOST_CALLS];

void history_reset(void)
{
    call_count = 0;
    moment = 0;
}

struct call *history_begin(void)
{
    MODEL_REQUIRE(call_count < MOST_CALLS, "the history is too long");
    calls[call_count] = (struct call){.thread = model_self(), .began = moment++};
    return &calls[call_count++];
}

void history_end(struct call *call, enum answer answer)
{
    call->answer = answer;
    call->ended = moment++;
}

static bool gives_same_answer(struct plain_queue *queue, const struct call *call)
{
    int length = queue->tail - queue->head;
    switch (call->answer) {
    case PUSHED:
        items[queue->tail++] = call->item;
        return !queue->closed && length < call->most_capacity;
    case WAS_FULL:
        return !queue->closed && length >= call->least_capacity;
    case WAS_CLOSED:
        return queue->closed;
    case POPPED:
        return length > 0 && items[queue->head++] == call->item;
    case WAS_EMPTY:
        return length == 0;
    case WAS_NOT_EMPTY:
        return length > 0;
    default:
        queue->closed = true;
        return true;
    }
}

/* Tries as the next call each one that began before any of the others ended. */
static bool can_explain_rest(struct plain_queue queue) /* NOLINT(misc-no-recursion) */
{
    int first_end = INT_MAX;
    for (int i = 0; i < call_count && calls[i].began < first_end; i++) {
        uint64_t bit = UINT64_C(1) << i;
        if (queue.explained & bit)
            continue;
        if (calls[i].ended < first_end)
            first_end = calls[i].ended;
        struct plain_queue after = queue;
        after.explained |= bit;
        if (gives_same_answer(&after, &calls[i]) && can_explain_rest(after))
            return true;
    }
    return first_end == INT_MAX;
}

void history_judge(void)
{
    static const char *const words[] = {"pushed", "full",      "closed", "popped",
                                        "empty",  "not empty", "close"};
    if (can_explain_rest((struct plain_queue){0}))
        return;
    for (const struct call *call = calls; call < calls + call_count; call++)
        printf("\n  from %d to %d, thread %d: %s %d", call->began, call->ended, call->thread,
               words[call->answer], (int)call->item);
    printf("\n");
    model_fail("no sequential queue gives these answers");
}
