/* Which schedules are run: all within a bound on preemptions, or seeded random ones. */
#include "internal.h"

#include "base/compiler.h"

#include <stdlib.h>

#define MOST_CHOICES 100000

/* The choices of the current run. The next run repeats them up to the last that has an option left,
 * and takes that option. */
static struct choice {
    int taken;
    int options;
} trail[MOST_CHOICES];

static struct {
    int length;
    int position;
    int preemptions_left;
    int random_odds; /* one choice in this many leaves the default; 0 in a full search */
    unsigned short seed[3];
} search;

bool search_may_preempt(void)
{
    return search.preemptions_left > 0;
}

static int choose_randomly(int options, bool costs)
{
    if (costs && nrand48(search.seed) % search.random_odds != 0)
        return 0;
    return (int)(nrand48(search.seed) % options);
}

int search_choose(int options, bool costs)
{
    if (options < 2 || (costs && !search_may_preempt()))
        return 0;
    if (search.random_odds)
        return choose_randomly(options, costs);
    MODEL_REQUIRE(search.position < MOST_CHOICES, "livelock: the run has too many choices");
    if (search.position == search.length)
        trail[search.length++] = (struct choice){.options = options};
    struct choice choice = trail[search.position++];
    MODEL_REQUIRE(choice.options == options, "the check depends on state from an earlier run");
    search.preemptions_left -= costs && choice.taken;
    return choice.taken;
}

static bool take_next_branch(void)
{
    for (; search.length > 0; search.length--)
        if (++trail[search.length - 1].taken < trail[search.length - 1].options)
            return true;
    return false;
}

long search_all(const struct model_check *check, int preemptions)
{
    long runs = 0;
    search.random_odds = 0;
    do {
        search.position = 0;
        search.preemptions_left = preemptions;
        threads_run(check);
        runs++;
    } while (take_next_branch());
    return runs;
}

/* Some faults need threads in close step, and others need one to stay away for long. */
void search_randomly(const struct model_check *check, int runs)
{
    static const int odds[] = {2, 5, 12, 30, 80};
    search = (__typeof__(search)){.preemptions_left = 1, .seed = {1, 2, 3}};
    for (int i = 0; i < runs; i++) {
        search.random_odds = odds[(size_t)i % RONDO__COUNT(odds)];
        threads_run(check);
    }
}
