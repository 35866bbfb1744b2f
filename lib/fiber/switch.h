/* Changing stacks, in a way that the sanitizers can follow. */
#ifndef RONDO_FIBER_SWITCH_H
#define RONDO_FIBER_SWITCH_H

#include "base/compiler.h"

#include <stdbool.h>

#if defined(__SANITIZE_ADDRESS__) || RONDO__HAS_FEATURE(address_sanitizer)
#define RONDO__WITH_ASAN
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__) || RONDO__HAS_FEATURE(thread_sanitizer)
#define RONDO__WITH_TSAN
#include <sanitizer/tsan_interface.h>
#endif

/* Where a stack left off. */
struct rondo__resume_point {
    void *stack_pointer;
#if defined(RONDO__WITH_ASAN)
    const void *bottom;
    size_t size;
    struct rondo__resume_point *came_from;
#elif defined(RONDO__WITH_TSAN)
    void *history;
#endif
};

void rondo__stack_switch(void **from, void *to);

/* Returns a stack pointer at which body(arg) begins. `top` is aligned to 16 bytes. */
void *rondo__stack_prepare(void *top, void (*body)(void *arg), void *arg);

/* The body must first call rondo__point_arrive(), and must never return. */
static inline void rondo__point_init(struct rondo__resume_point *point, const char *bottom,
                                     char *top, void (*body)(void *arg), void *arg)
{
    (void)bottom;
    point->stack_pointer = rondo__stack_prepare(top, body, arg);
#if defined(RONDO__WITH_ASAN)
    point->bottom = bottom;
    point->size = (size_t)(top - bottom);
#elif defined(RONDO__WITH_TSAN)
    point->history = __tsan_create_fiber(0);
#endif
}

static inline void rondo__point_destroy(struct rondo__resume_point *point)
{
    (void)point;
#if defined(RONDO__WITH_ASAN)
    __asan_unpoison_memory_region(point->bottom, point->size);
#elif defined(RONDO__WITH_TSAN)
    __tsan_destroy_fiber(point->history);
#endif
}

/* This is also how the bounds of the thread's own stack become known. */
RONDO__INLINE void rondo__point_arrive(struct rondo__resume_point *here, void *fake_stack)
{
    (void)here;
    (void)fake_stack;
#if defined(RONDO__WITH_ASAN)
    __sanitizer_finish_switch_fiber(fake_stack, &here->came_from->bottom, &here->came_from->size);
#endif
}

RONDO__INLINE void rondo__point_switch(struct rondo__resume_point *here,
                                       struct rondo__resume_point *there, bool for_good)
{
    (void)for_good;
    void *fake_stack = NULL;
#if defined(RONDO__WITH_ASAN)
    there->came_from = here;
    __sanitizer_start_switch_fiber(for_good ? NULL : &fake_stack, there->bottom, there->size);
#elif defined(RONDO__WITH_TSAN)
    here->history = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(there->history, 0);
#endif
    rondo__stack_switch(&here->stack_pointer, there->stack_pointer);
    rondo__point_arrive(here, fake_stack);
}

#endif
