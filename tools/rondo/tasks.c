/* rondo tasks: puts, lists, retries and deletes durable tasks. */
#include "command.h"
#include "listing.h"
#include "store.h"

#include "settings/duration.h"

#include <rondo/extend.h>
#include <stdio.h>
#include <string.h>

static const char help[] =
    "Usage: rondo tasks URL put KIND [PAYLOAD] [--delay D] [--key KEY]\n"
    "       rondo tasks URL list [--kind KIND] [--failed]\n"
    "       rondo tasks URL retry ID... | --all [--kind KIND]\n"
    "       rondo tasks URL delete ID...\n\n"
    "Manages the durable tasks in a store. URL is sqlite:PATH or postgresql://...\n\n"
    "  put      Adds a task. Without PAYLOAD, its bytes are those of standard input\n"
    "  list     Shows the tasks that have not finished\n"
    "  retry    Gives tasks that have failed all their attempts again\n"
    "  delete   Removes tasks, and frees their keys\n\n"
    "  --delay D     It is due after this long, such as 30s or 2h\n"
    "  --key KEY     It is dropped if its kind already has this key\n"
    "  --kind KIND   Only tasks of this kind\n"
    "  --failed      Only those that are kept after their last attempt\n"
    "  --all         Every task that has failed\n\n"
    "Example: rondo tasks sqlite:shop.db retry --all --kind notify\n";

/* Bits, clear of next_argument()'s own values. */
enum {
    DELAY = 1 << 8,
    KEY = 1 << 9,
    KIND = 1 << 10,
    FAILED = 1 << 11,
    ALL = 1 << 12,
};

static const struct option options[] = {
    {"delay", required_argument, NULL, DELAY},
    {"key", required_argument, NULL, KEY},
    {"kind", required_argument, NULL, KIND},
    {"failed", no_argument, NULL, FAILED},
    {"all", no_argument, NULL, ALL},
    {"help", no_argument, NULL, HELP},
    {0},
};

struct request {
    struct store_operand store;
    const struct verb *verb;
    int given;       /* options */
    char **operands; /* after the verb */
    int count;
    rondo_durable_task task;
    rondo_durable_query query;
};

struct verb {
    const char *name;
    int options;
    int (*run)(struct request *request);
};

static int status_for(int error)
{
    if (error >= 0)
        return EXIT_SUCCESS;
    return complain_of(error == -E2BIG || error == -ENOTSUP ? -EINVAL : error);
}

static int read_payload(rondo_durable_task *task)
{
    static char payload[RONDO_MAX_PAYLOAD + 1];
    task->payload = payload;
    task->size = fread(payload, 1, sizeof payload, stdin);
    if (ferror(stdin))
        return rondo_fail(-EIO, "cannot read standard input: %s", strerror(errno));
    if (task->size > RONDO_MAX_PAYLOAD)
        return rondo_fail(-E2BIG,
                          "the payload has over %d bytes: store it elsewhere, and put its address",
                          RONDO_MAX_PAYLOAD);
    return 0;
}

static int read_task(struct request *request)
{
    rondo_durable_task *task = &request->task;
    if (request->count < 1 || request->count > 2)
        return rondo_fail(-EINVAL, "put takes a kind and at most one payload: quote any blanks");
    task->kind = request->operands[0];
    if (rondo_name_check(task->kind) < 0)
        return rondo_fail(-EINVAL, "the kind's %s", rondo_error());
    if (request->count == 1)
        return read_payload(task);
    task->payload = request->operands[1];
    task->size = strlen(task->payload);
    return 0;
}

static int put(struct request *request)
{
    size_t added;
    int error = read_task(request);
    reserve_standard_streams();
    if (error || (error = open_store_operand(&request->store)) ||
        (error = rondo_durable_put_batch(request->store.store, &request->task, 1, &added)))
        return status_for(error);
    puts(added ? "added" : "duplicate: its kind already has that key");
    return EXIT_SUCCESS;
}

static int open_existing(struct request *request)
{
    reserve_standard_streams();
    int error = check_store_exists(&request->store);
    return error ? error : open_store_operand(&request->store);
}

static int list(struct request *request)
{
    if (request->count > 0)
        return complain(EXIT_BAD_INPUT, "list takes no operand: for one kind, use --kind");
    request->query.only_failed = request->given & FAILED;
    int error = open_existing(request);
    return status_for(error ? error : print_tasks(request->store.store, request->query));
}

/* 0 if it is none. */
static int64_t parse_id(const char *text)
{
    errno = 0;
    int64_t id = strtoll(text, NULL, 10);
    return errno || text[strspn(text, "0123456789")] ? 0 : id;
}

static int check_ids(const struct request *request)
{
    if (request->count == 0)
        return rondo_fail(-EINVAL, "%s needs the ids that list shows%s", request->verb->name,
                          request->verb->options & ALL ? ", or --all" : "");
    for (int i = 0; i < request->count; i++)
        if (!parse_id(request->operands[i]))
            return rondo_fail(-EINVAL, "id number %d is not a whole number from 1", i + 1);
    return 0;
}

