/* rondo check: the effective settings of an application.yml. */
#include "command.h"

#include "settings/settings.h"

#include <unistd.h>

#define USAGE "rondo check FILE"

static const char help[] =
    "Usage: " USAGE "\n\n"
    "Reads an application.yml as rondo_open_config() would in this environment, and prints the\n"
    "effective settings and where each came from. Secrets are not shown. Notices go to stderr, "
    "and\n"
    "an error makes the exit status 2.\n\n"
    "Example: SPRING_PROFILES_ACTIVE=prod rondo check application.yml\n";

/* Nothing is printed unless all of it is right. */
static int print_whole(struct rondo__settings *settings)
{
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        return rondo__out_of_memory();
    int error = rondo__settings_print(settings, memory);
    if (fclose(memory) != 0 && !error)
        error = rondo__out_of_memory();
    if (!error)
        fputs(text, stdout);
    free(text);
    return error;
}

static int check(const char *file)
{
    struct rondo__settings settings;
    int error = rondo__settings_read(&settings, file, NULL, environ);
    if (!error)
        error = print_whole(&settings);
    for (const struct rondo__notice *each = settings.notices; each; each = each->next)
        complain(0, "notice: %s", each->text);
    rondo__settings_free(&settings);
    if (!error)
        return EXIT_SUCCESS;
    return complain(error == -ENOMEM ? EXIT_FAILURE : EXIT_BAD_INPUT, "%s", rondo_error());
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, HELP}, {0}};
    const char *file = NULL;
    for (int kind; (kind = next_argument(argc, argv, options)) != NO_MORE_ARGUMENTS;) {
        if (kind == HELP) {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (kind != OPERAND)
            return EXIT_BAD_INPUT;
        if (file)
            return complain(EXIT_BAD_INPUT, "give one file: use " USAGE);
        file = optarg;
    }
    return file ? check(file) : complain(EXIT_BAD_INPUT, "the file is missing: use " USAGE);
}

const struct command check_command = {"check", "Show the settings that a YAML file gives", run};
