/* The few things that C11 has no word for. */
#ifndef RONDO_BASE_COMPILER_H
#define RONDO_BASE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#define RONDO__CACHE_LINE 64

/* Two lines, because x86 prefetches them in pairs. */
#define RONDO__OWN_LINE _Alignas(2 * RONDO__CACHE_LINE)

#define RONDO__INLINE static inline __attribute__((always_inline))
#define RONDO__SLOW_PATH __attribute__((noinline))
#define RONDO__PRINTF(text, first) __attribute__((format(printf, text, first)))

#ifdef __has_feature
#define RONDO__HAS_FEATURE(name) __has_feature(name)
#else
#define RONDO__HAS_FEATURE(name) 0
#endif

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define RONDO__COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RONDO__CONTAINER(pointer, type, member)                                                    \
    ((type *)((uintptr_t)(pointer)-offsetof(type, member)))

RONDO__INLINE void rondo__cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
#error "Rondo needs x86-64 or AArch64, for their 16-byte compare-and-swap"
#endif
}

#endif