/* What was done before an error is reported too. */
static int report(const char *deed, long count, int error)
{
    if (count > 0 || error >= 0)
        printf("%s %ld task%s\n", deed, count, count == 1 ? "" : "s");
    return status_for(error);
}

/* An unknown id does not stop the others. */
static int change_each(struct request *request, int (*change)(rondo_store *store, int64_t id),
                       const char *deed)
{
    long done = 0;
    int error = check_ids(request);
    error = error ? error : open_existing(request);
    for (int i = 0; i < request->count && !error; i++) {
        error = change(request->store.store, parse_id(request->operands[i]));
        done += !error;
        if (error == -ENOENT)
            error = complain(0, "%s", rondo_error());
    }
    int status = report(deed, done, error);
    return status == EXIT_SUCCESS && done < request->count ? EXIT_FAILURE : status;
}

struct sweep {
    rondo_store *store;
    int64_t last_id;
    long done;
    int error;
};

/* Someone else may have retried it since it was listed. */
static void retry_listed(const rondo_durable_entry *task, void *user)
{
    struct sweep *sweep = user;
    if (sweep->error)
        return;
    int error = rondo_durable_retry(sweep->store, task->id);
    sweep->last_id = task->id;
    sweep->done += !error;
    sweep->error = error == -ENOENT ? 0 : error;
}

/* Ids only rise, so a task that fails again meanwhile is not retried twice. */
static int retry_all(rondo_store *store, const char *kind)
{
    struct sweep sweep = {.store = store};
    rondo_durable_query query = {.kind = kind,
                                 .only_failed = true,
                                 .limit = TASKS_ON_A_PAGE,
                                 .each = retry_listed,
                                 .user = &sweep};
    int count;
    while ((count = rondo_durable_list(store, &query)) == TASKS_ON_A_PAGE && !sweep.error)
        query.after_id = sweep.last_id;
    return report("retried", sweep.done, sweep.error ? sweep.error : count);
}

static int retry(struct request *request)
{
    if (!request->given)
        return change_each(request, rondo_durable_retry, "retried");
    if (request->count > 0 || !(request->given & ALL))
        return complain(EXIT_BAD_INPUT,
                        "retry takes either ids or --all, and --kind only with --all");
    int error = open_existing(request);
    return error ? status_for(error) : retry_all(request->store.store, request->query.kind);
}

static int delete_each(struct request *request)
{
    return change_each(request, rondo_durable_delete, "deleted");
}

/* No message repeats an operand, which may be a URL out of place. */
static int read_verb(struct request *request)
{
    static const struct verb verbs[] = {
        {"put", DELAY | KEY, put},
        {"list", KIND | FAILED, list},
        {"retry", ALL | KIND, retry},
        {"delete", 0, delete_each},
    };
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (strcmp(optarg, verbs[i].name) == 0)
            request->verb = &verbs[i];
    return request->verb
               ? GO_ON
               : complain(EXIT_BAD_INPUT, "after the URL comes put, list, retry or delete");
}

static int read_operand(struct request *request)
{
    if (!request->store.url)
        return take_store_operand(&request->store, optarg) < 0 ? complain_of(-EINVAL) : GO_ON;
    if (!request->verb)
        return read_verb(request);
    request->operands[request->count++] = optarg;
    return GO_ON;
}

static int read_option(struct request *request, int option)
{
    if (request->given & option & (DELAY | KEY | KIND))
        return complain(EXIT_BAD_INPUT, "--delay, --key and --kind may each be given once");
    request->given |= option;
    if (option == KEY)
        request->task.key = optarg;
    if (option == KIND)
        request->query.kind = optarg;
    if (option == DELAY && !rondo__parse_duration(optarg, &request->task.delay))
        return complain(EXIT_BAD_INPUT, "--delay takes a time, as in 500ms, 30s or 2h");
    return GO_ON;
}

static int read_argument(struct request *request, int kind)
{
    if (kind == HELP)
        return fputs(help, stdout) < 0;
    if (kind == BAD_OPTION)
        return EXIT_BAD_INPUT;
    return kind == OPERAND ? read_operand(request) : read_option(request, kind);
}

static int carry_out(struct request *request)
{
    if (!request->verb)
        return complain(EXIT_BAD_INPUT,
                        "the %s is missing: use rondo tasks URL put|list|retry|delete",
                        request->store.url ? "action" : "store's URL");
    for (const struct option *option = options; option->val > HELP; option++)
        if (request->given & option->val & ~request->verb->options)
            return complain(EXIT_BAD_INPUT, "%s does not take --%s", request->verb->name,
                            option->name);
    return request->verb->run(request);
}

/* Operands are gathered in the part of argv that has been read. */
static int run(int argc, char **argv)
{
    struct request request = {.operands = argv + 1};
    int status = GO_ON;
    for (int kind;
         status == GO_ON && (kind = next_argument(argc, argv, options)) != NO_MORE_ARGUMENTS;)
        status = read_argument(&request, kind);
    if (status == GO_ON)
        status = carry_out(&request);
    close_store_operand(&request.store);
    return status;
}

const struct command tasks_command = {"tasks", "Put, list, retry or delete durable tasks", run};
