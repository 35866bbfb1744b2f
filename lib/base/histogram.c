#include "base/histogram.h"

#include "base/clock.h"

/* Each power of two is split in eight. The first sixteen buckets hold one value each. */
#define SPLIT_BITS 3
#define SPLIT (1U << SPLIT_BITS)
#define LAST_BUCKET (RONDO_HISTOGRAM_BUCKETS - 1)

static size_t bucket_of(uint64_t duration)
{
    unsigned shift = 63 - SPLIT_BITS - (unsigned)__builtin_clzll(duration | SPLIT);
    size_t bucket = (size_t)shift * SPLIT + (duration >> shift);
    return bucket < LAST_BUCKET ? bucket : LAST_BUCKET;
}

int64_t rondo_histogram_bound(size_t bucket)
{
    if (bucket >= LAST_BUCKET)
        return RONDO_FOREVER;
    size_t shift = bucket < SPLIT ? 0 : bucket / SPLIT - 1;
    return (int64_t)((bucket - shift * SPLIT + 1) << shift) - 1;
}

void rondo__histogram_add(struct rondo__histogram *histogram, int64_t duration, uint64_t weight)
{
    duration = rondo__max(duration, 0);
    int64_t max = atomic_load(&histogram->max);
    while (duration > max && !atomic_compare_exchange_weak(&histogram->max, &max, duration))
        continue;
    double sum = atomic_load(&histogram->sum);
    double added = (double)duration * (double)weight;
    while (!atomic_compare_exchange_weak(&histogram->sum, &sum, sum + added))
        continue;
    atomic_fetch_add(&histogram->buckets[bucket_of((uint64_t)duration)], weight);
}

void rondo__histogram_read(struct rondo__histogram *histogram, rondo_histogram *copy)
{
    copy->count = 0;
    for (size_t i = 0; i < RONDO_HISTOGRAM_BUCKETS; i++) {
        copy->buckets[i] = atomic_load(&histogram->buckets[i]);
        copy->count += copy->buckets[i];
    }
    copy->sum = atomic_load(&histogram->sum);
    copy->max = atomic_load(&histogram->max);
}

int64_t rondo_histogram_quantile(const rondo_histogram *histogram, double quantile)
{
    if (!histogram)
        return 0;
    uint64_t seen = 0;
    for (size_t i = 0; i < RONDO_HISTOGRAM_BUCKETS; i++) {
        seen += histogram->buckets[i];
        if (seen > 0 && (double)seen >= quantile * (double)histogram->count)
            return rondo__min(rondo_histogram_bound(i), histogram->max);
    }
    return histogram->max;
}
