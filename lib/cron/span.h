/* A piece of text that is read from the front. ASCII only, whatever the locale. */
#ifndef RONDO_CRON_SPAN_H
#define RONDO_CRON_SPAN_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>

struct rondo__span {
    const char *text;
    int length;
};

/* For "%.*s". Long text is cut, so that the rest of a message still fits. */
#define RONDO__SHOW(span) ((span).length < 120 ? (span).length : 120), (span).text

static inline struct rondo__span rondo__span_of(const char *text)
{
    return (struct rondo__span){text, (int)strlen(text)};
}

static inline bool rondo__is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static inline int rondo__upper(int c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

static inline bool rondo__is_letter(int c)
{
    return rondo__upper(c) >= 'A' && rondo__upper(c) <= 'Z';
}

/* The first character, or 0 at the end. */
static inline int rondo__span_peek(struct rondo__span span)
{
    return span.length > 0 ? (unsigned char)span.text[0] : 0;
}

static inline bool rondo__span_has(struct rondo__span span, char c)
{
    return memchr(span.text, c, (size_t)span.length) != NULL;
}

/* Removes and returns the first `length` characters. */
static inline struct rondo__span rondo__span_cut(struct rondo__span *span, int length)
{
    struct rondo__span front = {span->text, length};
    span->text += length;
    span->length -= length;
    return front;
}

static inline bool rondo__span_take(struct rondo__span *span, char c)
{
    return rondo__span_peek(*span) == c && rondo__span_cut(span, 1).length;
}

static inline struct rondo__span rondo__span_take_while(struct rondo__span *span,
                                                        bool (*belongs)(int c))
{
    int length = 0;
    while (length < span->length && belongs((unsigned char)span->text[length]))
        length++;
    return rondo__span_cut(span, length);
}

/* Moves what is before `separator`, or everything, to `front`. True if there was a separator. */
static inline bool rondo__span_split(struct rondo__span *span, char separator,
                                     struct rondo__span *front)
{
    const char *found = memchr(span->text, separator, (size_t)span->length);
    *front = rondo__span_cut(span, found ? (int)(found - span->text) : span->length);
    return rondo__span_take(span, separator);
}

/* Decimal digits. -1 if there are none, and INT_MAX if there are too many. */
static inline int rondo__span_take_number(struct rondo__span *span)
{
    struct rondo__span digits = rondo__span_take_while(span, rondo__is_digit);
    int number = 0;
    for (int i = 0; i < digits.length; i++)
        number = number >= INT_MAX / 10 ? INT_MAX : number * 10 + (digits.text[i] - '0');
    return digits.length ? number : -1;
}

/* The same, but -1 unless the number is all that there is. */
static inline int rondo__span_number(struct rondo__span span)
{
    int number = rondo__span_take_number(&span);
    return span.length ? -1 : number;
}

/* Whether `word`, which is in capitals, begins with the span in any case. */
static inline bool rondo__span_begins(struct rondo__span span, const char *word)
{
    for (int i = 0; i < span.length; i++)
        if (!word[i] || rondo__upper(span.text[i]) != word[i])
            return false;
    return true;
}

static inline bool rondo__span_is(struct rondo__span span, const char *word)
{
    return (size_t)span.length == strlen(word) && rondo__span_begins(span, word);
}

#endif
