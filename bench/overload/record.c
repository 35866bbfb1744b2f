#include "overload/record.h"

#include "common/clock.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

static const double bucket_ratio = 1.005;

struct record *record_create(const struct scenario *scenario)
{
    struct record *record =
        mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (record == MAP_FAILED)
        err(EXIT_FAILURE, "mapping a record");
    record->scenario = scenario;
    for (enum series series = DELAY; series < SERIES; series++)
        for (int slot = 0; slot < SLOTS; slot++)
            record->timeline[series][slot] = NO_SAMPLE;
    return record;
}

static void raise_to(_Atomic int64_t *highest, int64_t value)
{
    int64_t seen = *highest;
    while (seen < value && !atomic_compare_exchange_weak(highest, &seen, value))
        continue;
}

/* SLOTS or more while a backlog outlasts the load. */
static int slot_at(const struct record *record, int64_t time)
{
    return (int)(time * SLOTS / record->scenario->duration);
}

void record_sample(struct record *record, enum series series, int64_t time, int64_t value)
{
    int slot = slot_at(record, time);
    if (slot < SLOTS)
        raise_to(&record->timeline[series][slot], value);
    raise_to(&record->peak[series], value);
}

static void count_on_time(struct record *record, int64_t intended, int64_t time)
{
    int slot = slot_at(record, time);
    if (slot < SLOTS)
        record->timeline[GOODPUT][slot]++;
    record->on_time++;
    raise_to(&record->last_hit, intended);
}

static int bucket_of(int64_t delay)
{
    return (int)MIN(lround(log((double)MAX(delay, 1)) / log(bucket_ratio)), DELAY_BUCKETS - 1);
}

void record_finished(struct record *record, int64_t intended, int64_t time)
{
    int64_t delay = time - intended;
    record->finished++;
    record->delays[bucket_of(delay)]++;
    record_sample(record, DELAY, intended, delay);

    const struct phase *overload = &record->scenario->phases[OVERLOAD];
    if (time >= overload->begin && time < overload->end)
        record->finished_in_overload++;

    if (delay <= record->scenario->deadline)
        count_on_time(record, intended, time);
    else
        raise_to(&record->last_miss, intended);
}

void record_dropped(struct record *record, int64_t intended)
{
    record->dropped++;
    raise_to(&record->last_miss, intended);
}

void record_rejected(struct record *record, int64_t intended)
{
    record->rejected++;
    raise_to(&record->last_miss, intended);
}

double record_share(const struct record *record, int64_t tasks)
{
    return (double)tasks / (double)MAX(record->sent, 1);
}

double record_delay_quantile(const struct record *record, double share)
{
    int64_t rank = llround(ceil(share * (double)record->finished));
    for (int bucket = 0; rank > 0 && bucket < DELAY_BUCKETS; bucket++) {
        rank -= record->delays[bucket];
        if (rank <= 0)
            return round(pow(bucket_ratio, bucket));
    }
    return NAN;
}

double record_point(const struct record *record, enum series series, int slot)
{
    int64_t value = record->timeline[series][slot];
    if (series == GOODPUT)
        return (double)value * SECOND * SLOTS / (double)record->scenario->duration;
    return value == NO_SAMPLE ? NAN : (double)value;
}

double record_highest(const struct record *record, enum series series, int64_t begin, int64_t end)
{
    double highest = NAN;
    for (int slot = slot_at(record, begin); slot < slot_at(record, end); slot++)
        highest = fmax(highest, record_point(record, series, slot));
    return highest;
}
