/* Tasks are printed a page at a time, so a column may widen on a later page. */
#include "listing.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <wchar.h>

#define COLUMNS 9
#define SHOWN_BYTES 32

struct page {
    FILE *cells; /* each ends with a NUL */
    int64_t last_id;
    int widths[COLUMNS];
};

/* Those that change the direction of writing would disguise the rest of the line. */
static bool is_harmless(wchar_t character)
{
    return character && wcwidth(character) >= 0 && character != L'\\' &&
           !wcschr(L"\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069",
                   character);
}

/* What is not a printable character in the user's locale becomes \xNN. */
static void write_as_text(FILE *out, const char *bytes, size_t size)
{
    for (size_t length; size > 0; bytes += length, size -= length) {
        wchar_t character;
        length = mbrtowc(&character, bytes, size, &(mbstate_t){0});
        if (length <= size && is_harmless(character)) {
            fwrite(bytes, 1, length, out);
        } else {
            length = 1;
            fprintf(out, "\\x%02x", (unsigned char)*bytes);
        }
    }
}

static void add_text(struct page *page, const char *text)
{
    text = text && *text ? text : "-";
    write_as_text(page->cells, text, strlen(text));
    fputc('\0', page->cells);
}

static void add_number(struct page *page, int64_t number)
{
    fprintf(page->cells, "%" PRId64 "%c", number, '\0');
}

static void add_payload(struct page *page, const rondo_durable_entry *task)
{
    write_as_text(page->cells, task->payload, MIN(task->size, SHOWN_BYTES));
    fprintf(page->cells, "%s%c", task->size > SHOWN_BYTES ? "..." : task->size ? "" : "-", '\0');
}

static void add_time(struct page *page, int64_t time)
{
    char text[32] = "";
    struct tm civil;
    if (gmtime_r(&(time_t){time / RONDO_S(1)}, &civil))
        strftime(text, sizeof text, "%FT%TZ", &civil);
    add_text(page, text);
}

static void add_task(const rondo_durable_entry *task, void *user)
{
    struct page *page = user;
    page->last_id = task->id;
    add_number(page, task->id);
    add_text(page, task->kind);
    add_text(page, task->failed ? "failed" : task->claimed ? "claimed" : "waiting");
    add_time(page, task->time);
    add_number(page, task->attempts);
    add_text(page, task->key);
    add_number(page, (int64_t)task->size);
    add_payload(page, task);
    add_text(page, task->error);
}

static void add_headings(struct page *page)
{
    static const char *const headings[COLUMNS] = {"ID",  "KIND",  "STATE",   "TIME", "ATTEMPTS",
                                                  "KEY", "BYTES", "PAYLOAD", "ERROR"};
    for (size_t i = 0; i < COLUMNS; i++)
        add_text(page, headings[i]);
}

static int width_of(const char *text)
{
    int width = 0;
    wchar_t character;
    for (int length; (length = mbtowc(&character, text, MB_CUR_MAX)) > 0; text += length)
        width += wcwidth(character);
    return width;
}

static void widen_columns(struct page *page, const char *cell, const char *end)
{
    for (int column = 0; cell < end; cell += strlen(cell) + 1, column = (column + 1) % COLUMNS)
        page->widths[column] = MAX(page->widths[column], width_of(cell));
}

static void print_cells(const struct page *page, const char *cell, const char *end)
{
    for (int column = 0; cell < end; cell += strlen(cell) + 1, column = (column + 1) % COLUMNS)
        if (column == COLUMNS - 1)
            puts(cell);
        else
            printf("%s%*s", cell, page->widths[column] - width_of(cell) + 2, "");
}

/* Returns how many. */
static int print_page(rondo_store *store, rondo_durable_query *query, struct page *page)
{
    char *text = NULL;
    size_t size = 0;
    if (!(page->cells = open_memstream(&text, &size)))
        return rondo_fail(-ENOMEM, "out of memory");
    if (!page->last_id)
        add_headings(page);
    query->after_id = page->last_id;
    int count = rondo_durable_list(store, query);
    if (ferror(page->cells) | fclose(page->cells))
        count = rondo_fail(-ENOMEM, "out of memory");
    if (count >= 0) {
        widen_columns(page, text, text + size);
        print_cells(page, text, text + size);
    }
    free(text);
    return count;
}

int print_tasks(rondo_store *store, rondo_durable_query query)
{
    struct page page = {0};
    query.limit = TASKS_ON_A_PAGE;
    query.each = add_task;
    query.user = &page;
    locale_t users = newlocale(LC_CTYPE_MASK, "", NULL);
    locale_t before = uselocale(users);
    int count;
    while ((count = print_page(store, &query, &page)) == TASKS_ON_A_PAGE && !ferror(stdout))
        continue;
    uselocale(before);
    if (users)
        freelocale(users);
    return MIN(count, 0);
}
