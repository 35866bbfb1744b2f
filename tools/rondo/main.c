/* The `rondo` command: finds the subcommand, and makes sure that its output was written. */
#include "command.h"

#include <rondo/base.h>
#include <stdio.h>
#include <string.h>

static const struct command *const commands[] = {
#ifdef HAS_CHECK
    &check_command,
#endif
    &cron_command,
#ifdef HAS_CLUSTER
    &lock_command,
#endif
    &size_command,
#ifdef HAS_CLUSTER
    &tasks_command,
#endif
    NULL,
};

static int print_help(FILE *out, int status)
{
    fputs("Usage: rondo COMMAND [ARGUMENT...]\n"
          "       rondo --help | --version\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n\"rondo COMMAND --help\" and \"man rondo\" say more.\n", out);
    return status;
}

static int run_command(int argc, char **argv)
{
    optind = 1;
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(argv[0], commands[i]->name) == 0)
            return commands[i]->run(argc, argv);
    return complain(EXIT_BAD_INPUT, "unknown command \"%s\": --help lists them", argv[0]);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, HELP},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    switch (next_argument(argc, argv, options)) {
    case OPERAND:
        return run_command(argc - optind + 1, argv + optind - 1);
    case HELP:
        return print_help(stdout, EXIT_SUCCESS);
    case 'V':
        printf("rondo %s\n", rondo_version());
        return EXIT_SUCCESS;
    case NO_MORE_ARGUMENTS:
        return print_help(stderr, EXIT_BAD_INPUT);
    default:
        return EXIT_BAD_INPUT;
    }
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
