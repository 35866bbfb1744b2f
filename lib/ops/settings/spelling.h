/* Keys as Spring compares them: the case of letters, dashes and underscores do not count. */
#ifndef RONDO_OPS_SETTINGS_SPELLING_H
#define RONDO_OPS_SETTINGS_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

/* Part of a text. */
struct rondo__word {
    const char *start;
    size_t length;
};

/* For "%.*s". */
#define RONDO__WORD(word) (int)(word).length, (word).start

struct rondo__word rondo__whole(const char *text);
struct rondo__word rondo__trimmed(struct rondo__word word);
bool rondo__is_exactly(struct rondo__word word, const char *text);

/* The next part of a dotted key. In brackets, one may hold dots: a.[b.c].d or a[b.c].d. */
struct rondo__word rondo__take_segment(const char **key);
struct rondo__word rondo__last_segment(const char *key);

/* The next item of a list with commas, trimmed. */
struct rondo__word rondo__take_item(const char **list);

int rondo__compare_relaxed(struct rondo__word left, struct rondo__word right);
bool rondo__same_relaxed(const char *left, const char *right);

/* The same, where dots do not count either, as a variable's name has none. */
bool rondo__spells(struct rondo__word variable, struct rondo__word key);

/* The slips of the hand between two words, of which it reads 100 letters. */
int rondo__slips_between(struct rondo__word left, struct rondo__word right);

#endif
