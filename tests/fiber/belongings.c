/* What is a task's own is as it left it after a suspension, and no other task sees it. */
#include "support/virtual.h"

#include <fenv.h>
#include <math.h>
#include <sched.h>

#define TASKS 12

static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
static _Thread_local intptr_t decoration;
static atomic_int captures;

static void *capture(void *user)
{
    (void)user;
    captures++;
    return (void *)decoration;
}

static void *enter(void *state, void *user)
{
    (void)user;
    intptr_t replaced = decoration;
    decoration = (intptr_t)state;
    return (void *)replaced;
}

static void leave(void *replaced, void *user)
{
    enter(replaced, user);
}

static void release(void *state, void *user)
{
    (void)state, (void)user;
    captures--;
}

static void take_on(int number)
{
    char text[16];
    snprintf(text, sizeof text, "%d", number);
    rondo_context_set("number", text);
    decoration = number;
}

static bool has_taken_on(int number)
{
    const char *text = rondo_context_get("number");
    return text && strtol(text, NULL, 10) == number && decoration == number;
}

static bool keeps(int number)
{
    bool kept = has_taken_on(number);
    for (int i = 0; i < 6 && kept; i++)
        kept = (i % 2 ? rondo_yield() : rondo_sleep(RONDO_US(20))) == 0 && has_taken_on(number);
    return kept;
}

struct heir {
    rondo_pool *pool;
    int number;
    int depth;
};

static int inherit(void *arg)
{
    struct heir heir = *(struct heir *)arg;
    if (!keeps(heir.number))
        return -EILSEQ;
    take_on(heir.number += 100);
    rondo_future *child = NULL;
    if (heir.depth-- > 0 && (rondo_async(heir.pool, &child, inherit, &heir) || join(child)))
        return -ECHILD;
    return keeps(heir.number) ? 0 : -EILSEQ;
}

static void check_heirs(rondo_pool_options options, int depth)
{
    static const rondo_decorator decorator = {capture, enter, leave, release};
    assert_ok(open_runtime((rondo_options){.decorator = &decorator}));
    rondo_pool *pool = new_pool_with(options);
    struct latch *latch = suspend_tasks(pool, options.max_size - TASKS);
    rondo_future *futures[TASKS];
    for (int i = 0; i < TASKS; i++) {
        take_on(i + 1);
        futures[i] = start(pool, .fn = inherit, .arg = &(struct heir){pool, i + 1, depth},
                           .arg_size = sizeof(struct heir));
    }
    rondo_context_clear();
    for (int i = 0; i < TASKS; i++)
        assert_ends(futures[i], 0);
    latch_open(latch);
    wait_idle(pool);
    eventually(captures == 0);
}

TEST(context_and_decoration_outlast_suspensions)
{
    check_heirs((rondo_pool_options){.virtual_threads = true, .core_size = 1, .max_size = 20}, 0);
}

TEST(they_do_in_children_that_a_parent_runs)
{
    check_heirs((rondo_pool_options){.virtual_threads = true, .core_size = 1, .max_size = TASKS},
                3);
}

TEST(they_do_in_tasks_that_the_caller_runs)
{
    check_heirs((rondo_pool_options){.virtual_threads = true,
                                     .core_size = 2,
                                     .max_size = TASKS,
                                     .queue_capacity = RONDO_HAND_OFF},
                3);
}

/* fegetround() reads only one of x86's two units. */
static __attribute__((noinline)) double tenths(void)
{
    volatile double one = 1;
    volatile double up = one / 10;
    volatile double down = -one / 10;
    volatile double sum = up * 2 + down * 4;
    return sum;
}

static int keep_modes(void *arg)
{
    int number = (int)(intptr_t)arg;
    char text[16];
    snprintf(text, sizeof text, "error %d", number);
    if (fegetround() != FE_TONEAREST)
        return -EDOM;
    fesetround(roundings[number % 4]);
    volatile double before = tenths();
    rondo_fail(-EIO, "%s", text);
    bool kept = true;
    for (int i = 0; i < 20 && kept; i++) {
        errno = number;
        kept = (i % 2 ? rondo_yield() : rondo_sleep(RONDO_US(20))) == 0 && errno == number &&
               strcmp(rondo_error(), text) == 0 && fegetround() == roundings[number % 4] &&
               !islessgreater(tenths(), before);
    }
    fesetround(FE_TONEAREST);
    return kept ? 0 : -EILSEQ;
}

TEST(errno_the_error_and_the_rounding_mode_are_a_tasks_own)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    rondo_future *futures[TASKS];
    for (intptr_t i = 0; i < TASKS; i++)
        futures[i] = start(pool, .fn = keep_modes, .arg = (void *)(i + 1));
    gate_open(gate);
    for (int i = 0; i < TASKS; i++)
        assert_ends(futures[i], 0);
}

/* More values than there are registers for a callee to preserve, of both kinds. */
static __attribute__((noinline)) uint64_t churn(uint64_t seed, int (*between)(void))
{
#define EACH(op) op(1) op(2) op(3) op(4) op(5) op(6) op(7) op(8) op(9) op(10) op(11) op(12)
#define DECLARE(n)                                                                                 \
    uint64_t whole##n = seed * (n);                                                                \
    double real##n = (double)seed / (n);
#define STIR(n)                                                                                    \
    whole##n = whole##n * 3 + seed, real##n = real##n / 2 + (double)(seed & 255), seed ^= whole##n;
#define ADD(n) seed += whole##n + (uint64_t)real##n;
    EACH(DECLARE)
    for (int i = 0; i < 20 && between() == 0; i++) {
        EACH(STIR)
    }
    EACH(ADD)
    return seed;
}

static int keep_registers(void *seed)
{
    return churn((uintptr_t)seed, rondo_yield) == churn((uintptr_t)seed, sched_yield) ? 0 : -EILSEQ;
}

TEST(so_are_its_registers)
{
    rondo_pool *pool = virtual_pool(.core_size = 1);
    struct gate *gate = occupy(pool, 1);
    rondo_future *first = start(pool, .fn = keep_registers, .arg = (void *)12345);
    rondo_future *second = start(pool, .fn = keep_registers, .arg = (void *)999);
    gate_open(gate);
    assert_ends(first, 0);
    assert_ends(second, 0);
}
