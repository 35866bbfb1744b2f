/* What the subcommands of `rondo` share. Each has a file of its own, and a row in main.c. */
#ifndef TOOLS_RONDO_COMMAND_H
#define TOOLS_RONDO_COMMAND_H

#include <getopt.h>
#include <stdlib.h>

#define EXIT_BAD_INPUT 2
#define GO_ON (-1) /* in place of an exit status */

/* What next_argument() returns besides the options' own values. */
enum {
    NO_MORE_ARGUMENTS = -1,
    OPERAND = 1,
    BAD_OPTION = '?',
    HELP = 'h',
};

struct command {
    const char *name;
    const char *summary;               /* a line of `rondo --help` */
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
};

extern const struct command check_command;
extern const struct command cron_command;
extern const struct command lock_command;
extern const struct command size_command;
extern const struct command tasks_command;

/* Options and operands in the order given, with their text in `optarg`. BAD_OPTION has been
 * reported. Set `optind` to 1 to start on another argv. */
int next_argument(int argc, char **argv, const struct option *options);

/* Prints the message on stderr, and returns `status`. */
int complain(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same for a call to the library that returned `error`. */
int complain_of(int error);

#endif
