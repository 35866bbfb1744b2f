#include "base/thread.h"

#include "base/compiler.h"
#include "base/error.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>

#define NAME_SIZE 16

/* The kernel kills a process whose thread faults with the signal blocked, past any handler. */
static void asynchronous_signals(sigset_t *signals)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < RONDO__COUNT(faults); i++)
        sigdelset(signals, faults[i]);
}

int rondo_without_signals(rondo_fn fn, void *arg)
{
    if (!fn)
        return RONDO__FAIL_NULL("fn");
    sigset_t blocked;
    sigset_t before;
    asynchronous_signals(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int result = fn(arg);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

struct birth {
    pthread_t *thread;
    size_t stack_size;
    void *(*body)(void *);
    void *arg;
};

static int create(void *arg)
{
    const struct birth *birth = arg;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    size_t least = (size_t)PTHREAD_STACK_MIN; /* 128 KiB on AArch64 */
    int error = birth->stack_size
                    ? pthread_attr_setstacksize(
                          &attributes, birth->stack_size > least ? birth->stack_size : least)
                    : 0;
    if (!error)
        error = pthread_create(birth->thread, &attributes, birth->body, birth->arg);
    pthread_attr_destroy(&attributes);
    return error ? rondo__fail_system(-error, "cannot start a thread") : 0;
}

/* A thread inherits its creator's mask, so there is no moment at which a signal could reach it. */
int rondo__thread_start(pthread_t *thread, size_t stack_size, void *(*body)(void *), void *arg)
{
    struct birth birth = {.stack_size = stack_size, .body = body, .arg = arg};
    birth.thread = thread;
    return rondo_without_signals(create, &birth);
}

void rondo__thread_name(const char *prefix, unsigned number)
{
    char digits[NAME_SIZE] = "";
    int width = number ? snprintf(digits, sizeof digits, "%u", number) : 0;
    char name[2 * NAME_SIZE];
    snprintf(name, sizeof name, "%.*s%s", NAME_SIZE - 1 - width, prefix, digits);
    pthread_setname_np(pthread_self(), name);
}
