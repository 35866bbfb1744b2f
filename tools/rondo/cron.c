/* rondo cron next: when an expression fires. */
#include "command.h"
#include "timestamp.h"

#include "cron/cron.h"
#include "cron/span.h"

#include <stdio.h>
#include <time.h>

#define USAGE "rondo cron next EXPRESSION [--zone ZONE] [--from TIME] [--count N]"
#define MAX_COUNT 1000000000

static const char help[] =
    "Usage: " USAGE "\n\n"
    "Prints the next times at which EXPRESSION fires, or \"never\". Quote it: it has six fields,\n"
    "which are second, minute, hour, day of month, month and day of week.\n\n"
    "  --zone ZONE   an IANA name such as Europe/Berlin (default: the system's zone)\n"
    "  --from TIME   start after this, as in 2027-03-13T23:10:05-05:00 (default: now)\n"
    "  --count N     how many times to print (default: 5)\n\n"
    "Example: rondo cron next '0 30 9 * * MON-FRI' --zone America/New_York\n";

struct request {
    bool wants_help;
    const char *action;
    const char *expression;
    const char *zone;
    int64_t from;
    int count;
};

static int add_operand(struct request *request, const char *operand)
{
    if (request->expression)
        return complain(EXIT_BAD_INPUT, "the expression must be one argument: put it in quotes, "
                                        "as in '0 30 9 * * MON-FRI'");
    if (request->action)
        request->expression = operand;
    else if (strcmp(operand, "next") == 0)
        request->action = operand;
    else
        return complain(EXIT_BAD_INPUT, "unknown action \"%s\": use " USAGE, operand);
    return 0;
}

static int add_argument(struct request *request, int kind, const char *text)
{
    switch (kind) {
    case OPERAND:
        return add_operand(request, text);
    case HELP:
        request->wants_help = true;
        return 0;
    case 'z':
        request->zone = text;
        return 0;
    case 'f':
        if (parse_timestamp(text, &request->from))
            return 0;
        return complain(EXIT_BAD_INPUT,
                        "--from is \"%s\": use a real date and time with an offset or Z, as in "
                        "2027-03-13T23:10:05-05:00",
                        text);
    case 'c':
        request->count = rondo__span_number(rondo__span_of(text));
        if (request->count >= 1 && request->count <= MAX_COUNT)
            return 0;
        return complain(EXIT_BAD_INPUT, "--count is \"%s\": use 1 to %d", text, MAX_COUNT);
    default:
        return EXIT_BAD_INPUT;
    }
}

static int print_firings(const struct request *request)
{
    struct rondo__cron cron;
    struct rondo__zone *zone;
    int error = rondo__cron_parse(&cron, request->expression);
    if (!error)
        error = rondo__zone_load(&zone, request->zone);
    if (error)
        return complain_of(error);

    int64_t time = request->from;
    for (int i = 0; i < request->count && time != RONDO_FOREVER && !ferror(stdout); i++) {
        time = rondo__cron_next(&cron, zone, time);
        if (time == RONDO_FOREVER)
            puts("never");
        else
            print_timestamp(time, rondo__zone_period(zone, time).offset);
    }
    rondo__zone_free(zone);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"zone", required_argument, NULL, 'z'},
        {"from", required_argument, NULL, 'f'},
        {"count", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, HELP},
        {0},
    };
    struct request request = {.from = time(NULL), .count = 5};
    for (int kind; (kind = next_argument(argc, argv, options)) != NO_MORE_ARGUMENTS;) {
        int status = add_argument(&request, kind, optarg);
        if (status)
            return status;
    }
    if (request.wants_help) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (!request.expression)
        return complain(EXIT_BAD_INPUT, "the expression is missing: use " USAGE);
    return print_firings(&request);
}

const struct command cron_command = {"cron", "Show when a cron expression fires", run};
