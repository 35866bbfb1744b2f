/* Forced into every file under test, to put a step before each atomic operation. It wraps the
 * built-ins that <stdatomic.h> expands to. Calls to the system are diverted by the linker. */
#ifndef MODEL_INTERCEPT_H
#define MODEL_INTERCEPT_H

#include "model.h"

#include "base/compiler.h"
#include "base/cpus.h"

#include <sanitizer/asan_interface.h>
#include <stdatomic.h>

/* Small enough that a few operations lap a ring, and that a sum over stripes takes few steps. */
#define RONDO__SEGMENT_SLOTS 4
#define RONDO__BLOCK_SIZE 1024
#undef RONDO__STRIPES
#define RONDO__STRIPES 2

#define rondo__cpu_relax model_relax
/* A spinning worker never relaxes, but reads this once a round. */
#define RONDO__POLLS_PER_ROUND (model_relax(), 1)

/* What a slab tells the address sanitizer, it tells the model's heap. */
#undef ASAN_POISON_MEMORY_REGION
#undef ASAN_UNPOISON_MEMORY_REGION
#define ASAN_POISON_MEMORY_REGION(at, size) model_mark_spare(at, size, true)
#define ASAN_UNPOISON_MEMORY_REGION(at, size) model_mark_spare(at, size, false)

#define MODEL_QUOTE(text) #text
#define MODEL_SITE(line) __FILE__ ":" MODEL_QUOTE(line)
#define MODEL_READ(at) ((__typeof__(at))model_step(at, false, MODEL_SITE(__LINE__)))
#define MODEL_WRITE(at) ((__typeof__(at))model_step(at, true, MODEL_SITE(__LINE__)))

/* No other thread can see the object yet. */
#undef atomic_init
#define atomic_init(at, value) ((void)(*(at) = (value)))

#define __sync_bool_compare_and_swap(at, ...)                                                      \
    __sync_bool_compare_and_swap(MODEL_WRITE(at), __VA_ARGS__)

#ifdef __clang__
#define __c11_atomic_load(at, ...) __c11_atomic_load(MODEL_READ(at), __VA_ARGS__)
#define __c11_atomic_store(at, ...) __c11_atomic_store(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_exchange(at, ...) __c11_atomic_exchange(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_fetch_add(at, ...) __c11_atomic_fetch_add(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_fetch_sub(at, ...) __c11_atomic_fetch_sub(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_fetch_and(at, ...) __c11_atomic_fetch_and(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_fetch_or(at, ...) __c11_atomic_fetch_or(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_fetch_xor(at, ...) __c11_atomic_fetch_xor(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_compare_exchange_strong(at, ...)                                              \
    __c11_atomic_compare_exchange_strong(MODEL_WRITE(at), __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak __c11_atomic_compare_exchange_strong
#else
#define __atomic_load(at, ...) __atomic_load(MODEL_READ(at), __VA_ARGS__)
#define __atomic_store(at, ...) __atomic_store(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_exchange(at, ...) __atomic_exchange(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_fetch_add(at, ...) __atomic_fetch_add(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_fetch_sub(at, ...) __atomic_fetch_sub(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_fetch_and(at, ...) __atomic_fetch_and(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_fetch_or(at, ...) __atomic_fetch_or(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_fetch_xor(at, ...) __atomic_fetch_xor(MODEL_WRITE(at), __VA_ARGS__)
#define __atomic_compare_exchange(at, expected, desired, weak, ...)                                \
    __atomic_compare_exchange(MODEL_WRITE(at), expected, desired, false, __VA_ARGS__)
#endif

#endif
