/* How late functions start, and the CPU time that the process spends meanwhile. */
#ifndef BENCH_TIMER_LATENESS_H
#define BENCH_TIMER_LATENESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Forgets all samples and makes room for `capacity`, while no thread records. */
void lateness_reset(size_t capacity);

/* From any thread. A sample beyond the capacity is a firing too many, and fails the run. */
void lateness_record(int64_t lateness);

size_t lateness_count(void);

/* CPU use counts from this call. */
void lateness_begin(void);

/* Sleeps until `last_due`, and then until the capacity is reached. False if it gives up. */
bool lateness_await(int64_t last_due);

/* Prints members of a JSON object, once no thread records. Returns how many samples were early. */
size_t lateness_print(void);

#endif
