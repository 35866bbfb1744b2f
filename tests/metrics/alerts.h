/* Waiting for alerts, and for the monitor to have no more to say. */
#ifndef TESTS_METRICS_ALERTS_H
#define TESTS_METRICS_ALERTS_H

#include "metrics/scrape.h"

/* Longer than the time between two of the monitor's looks. */
#define A_LOOK RONDO_MS(130)

static inline bool keeper_sleeps_through_a_look(void)
{
    int64_t before = sum_over_threads("rondo-keeper", time_on_cpu);
    rondo_sleep(A_LOOK);
    return sum_over_threads("rondo-keeper", time_on_cpu) == before &&
           sum_over_threads("rondo-keeper", is_asleep) == 1;
}

static inline void wait_for_doze(void)
{
    eventually(keeper_sleeps_through_a_look());
}

static inline void expect_alerts(rondo_alert_kind kind, int begun, int ended, const char *words)
{
    eventually(alerts_told(kind, true) >= begun && alerts_told(kind, false) >= ended);
    assert_int_equal(alerts_told(kind, true), begun);
    assert_int_equal(alerts_told(kind, false), ended);
    assert_contains(last_alert(kind).message, words);
}

#endif
