/* The table that `rondo tasks list` prints. */
#ifndef TOOLS_RONDO_LISTING_H
#define TOOLS_RONDO_LISTING_H

#include <rondo/durable.h>

#define TASKS_ON_A_PAGE 1000

/* All that match the query's kind and only_failed, however many. */
int print_tasks(rondo_store *store, rondo_durable_query query);

#endif
