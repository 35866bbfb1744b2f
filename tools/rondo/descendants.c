#include "descendants.h"

#include <glob.h>
#include <rondo/io.h>
#include <rondo/rondo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* 0 if it has gone. The file starts "PID (NAME) STATE PARENT", and a name may hold anything. */
static pid_t parent_of(pid_t process)
{
    char path[32];
    char text[128] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *name_end = fread(text, 1, sizeof text - 1, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

static bool is_descendant(pid_t process)
{
    pid_t self = getpid();
    do
        process = parent_of(process);
    while (process > 0 && process != self);
    return process == self;
}

/* With SIGCHLD ignored, as it may have been inherited, exit statuses would be thrown away. */
int adopt_descendants(void)
{
    signal(SIGCHLD, SIG_DFL);
    if (parent_of(getpid()) != getppid() || access("/proc/self", F_OK) != 0)
        return rondo_fail(-ENOENT, "cannot follow a command's processes: mount /proc");
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return rondo_fail(-errno, "cannot follow a command's processes: %s", strerror(errno));
    return 0;
}

/* They are listed first, so that what one starts in order to clean up is left to do so. */
void signal_descendants(int signal)
{
    glob_t all = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++) {
        pid_t process = (pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        if (is_descendant(process))
            kill(process, signal);
    }
    globfree(&all);
}

/* Again and again, as one may have forked meanwhile. The pauses grow for one that will not die. */
void kill_descendants(void)
{
    for (int64_t pause = RONDO_MS(1);; pause += pause < RONDO_S(1) ? pause : 0) {
        signal_descendants(SIGKILL);
        rondo_sleep(pause);
        pid_t reaped;
        while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (reaped < 0)
            return;
    }
}
