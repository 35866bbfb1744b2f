/* One contender under the scenario's load. */
#ifndef OVERLOAD_TRIAL_H
#define OVERLOAD_TRIAL_H

#include "overload/contender.h"
#include "overload/record.h"

/* Sends the load, and returns when every request has ended. Once in a process. */
void trial_run(const struct contender *contender, struct record *record);

#endif
