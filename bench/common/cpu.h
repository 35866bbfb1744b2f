/* The CPUs that the process may use, and pinning threads to them. */
#ifndef BENCH_CPU_H
#define BENCH_CPU_H

/* Two lines of 64 bytes, since processors fetch them in pairs. */
#define CACHE_LINE 128

/* How many the process could use when it started. */
int cpu_count(void);

/* Confines this thread, and the threads that it then creates, to `count` of those CPUs, from the
 * one at index `first`. Indexes wrap around. */
void pin_to_cpus(int first, int count);

/* Gives this thread the first of them, and every other thread that now exists the rest. */
void reserve_a_cpu(void);

/* For each turn of a polling loop. */
static inline void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
