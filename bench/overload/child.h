/* Running a trial in a fresh process, so that no contender inherits another's heap or threads. */
#ifndef OVERLOAD_CHILD_H
#define OVERLOAD_CHILD_H

#include "overload/contender.h"
#include "overload/record.h"

/* Shows progress on stderr after `heading`. Exits with a message if the trial fails. */
void child_run(const struct contender *contender, struct record *record, const char *heading);

#endif
