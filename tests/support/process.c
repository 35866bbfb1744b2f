#include "support/process.h"

#include <dirent.h>
#include <linux/io_uring.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *thread_status(pid_t thread, const char *field)
{
    static _Thread_local char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%d/status", thread);
    FILE *status = fopen(line, "re");
    if (!status)
        return "";
    bool found = false;
    while (!found && fgets(line, sizeof line, status))
        found = starts_with(line, field) && line[strlen(field)] == ':';
    fclose(status);
    line[strcspn(line, "\n")] = '\0';
    return found ? line + strlen(field) + strlen(":\t") : "";
}

int64_t sum_over_threads(const char *prefix, int64_t (*measure)(pid_t thread))
{
    int64_t sum = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && (!*prefix || starts_with(thread_status(thread, "Name"), prefix)))
            sum += measure ? measure(thread) : 1;
    }
    closedir(threads);
    return sum;
}

int64_t is_asleep(pid_t thread)
{
    return *thread_status(thread, "State") == 'S';
}

int64_t time_on_cpu(pid_t thread)
{
    /* The kernel's MAKE_THREAD_CPUCLOCK(thread, CPUCLOCK_SCHED): libc wants a pthread_t. */
    clockid_t clock = (clockid_t)(~(unsigned)thread << 3 | 6);
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int count_threads(void)
{
    return (int)strtol(thread_status(getpid(), "Threads"), NULL, 10);
}

int count_descriptors(const char *kind)
{
    int count = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char target[256] = "";
        count += readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
                 strstr(target, kind);
    }
    closedir(descriptors);
    return count;
}

/* In a child, since closing a ring interrupts a later system call of the thread that made it. */
bool kernel_allows_io_uring(void)
{
    struct io_uring_params ring = {.flags =
                                       IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN};
    pid_t child = fork();
    if (child == 0)
        _exit(syscall(SYS_io_uring_setup, 1, &ring) < 0);
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
}
