/* Usage: PROGRAM quick|deep [PREFIX [BUG]]
 *
 * Runs the checks whose names begin with PREFIX, with a planted bug switched on if one is named. */
#include "internal.h"

#include "checks.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *planted_bug = "";

bool model_bug_is(const char *name)
{
    return strcmp(name, planted_bug) == 0;
}

void model_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("FAULT: ");
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    threads_print_schedule();
    exit(MODEL_FOUND_A_FAULT);
}

static void report_crash(int number)
{
    model_fail("crash with signal %d", number);
}

static void run_check(const struct model_check *check, struct model_effort effort)
{
    printf("%-32s ", check->name);
    fflush(stdout);
    /* The lower bounds come first, so that a fault is shown by its simplest schedule. */
    long runs = 0;
    for (int preemptions = 0; preemptions <= effort.preemptions; preemptions++)
        runs = search_all(check, preemptions);
    search_randomly(check, effort.random_runs);
    printf("%9ld schedules with up to %d preemptions, %6d random\n", runs, effort.preemptions,
           effort.random_runs);
}

int main(int argc, char **argv)
{
    bool deep = argc > 1 && strcmp(argv[1], "deep") == 0;
    const char *prefix = argc > 2 ? argv[2] : "";
    if (argc > 3)
        planted_bug = argv[3];
    const struct sigaction on_crash = {.sa_handler = report_crash};
    sigaction(SIGSEGV, &on_crash, NULL);
    sigaction(SIGBUS, &on_crash, NULL);

    int matches = 0;
    for (const struct model_check *const *list = all_checks; *list; list++) {
        for (const struct model_check *check = *list; check->name; check++) {
            if (strncmp(check->name, prefix, strlen(prefix)) != 0)
                continue;
            run_check(check, deep ? check->deep : check->quick);
            matches++;
        }
    }
    if (matches == 0)
        printf("no check begins with \"%s\"\n", prefix);
    return matches ? EXIT_SUCCESS : EXIT_FAILURE;
}
