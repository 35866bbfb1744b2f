/* The time of each public call, shared and static, at a small and a large size. */
#include "calls/calls.h"
#include "common/clock.h"
#include "common/flags.h"
#include "common/summary.h"
#include "common/table.h"

#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TURNS = 5,
    OPEN_DIRECTORIES = 4,
};

rondo_runtime *runtime;
rondo_pool *pool;
int64_t size;
const char *directory;

static const struct call *const lists[] = {pool_calls, future_calls, job_calls,
                                           io_calls,   extra_calls,  NULL};
static int64_t turn_length = 4 * MILLISECOND;

static void ignore_line(rondo_log_level level, const char *line, void *user)
{
    (void)level, (void)line, (void)user;
}

const rondo_options quiet = {.log = ignore_line};

static int64_t time_of(const struct call *call, int64_t count)
{
    int64_t start = clock_now();
    for (int64_t i = 0; i < count; i++)
        call->once();
    return clock_now() - start;
}

/* Finding how many calls fill a turn is the warm-up. */
static int print_time(void *arg)
{
    const struct call *call = *(const struct call **)arg;
    int64_t count = 1;
    call->once();
    while (time_of(call, count) < turn_length / 2)
        count *= 2;
    double times[TURNS];
    for (int i = 0; i < TURNS; i++)
        times[i] = (double)time_of(call, count) / (double)(count * (call->is_for_each ? size : 1));
    printf("%g\n", summarize(times, TURNS).median);
    return fflush(stdout);
}

static void print_time_on_virtual_thread(const struct call *call)
{
    rondo_pool *threads;
    rondo_future *future;
    must_rondo(rondo_pool_create(runtime, &threads,
                                 &(rondo_pool_options){.name = "virtual",
                                                       .virtual_threads = true,
                                                       .slow_after = RONDO_FOREVER}));
    must_rondo(rondo_async(threads, &future, print_time, &call));
    must_rondo(rondo_future_wait(future, RONDO_FOREVER, NULL));
}

static _Noreturn void measure_here(const struct call *call)
{
    must_rondo(rondo_open(&runtime, &quiet));
    must_rondo(rondo_pool_create(runtime, &pool, &(rondo_pool_options){.name = "calls"}));
    if (call->prepare)
        call->prepare();
    if (call->is_virtual)
        print_time_on_virtual_thread(call);
    else
        print_time(&call);
    _Exit(EXIT_SUCCESS);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static _Noreturn void become(const char *linking, const struct call *call, int output)
{
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) && dup2(output, STDOUT_FILENO) >= 0) {
        char *program = must_format("%s%s", self, linking);
        execl(program, program, "--child", directory, "--only", call->name, "--size",
              label_of("%lld", (long long)size).text, "--turn",
              label_of("%lldns", (long long)turn_length).text, NULL);
    }
    err(EXIT_FAILURE, "running a measurement");
}

static double measure_in_child(const char *linking, const struct call *call)
{
    char scratch[] = "/var/tmp/rondo-calls-XXXXXX";
    int ends[2];
    if (!(directory = mkdtemp(scratch)) || pipe(ends) < 0)
        err(EXIT_FAILURE, "preparing a measurement");
    pid_t child = fork();
    if (child == 0)
        become(linking, call, ends[1]);
    close(ends[1]);
    char text[32] = "";
    int status;
    bool succeeded = child > 0 && read(ends[0], text, sizeof text - 1) > 0 &&
                     waitpid(child, &status, 0) == child && status == 0;
    close(ends[0]);
    nftw(scratch, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    directory = NULL;
    if (!succeeded)
        errx(EXIT_FAILURE, "\"%s\" failed", call->name);
    return strtod(text, NULL);
}

static void add_size(struct table *table, const struct call *call, int64_t chosen)
{
    size = chosen;
    table_add(table, size && call->large ? label_of("%lld", (long long)size) : label_of("-"));
    table_add(table, size ? duration_label(measure_in_child("", call)) : label_of("-"));
    table_add(table, size ? duration_label(measure_in_child("-static", call)) : label_of("-"));
}

static void add_row(struct table *table, const struct call *call, bool only_small)
{
    table_add(table, label_of("%s", call->name));
    add_size(table, call, call->small);
    add_size(table, call, only_small ? 0 : call->large);
}

int main(int argc, char **argv)
{
    const char *only = "*";
    bool only_small = false;
    const struct flag flags[] = {
        {"only", "A shell pattern for the calls' names", .text = &only},
        {"small", "Leave out the large sizes", .on = &only_small},
        {"turn", "The length of each of five turns", .duration = &turn_length, .positive = true},
        {"child", "To profile one call: time it here, with this scratch directory",
         .text = &directory},
        {"size", "For --child", .count = &size, .positive = true},
        {0},
    };
    size = 1;
    flags_parse(argc, argv, "Times single calls and commands.", flags);

    static const char *const headings[] = {"Call", "N",      "Shared", "Static",
                                           "N",    "Shared", "Static"};
    struct table table = {.columns = sizeof headings / sizeof *headings};
    for (size_t i = 0; i < table.columns; i++)
        table_add(&table, label_of("%s", headings[i]));
    for (const struct call *const *list = lists; *list; list++) {
        for (const struct call *call = *list; call->name; call++) {
            if (fnmatch(only, call->name, 0) != 0)
                continue;
            if (directory)
                measure_here(call);
            add_row(&table, call, only_small);
        }
    }
    if (table.count == table.columns)
        errx(EXIT_FAILURE, "'%s' matches no call", only);
    table_finish(&table, stdout);
    return EXIT_SUCCESS;
}
