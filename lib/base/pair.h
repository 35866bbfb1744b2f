/* Two words that change together in one compare-and-swap, and are read one at a time. */
#ifndef RONDO_BASE_PAIR_H
#define RONDO_BASE_PAIR_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The pointer comes first for ThreadSanitizer, which stores the halves in that order, and ties the
 * swap's ordering to its address. */
struct rondo__pair {
    _Alignas(16) _Atomic(void *) pointer;
    _Atomic uint64_t word;
};

/* A full barrier. C11's form would call libatomic: gcc inlines only this one. */
RONDO__INLINE bool rondo__pair_swap(struct rondo__pair *pair, void *old_pointer, uint64_t old_word,
                                    void *pointer, uint64_t word)
{
    __extension__ typedef unsigned __int128 __attribute__((may_alias)) both;
    return __sync_bool_compare_and_swap((both *)pair, (both)old_word << 64 | (uintptr_t)old_pointer,
                                        (both)word << 64 | (uintptr_t)pointer);
}

#endif
