#include "settings/spelling.h"

#include <string.h>
#include <sys/param.h>

#define MAX_LETTERS 100

struct rondo__word rondo__whole(const char *text)
{
    return (struct rondo__word){text, strlen(text)};
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct rondo__word rondo__trimmed(struct rondo__word word)
{
    for (; word.length && is_blank(*word.start); word.length--)
        word.start++;
    while (word.length && is_blank(word.start[word.length - 1]))
        word.length--;
    return word;
}

bool rondo__is_exactly(struct rondo__word word, const char *text)
{
    return strncmp(word.start, text, word.length) == 0 && !text[word.length];
}

struct rondo__word rondo__take_segment(const char **key)
{
    bool bracketed = **key == '[';
    const char *start = *key + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ".[");
    *key = start + length + (start[length] == ']');
    *key += **key == '.';
    return (struct rondo__word){start, length};
}

struct rondo__word rondo__last_segment(const char *key)
{
    struct rondo__word last = {key, 0};
    while (*key)
        last = rondo__take_segment(&key);
    return last;
}

struct rondo__word rondo__take_item(const char **list)
{
    struct rondo__word item = {*list, strcspn(*list, ",")};
    *list += item.length + (item.start[item.length] == ',');
    return rondo__trimmed(item);
}

/* In lower case, whatever the locale; 0 at the end. */
static int take_letter(struct rondo__word *word, bool skips_dots)
{
    while (word->length) {
        int c = (unsigned char)*word->start++;
        word->length--;
        if (c != '-' && c != '_' && !(c == '.' && skips_dots))
            return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
    }
    return 0;
}

static int compare(struct rondo__word left, struct rondo__word right, bool skips_dots)
{
    for (;;) {
        int letter = take_letter(&left, skips_dots);
        int difference = letter - take_letter(&right, skips_dots);
        if (difference || !letter)
            return difference;
    }
}

int rondo__compare_relaxed(struct rondo__word left, struct rondo__word right)
{
    return compare(left, right, false);
}

bool rondo__same_relaxed(const char *left, const char *right)
{
    return compare(rondo__whole(left), rondo__whole(right), false) == 0;
}

bool rondo__spells(struct rondo__word variable, struct rondo__word key)
{
    return compare(variable, key, true) == 0;
}

/* They start at letters[1]. */
static int letters_of(struct rondo__word word, int *letters)
{
    int count = 0;
    while (count < MAX_LETTERS && (letters[count + 1] = take_letter(&word, true)))
        count++;
    return count;
}

/* Levenshtein's distance, with a swap of neighbours as one slip. */
int rondo__slips_between(struct rondo__word left, struct rondo__word right)
{
    int a[MAX_LETTERS + 1] = {0};
    int b[MAX_LETTERS + 1] = {0};
    int rows[3][MAX_LETTERS + 1] = {0};
    int height = letters_of(left, a);
    int width = letters_of(right, b);
    for (int i = 0; i <= height; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        row[0] = i;
        for (int j = 1; j <= width; j++) {
            row[j] = i ? MIN(MIN(row[j - 1], above[j]) + 1, above[j - 1] + (a[i] != b[j])) : j;
            if (i > 1 && j > 1 && a[i] == b[j - 1] && a[i - 1] == b[j])
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[height % 3][width];
}
