#include "overload/results.h"

#include "common/clock.h"
#include "common/cpu.h"
#include "common/must.h"

#include <math.h>
#include <sys/param.h>
#include <sys/utsname.h>

static double throughput(const struct record *record)
{
    return (double)record->finished_in_overload * SECOND / (double)record->scenario->overload;
}

static double on_time(const struct record *record)
{
    return record_share(record, record->on_time);
}

static double p50(const struct record *record)
{
    return record_delay_quantile(record, 0.5);
}

static double p99(const struct record *record)
{
    return record_delay_quantile(record, 0.99);
}

static double p999(const struct record *record)
{
    return record_delay_quantile(record, 0.999);
}

static double drops(const struct record *record)
{
    return (double)(record->dropped + record->rejected);
}

static double peak_depth(const struct record *record)
{
    return (double)record->peak[DEPTH];
}

static double peak_heap(const struct record *record)
{
    return (double)record->peak[HEAP];
}

/* The first quarter is left out, because a bounded queue is then still filling. */
static double heap_growth(const struct record *record)
{
    const struct phase *overload = &record->scenario->phases[OVERLOAD];
    int64_t quarter = record->scenario->overload / 4;
    return record_highest(record, HEAP, overload->end - quarter, overload->end) -
           record_highest(record, HEAP, overload->begin + quarter, overload->begin + 2 * quarter);
}

static double peak_resident(const struct record *record)
{
    return (double)record->peak_resident;
}

static double peak_threads(const struct record *record)
{
    return (double)record->peak[THREADS];
}

static double peak_lag(const struct record *record)
{
    return (double)record->peak[LAG];
}

/* In whole milliseconds. Infinite if tasks were still being missed in the last 2% of the phase, or
 * none was on time afterwards. */
static double recovery(const struct record *record)
{
    const struct phase *phase = &record->scenario->phases[RECOVERY];
    int64_t taken = MAX(record->last_miss - phase->begin, 0) / MILLISECOND * MILLISECOND;
    bool recovered =
        record->last_hit > record->last_miss && taken < (phase->end - phase->begin) / 50 * 49;
    return recovered ? (double)taken : INFINITY;
}

const struct figure figures[] = {
    {"tasks/s", "throughput", "Tasks finished a second during the overload, late ones included.",
     .quantity = COUNT, .of = throughput},
    {"on time", "on_time_share", "The share of all tasks sent that finished within the deadline.",
     .quantity = SHARE, .of = on_time},
    {"p50", "p50_ns", "Median delay of the finished tasks, from intended send time to finish.",
     .quantity = TIME, .of = p50},
    {"p99", "p99_ns", "The 99th percentile of that delay.", .quantity = TIME, .of = p99},
    {"p99.9", "p999_ns", "The 99.9th percentile of that delay.", .quantity = TIME, .of = p999},
    {"drops", "drops", "Tasks that never finished: rejected, discarded or expired.",
     .quantity = COUNT, .of = drops},
    {"depth", "peak_depth", "The most tasks in the queue, or threads without a connection.",
     .quantity = COUNT, .of = peak_depth},
    {"heap", "peak_heap_bytes", "The most memory allocated, by jemalloc's statistics.",
     .quantity = BYTES, .of = peak_heap},
    {"growth", "heap_growth_bytes",
     "The peak heap in the last quarter of the overload, less that in its second quarter.",
     .quantity = BYTES, .of = heap_growth, .detail = true},
    {"resident", "peak_resident_bytes", "The most resident memory, which includes thread stacks.",
     .quantity = BYTES, .of = peak_resident, .detail = true},
    {"threads", "peak_threads", "The most worker threads.", .quantity = COUNT, .of = peak_threads},
    {"lag", "peak_lag_ns", "How far the sender fell behind. Its backlog is in no depth or heap.",
     .quantity = TIME, .of = peak_lag},
    {"recovery", "recovery_ns", "From the end of the overload until every task sent is on time.",
     .quantity = TIME, .of = recovery},
    {0},
};

struct label figure_label(const struct figure *figure, const struct result *result)
{
    return measured_label(figure->quantity, figure->of(result->record));
}

void result_write_notes(const struct result *result, FILE *out, const char *before,
                        const char *after)
{
    const struct record *record = result->record;
    const char *notes[] = {
        record->hit_thread_cap ? "ran out of threads (--thread-cap), and rejected tasks" : NULL,
        record->hit_memory_limit ? "ran out of memory (--memory-limit), and rejected tasks" : NULL,
        record->hit_cut_off ? "had work left at twice --duration, which counts as dropped" : NULL,
    };
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i])
            fprintf(out, "%s%s %s.%s", before, result->contender->name, notes[i], after);
}

static struct label processor_name(void)
{
    struct label name = label_of("unnamed processor");
    FILE *info = fopen("/proc/cpuinfo", "re");
    if (!info)
        return name;
    /* The pattern admits nothing that HTML or JSON would have to escape. */
    char line[256];
    while (fgets(line, sizeof line, info))
        if (sscanf(line, "model name : %95[A-Za-z0-9 ()@./-]", name.text) == 1)
            break;
    fclose(info);
    return name;
}

static const char *backend_clause(const struct results *results)
{
    for (int i = 0; i < results->count; i++)
        if (results->each[i].record->backend)
            return results->each[i].record->backend == RONDO_EPOLL ? " on epoll" : " on io_uring";
    return "";
}

char *results_machine(const struct results *results)
{
    struct utsname system;
    must(uname(&system) < 0 ? errno : 0, "uname");
    return must_format("%d CPUs (%s), Linux %s, Rondo %s%s", cpu_count(), processor_name().text,
                       system.release, rondo_version(), backend_clause(results));
}
