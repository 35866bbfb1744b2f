#include "common/cpu.h"

#include "common/must.h"

#include <dirent.h>
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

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

/* Thread 0 is the caller. */
static void pin_thread(pid_t thread, int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = first; i < first + count; i++)
        CPU_SET(usable_cpus[i % usable_count], &set);
    if (sched_setaffinity(thread, sizeof set, &set) < 0)
        err(EXIT_FAILURE, "pinning a thread");
}

void pin_to_cpus(int first, int count)
{
    pin_thread(0, first, count);
}

void reserve_a_cpu(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        err(EXIT_FAILURE, "listing threads");
    for (struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            pin_thread((pid_t)strtol(entry->d_name, NULL, 10), 1,
                       usable_count > 1 ? usable_count - 1 : 1);
    closedir(threads);
    pin_to_cpus(0, 1);
}
