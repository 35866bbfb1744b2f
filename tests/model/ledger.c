#include "ledger.h"

#include "scheduler/model.h"

#include "pool/suspend.h"

#include <limits.h>

#define MOST_TASKS 256

struct task {
    struct rondo__task essential; /* first, so that its address is the task's */
    rondo_pool *pool;
    char kind;
    int submitter;
    bool accepted;
    int ends;
    int cleanups;
};

struct ledger ledger;

static struct task tasks[MOST_TASKS];

static struct {
    int task_count;
    bool ordered;
    int gates_open;
    _Atomic uint32_t has_called;
    const struct task *last_started[MODEL_MAX_THREADS];
} books;

void ledger_reset(bool ordered)
{
    ledger = (struct ledger){0};
    books = (__typeof__(books)){.ordered = ordered};
}

void ledger_open_gate(void)
{
    books.gates_open++;
    model_wake(&books.gates_open, INT_MAX);
}

void ledger_call_the_suspended(void)
{
    atomic_store(&books.has_called, true);
    rondo__word_wake(&books.has_called, INT_MAX);
}

static int gates_before(const struct task *task)
{
    return task->kind == 'B' ? 2 : task->kind == 'b' || task->kind == 'V';
}

static int run_task(void *arg)
{
    struct task *task = arg;
    const struct task **last = &books.last_started[task->submitter];
    MODEL_REQUIRE(!books.ordered || !*last || *last < task, "a task overtook an earlier one");
    *last = task;
    ledger.started++;
    model_step(NULL, false, "a task");
    if (task->kind == 'f')
        ledger_submit(task->pool, 'F');
    while ((task->kind == 'v' || task->kind == 'V') && !atomic_load(&books.has_called) &&
           rondo__word_wait(&books.has_called, false, RONDO_FOREVER, RONDO__GIVE_UP) == 0)
        continue;
    ledger.at_gates++;
    while (books.gates_open < gates_before(task))
        model_wait(&books.gates_open, RONDO_FOREVER);
    ledger.at_gates--;
    ledger.finished++;
    task->ends++;
    return 0;
}

void ledger_note_drop(const rondo_task_report *report, void *unused)
{
    (void)unused;
    struct task *task = report->arg;
    MODEL_REQUIRE(task->kind != 'e' || report->outcome == RONDO_CANCELLED,
                  "a policy dropped an essential task");
    ledger.dropped++;
    task->ends++;
}

static void clean_up(void *arg)
{
    struct task *task = arg;
    MODEL_REQUIRE(task->ends == 1, "a cleanup came before its task's end");
    task->cleanups++;
}

static void end_essential(struct rondo__task *task, struct rondo__runner *runner,
                          rondo_outcome outcome, int code)
{
    (void)runner;
    (void)outcome;
    (void)code;
    clean_up(task);
}

static int hand_in(struct task *task)
{
    static const struct rondo__task_kind essential = {.end = end_essential, .essential = true};
    if (task->kind == 'c')
        return rondo_submit_task(task->pool,
                                 &(rondo_task){.fn = run_task, .arg = task, .cleanup = clean_up});
    if (task->kind != 'e')
        return rondo_submit(task->pool, run_task, task);
    task->essential = (struct rondo__task){.kind = &essential, .fn = run_task, .arg = task};
    return rondo__pool_post(task->pool, &task->essential) ? 0 : -ESHUTDOWN;
}

void ledger_submit(rondo_pool *pool, char kind)
{
    MODEL_REQUIRE(books.task_count < MOST_TASKS, "too many tasks");
    struct task *task = &tasks[books.task_count++];
    *task = (struct task){.pool = pool, .kind = kind, .submitter = model_self()};
    ledger.submitting++;
    int error = hand_in(task);
    ledger.submitting--;
    MODEL_REQUIRE(!error || error == -EAGAIN || error == -ESHUTDOWN || error == -ETIMEDOUT,
                  "a submit failed: %s", rondo_error());
    MODEL_REQUIRE(kind != 'F' || !error, "a follow-up was refused: %s", rondo_error());
    task->accepted = !error;
    ledger.accepted += !error;
    ledger.refused += error && kind != 'e';
    ledger.refused_as_full += error == -EAGAIN;
}

void ledger_audit(void)
{
    for (int i = 0; i < books.task_count; i++) {
        const struct task *task = &tasks[i];
        bool has_cleanup = task->accepted && (task->kind == 'c' || task->kind == 'e');
        MODEL_REQUIRE(task->ends == task->accepted && task->cleanups == has_cleanup,
                      "task %d was %s, and has %d ends and %d cleanups", i,
                      task->accepted ? "accepted" : "refused", task->ends, task->cleanups);
    }
}
