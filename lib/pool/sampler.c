#include "pool/sampler.h"

#include "base/clock.h"

#define SAMPLE_COST RONDO_MS(1) /* each sample uses this much of the budget, which time refills */
#define MOST_SAVED RONDO_S(1)
#define QUIET_SPELL (16 * SAMPLE_COST)
#define LONGEST_LOG_STRIDE 10

uint64_t rondo__sampler_stamp(struct rondo__sampler *sampler)
{
    int64_t now = rondo_now();
    int64_t saved = now - atomic_load_explicit(&sampler->paid_until, memory_order_relaxed);
    unsigned log_stride =
        atomic_load_explicit(&sampler->last_stamp, memory_order_relaxed) & RONDO__STAMP_STRIDE_MASK;
    if (saved < 0)
        log_stride += log_stride < LONGEST_LOG_STRIDE;
    else if (saved < QUIET_SPELL / 2)
        log_stride -= log_stride > 0;
    else
        log_stride = 0;
    return (uint64_t)rondo__stamp_time((uint64_t)now) | log_stride;
}

void rondo__sampler_commit(struct rondo__sampler *sampler, uint64_t number, uint64_t stamp)
{
    int64_t now = rondo__stamp_time(stamp);
    int64_t paid = atomic_load_explicit(&sampler->paid_until, memory_order_relaxed);
    int64_t cost = atomic_load(&sampler->frugal) ? 10 * SAMPLE_COST : SAMPLE_COST;
    paid = rondo__min(rondo__max(paid, now - MOST_SAVED) + cost, now + 2 * cost);
    atomic_store_explicit(&sampler->paid_until, paid, memory_order_relaxed);
    atomic_store_explicit(&sampler->last_stamp, stamp, memory_order_relaxed);

    /* The clock's noise varies the step around the stride, or a load in which every second task
     * is slow would show only one kind. */
    uint64_t stride = rondo__stamp_weight(stamp);
    uint64_t spread = stride / 2;
    uint64_t step = stride - spread + (uint64_t)now / 16 % (2 * spread + 1);
    atomic_store_explicit(&sampler->next, number + step, memory_order_relaxed);
}

void rondo__sampler_restart(struct rondo__sampler *sampler, int64_t quiet_for)
{
    if (quiet_for > QUIET_SPELL)
        atomic_store_explicit(&sampler->next, 0, memory_order_relaxed);
}
