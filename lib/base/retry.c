#include "base/retry.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/random.h"

#define FIRST_DELAY RONDO_MS(100)
#define MAX_DELAY RONDO_S(30)
#define MULTIPLIER 2.0
#define JITTER 0.5

/* The comparisons are written so that NaN fails them. */
static int check(const rondo_retry *given)
{
    if (given->attempts < 0)
        return RONDO__FAIL(-EINVAL, "retry.attempts is %d: use 1 or more", given->attempts);
    if (given->multiplier != 0 && !(given->multiplier >= 1))
        return RONDO__FAIL(-EINVAL, "retry.multiplier is %g: use 1 or more", given->multiplier);
    if (given->jitter != RONDO_ZERO && !(given->jitter >= 0 && given->jitter <= 1))
        return RONDO__FAIL(-EINVAL, "retry.jitter is %g: use a share from 0 to 1", given->jitter);
    if (given->attempts == 0 && (given->first_delay || given->max_delay || given->should_retry))
        return RONDO__FAIL(-EINVAL,
                           "retry.attempts is missing, so nothing would be retried: set it");
    int error = rondo__check_duration("retry.first_delay", given->first_delay);
    return error ? error : rondo__check_duration("retry.max_delay", given->max_delay);
}

int rondo__retry_init(rondo_retry *policy, const rondo_retry *given)
{
    int error = rondo_copy_sized(policy, offsetof(rondo_retry, reserved), given, sizeof *given);
    if (!error)
        error = check(given);
    if (error)
        return error;
    int64_t first = rondo__max(given->first_delay, 0);
    policy->max_delay =
        given->max_delay ? rondo__max(given->max_delay, 0) : rondo__max(MAX_DELAY, first);
    policy->first_delay = given->first_delay ? first : rondo__min(FIRST_DELAY, policy->max_delay);
    policy->multiplier = given->multiplier != 0 ? given->multiplier : MULTIPLIER;
    policy->jitter = given->jitter == 0 ? JITTER : given->jitter < 0 ? 0 : given->jitter;
    if (policy->max_delay < policy->first_delay)
        return RONDO__FAIL(-EINVAL,
                           "retry.max_delay is below first_delay: raise it, or leave it out");
    return 0;
}

bool rondo__retry_wanted(const rondo_retry *policy, int attempt, int code, void *arg)
{
    if (code >= 0 || attempt >= policy->attempts)
        return false;
    return policy->should_retry ? policy->should_retry(code, arg) : code != -ECANCELED;
}

/* By squaring, so that the library does not need libm. */
static double power(double base, int exponent)
{
    double result = 1;
    for (; exponent > 0; exponent /= 2) {
        result *= exponent % 2 ? base : 1;
        base *= base;
    }
    return result;
}

static int64_t scaled(int64_t time, double factor, int64_t limit)
{
    double product = time ? (double)time * factor : 0;
    return product < (double)limit ? (int64_t)product : limit;
}

int64_t rondo__retry_delay(const rondo_retry *policy, int attempt, uint64_t *random)
{
    int64_t delay =
        scaled(policy->first_delay, power(policy->multiplier, attempt - 1), policy->max_delay);
    return delay - rondo__random_below(random, scaled(delay, policy->jitter, delay));
}

int rondo_retry_check(const rondo_retry *policy)
{
    rondo_retry whole;
    return policy ? rondo__retry_init(&whole, policy) : RONDO__FAIL_NULL("the policy");
}

int64_t rondo_retry_delay(const rondo_retry *policy, int attempt, int code, void *arg)
{
    rondo_retry whole = {0};
    if (!policy || rondo__retry_init(&whole, policy) ||
        !rondo__retry_wanted(&whole, attempt, code, arg))
        return RONDO_FOREVER;
    uint64_t random = rondo__random_seed(&whole);
    return rondo__retry_delay(&whole, attempt, &random);
}
