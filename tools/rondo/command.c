#include "command.h"

#include <rondo/base.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* No option has a blank in its name, but an operand such as "-5 * * * * *" may start like one. */
static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1] && strcspn(argument, " \t") >= strcspn(argument, "=");
}

int next_argument(int argc, char **argv, const struct option *options)
{
    static bool options_have_ended;
    if (!options_have_ended && optind < argc && strcmp(argv[optind], "--") == 0) {
        options_have_ended = true;
        optind++;
    }
    if (optind >= argc)
        return NO_MORE_ARGUMENTS;
    char *argument = argv[optind];
    if (options_have_ended || !is_option(argument)) {
        optarg = argument;
        optind++;
        return OPERAND;
    }
    int found = getopt_long(argc, argv, "+:h", options, NULL);
    if (found == ':')
        return complain(BAD_OPTION, "%s needs a value", argument);
    if (found == BAD_OPTION)
        return complain(BAD_OPTION, "unknown option %s: --help lists them", argument);
    return found;
}

int complain(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("rondo: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

int complain_of(int error)
{
    return complain(error == -EINVAL ? EXIT_BAD_INPUT : EXIT_FAILURE, "%s", rondo_error());
}
