#include "support/test.h"

void keep_waiting(int64_t since, const char *condition, const char *file, int line)
{
    int64_t waited = rondo_now() - since;
    if (waited > PATIENCE) {
        print_error("never came true: %s\n", condition);
        _fail(file, line);
    }
    rondo_sleep(RONDO_US(10) + waited / 16);
}

void give_it_a_moment(void)
{
    rondo_sleep(RONDO_MS(10));
}

static void open_at_the_end(void *gate)
{
    gate_open(gate);
}

struct gate *new_gate(void)
{
    struct gate *gate = test_memory(sizeof *gate);
    sem_init(&gate->passes, 0, 0);
    before_closing(open_at_the_end, gate);
    return gate;
}

int gate_wait(void *gate)
{
    struct gate *self = gate;
    self->arrivals++;
    while (sem_wait(&self->passes) != 0)
        continue;
    if (self->open)
        gate_let_one_through(self);
    return 0;
}

void gate_wait_in_hook(void *gate)
{
    gate_wait(gate);
}

void gate_let_one_through(struct gate *gate)
{
    sem_post(&gate->passes);
}

void gate_open(struct gate *gate)
{
    gate->open = true;
    gate_let_one_through(gate);
}

static void *make_call(void *arg)
{
    struct background *call = arg;
    call->result = call->fn(call->arg);
    call->returned = true;
    return NULL;
}

static void join_at_the_end(void *call)
{
    result_of(call);
}

struct background *in_background(rondo_fn fn, void *arg)
{
    struct background *call = test_memory(sizeof *call);
    call->fn = fn;
    call->arg = arg;
    assert_int_equal(pthread_create(&call->thread, NULL, make_call, call), 0);
    before_closing(join_at_the_end, call);
    return call;
}

int result_of(struct background *call)
{
    eventually(call->returned);
    if (!call->joined)
        pthread_join(call->thread, NULL);
    call->joined = true;
    return call->result;
}
