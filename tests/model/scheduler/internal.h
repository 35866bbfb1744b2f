/* What the parts of the scheduler ask of each other. */
#ifndef MODEL_INTERNAL_H
#define MODEL_INTERNAL_H

#include "model.h"

/* coroutine.c. Each has its own stack and thread-local variables. */
#define COROUTINE_OUTSIDE MODEL_MAX_THREADS /* the process's own stack */
void coroutine_prepare(int id, void (*entry)(void));
void coroutine_switch(int from, int to);

/* threads.c */
void threads_run(const struct model_check *check);
int64_t threads_read_clock(void);
void threads_count_mutex(int change);
void threads_print_schedule(void);

/* search.c. Option 0 is always the default, and any other may cost a preemption. */
long search_all(const struct model_check *check, int preemptions);
void search_randomly(const struct model_check *check, int runs);
bool search_may_preempt(void);
int search_choose(int options, bool costs);

/* heap.c */
void heap_reset(void);
bool heap_is_freed(const volatile void *address);
int heap_live_blocks(void);

/* system.c */
void system_reset(void);
int system_open_descriptors(void);

#endif
