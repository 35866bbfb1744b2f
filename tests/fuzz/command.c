/* What the `rondo` command reads. No subcommand that opens a store or starts a program is run. */
#include "fuzz.h"

#include "tasks.c" /* NOLINT(bugprone-suspicious-include): for parse_id() */
#include "timestamp.h"

#include <time.h>

FUZZ_TEXT(timestamp)
{
    int64_t time;
    struct tm fields = {0};
    if (!parse_timestamp(text, &time))
        return;
    assert(strptime(text, "%Y-%m-%d", &fields));
    int64_t since_midnight = time - timegm(&fields);
    assert(since_midnight > -86400 && since_midnight < 2 * 86400L);
}

FUZZ_TEXT(task_id)
{
    char spelling[24];
    int64_t id = parse_id(text);
    snprintf(spelling, sizeof spelling, "%lld", (long long)id);
    assert(id == 0 || (id > 0 && strcmp(spelling, text + strspn(text, "0")) == 0));
}

/* Once a process has seen "--", it takes no more options. */
FUZZ_TEXT(arguments)
{
    char *argv[16] = {0};
    int argc = 0;
    while (text && argc < 15)
        if (strcmp(argv[argc++] = next_part(&text), "--") == 0)
            return;
    optind = 0; /* makes getopt forget the last input */
    assert(getopt(1, argv, "+") == -1);
    int status = (*argv[0] == 'c' ? cron_command : size_command).run(argc, argv);
    assert(status == EXIT_SUCCESS || status == EXIT_FAILURE || status == EXIT_BAD_INPUT);
}
