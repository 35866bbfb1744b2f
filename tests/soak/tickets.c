/* The account of all work: it ends once, in its author's context, and is cleaned up last. */
#include "soak.h"

#include <inttypes.h>

#define DEEPEST 3

static struct ticket *_Atomic tickets;

struct ticket *new_ticket(struct actor *author, const char *kind, int least_ends, int most_runs)
{
    struct ticket *ticket = malloc(sizeof *ticket);
    require(ticket);
    *ticket = (struct ticket){
        .kind = kind, .author = *author, .least_ends = least_ends, .most_runs = most_runs};
    ticket->author.random.state = random_bits(&author->random);
    while (!atomic_compare_exchange_weak_explicit(&tickets, &ticket->next, ticket,
                                                  memory_order_release, memory_order_relaxed)) {
    }
    return ticket;
}

bool note_accepted(struct ticket *ticket, bool accepted)
{
    add(&ticket->accepted, accepted);
    return accepted;
}

void take_name(struct actor *actor)
{
    snprintf(actor->name, sizeof actor->name, "%" PRIx64, random_bits(&actor->random));
    require(rondo_context_set("actor", actor->name) == 0);
}

bool has_context_of(const struct actor *actor)
{
    const char *name = rondo_context_get("actor");
    return name && strcmp(name, actor->name) == 0;
}

static int play(const struct ticket *ticket, int run)
{
    struct actor actor = {{ticket->author.random.state + (uint64_t)run},
                          .depth = ticket->author.depth + 1};
    take_name(&actor);
    while (actor.depth < DEEPEST && one_in(&actor, 3))
        act(&actor);
    return one_in(&actor, 5) ? rondo_fail(-EIO, "%s failed", actor.name) : 0;
}

static int run_alone(struct ticket *ticket)
{
    require(add(&ticket->running, 1) == 0);
    require(ticket->cleanups == 0);
    require(rondo_now() >= ticket->not_before);
    int code = play(ticket, add(&ticket->runs, 1));
    add(&ticket->running, -1);
    return code;
}

int run_ticket(void *ticket)
{
    require(has_context_of(&((struct ticket *)ticket)->author));
    return run_alone(ticket);
}

int run_ticket_without_context(void *ticket)
{
    require(!rondo_context_get("actor"));
    return run_alone(ticket);
}

void clean_ticket(void *arg)
{
    struct ticket *ticket = arg;
    require(ticket->running == 0);
    add(&ticket->cleanups, 1);
}

/* The only thing that a policy may drop. */
static bool is_first_attempt_of_task(const rondo_task_report *report)
{
    if (report->fn == run_ticket)
        return ((struct ticket *)report->arg)->runs == 0;
    return report->fn == do_nothing || strcmp(report->name, "promise") == 0;
}

void note_drop(const rondo_task_report *report, void *user)
{
    (void)user;
    require(report->outcome != RONDO_DISCARDED || is_first_attempt_of_task(report));
    if (report->fn != run_ticket)
        return;
    struct ticket *ticket = report->arg;
    require(ticket->cleanups == 0);
    add(&ticket->drops, 1);
}

static bool adds_up(const struct ticket *ticket)
{
    int ends = ticket->runs + ticket->drops;
    if (!ticket->accepted)
        return ends == 0 && ticket->cleanups == 0;
    return ticket->running == 0 && ends >= ticket->least_ends && ends <= ticket->most_runs &&
           ticket->drops <= 1 && ticket->cleanups == ticket->has_cleanup;
}

void audit_tickets(void)
{
    for (struct ticket *ticket = atomic_exchange(&tickets, NULL), *next; ticket; ticket = next) {
        if (!adds_up(ticket)) {
            fprintf(stderr, "%s: accepted %d, runs %d, drops %d, cleanups %d\n", ticket->kind,
                    ticket->accepted, ticket->runs, ticket->drops, ticket->cleanups);
            broken("all work ends exactly once", __FILE__, __LINE__);
        }
        next = ticket->next;
        free(ticket);
    }
}
