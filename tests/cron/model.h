/* Random expressions, each with its meaning worked out the slow way. It shares nothing with the
 * library: the meaning is recorded as the text is written, and the calendar is libc's. */
#ifndef TESTS_CRON_MODEL_H
#define TESTS_CRON_MODEL_H

#include "support/random.h"

#include <time.h>

enum field {
    SECONDS,
    MINUTES,
    HOURS,
    DAYS,
    MONTHS,
    WEEKDAYS,
    FIELDS,
};

struct model {
    char text[512];
    bool has[FIELDS][60];
    bool before_last[32], near[32], last_working_day;
    bool nth[8][6], last[8];
};

/* The fields in `wildcards`, a set of bits, are "*". */
struct model random_model(struct random *random, unsigned wildcards);

bool matches_date(const struct model *model, const struct tm *date);

#endif
