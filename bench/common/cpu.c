#include "common/cpu.h"

#include "common/must.h"

#include <pthread.h>
#include <sched.h>

static size_t usable_cpus[CPU_SETSIZE];
static int usable_count;

/* Before main(), while no thread has been pinned yet. */
__attribute__((constructor)) static void list_usable_cpus(void)
{
    cpu_set_t set;
    must(pthread_getaffinity_np(pthread_self(), sizeof set, &set), "reading the CPU affinity");
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &set))
            usable_cpus[usable_count++] = cpu;
}

int cpu_count(void)
{
    return usable_count;
}

void pin_to_cpus(int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = first; i < first + count; i++)
        CPU_SET(usable_cpus[i % usable_count], &set);
    must(pthread_setaffinity_np(pthread_self(), sizeof set, &set), "pinning a thread");
}
