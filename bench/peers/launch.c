#include "peers/launch.h"

#include "common/clock.h"
#include "common/must.h"

#include <argz.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The collector with the highest throughput, on memory that has had its page faults. Hot code goes
 * straight to the optimizing compiler and waits for it: in the background, among a hundred busy
 * threads, it would not finish within the warm-up. */
static const char java_flags[] = "-XX:+UseParallelGC -Xms768m -Xmn512m -XX:+AlwaysPreTouch "
                                 "-XX:+UseTransparentHugePages -XX:-TieredCompilation -Xbatch "
                                 "-XX:-UsePerfData -Xlog:disable -Xlog:all=error:stderr -jar";

/* Words with a zero byte after each, as <argz.h> keeps them. */
struct command {
    char *words;
    size_t size;
};

static char *program_path(const char *program)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        err(EXIT_FAILURE, "finding the build directory");
    return must_format("%s/../%s", dirname(self), program);
}

bool is_built(const struct contender *contender)
{
    char *path = program_path(contender->program);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static void add_words(struct command *command, const char *words, char separator)
{
    must(argz_add_sep(&command->words, &command->size, words, separator), "making a command");
}

static void add_java(struct command *command, const struct contender *contender)
{
    char *conda_java = program_path("../conda/bin/java");
    add_words(command, selects_contender("conda-jvm", contender) ? conda_java : "java", '\0');
    add_words(command, java_flags, ' ');
    free(conda_java);
}

static struct command make_command(const struct scenario *scenario,
                                   const struct contender *contender, int64_t duration)
{
    struct command command = {0};
    char *path = program_path(contender->program);
    char *flags = must_format("%s %s --variant=%s --duration=%" PRId64 "ns", scenario->race->flags,
                              scenario->flags, contender->variant, duration);
    if (strstr(contender->program, ".jar"))
        add_java(&command, contender);
    add_words(&command, path, '\0');
    add_words(&command, flags, ' ');
    free(flags);
    free(path);
    return command;
}

/* An alarm outlasts exec, so the child ends in time even if this process is gone by then. */
static _Noreturn void become(struct command command, int output, int64_t time_limit)
{
    char **argv = must_calloc(argz_count(command.words, command.size) + 1, sizeof *argv);
    argz_extract(command.words, command.size, argv);
    alarm((unsigned)((time_limit + SECOND - 1) / SECOND));
    if (dup2(output, STDOUT_FILENO) >= 0)
        execvp(argv[0], argv);
    warn("running %s", argv[0]);
    _exit(EXIT_FAILURE);
}

/* Sets `figures` to what the command printed, or NULL. Returns its wait status. */
static int run_command(struct command command, int64_t time_limit, json_t **figures)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        err(EXIT_FAILURE, "pipe");
    pid_t child = fork();
    if (child == 0)
        become(command, ends[1], time_limit);
    close(ends[1]);
    *figures = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);

    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(EXIT_FAILURE, "running a contender");
    return status;
}

json_t *launch(const struct scenario *scenario, const struct contender *contender, int64_t duration)
{
    duration *= scenario->race->duration_factor;
    bool may_stall = selects_contender("may-stall", contender);
    int64_t time_limit = may_stall ? 2 * duration + SECOND / 2 : 20 * duration + 20 * SECOND;

    json_t *figures;
    struct command command = make_command(scenario, contender, duration);
    int status = run_command(command, time_limit, &figures);
    free(command.words);
    if (status == 0 && json_is_object(figures))
        return figures;
    json_decref(figures);

    bool out_of_time = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (out_of_time && may_stall)
        return json_pack("{ss}", "error", "stalled");
    warnx("%s failed in %s%s%s", contender->name, scenario->name, WIFSIGNALED(status) ? ": " : "",
          WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    return json_pack("{ss}", "error", "failed");
}
