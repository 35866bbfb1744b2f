#include "durable/requests.h"

#include "driver.h"

#include <stdlib.h>
#include <string.h>

int rondo__rows_add(struct rondo__rows *rows, const int64_t numbers[RONDO__NUMBERS],
                    const struct rondo__bytes bytes[RONDO__BYTES])
{
    size_t size = sizeof(struct rondo__row);
    for (size_t i = 0; i < RONDO__BYTES; i++)
        size += bytes[i].size + 1;
    struct rondo__row *row = malloc(size);
    if (!row)
        return rondo__fail_for_memory();
    *row = (struct rondo__row){0};
    memcpy(row->numbers, numbers, sizeof row->numbers);
    char *end = row->storage;
    for (size_t i = 0; i < RONDO__BYTES; i++) {
        if (!bytes[i].data)
            continue;
        row->bytes[i] = (struct rondo__bytes){end, bytes[i].size};
        end = mempcpy(end, bytes[i].data, bytes[i].size);
        *end++ = '\0';
    }
    *(rows->first ? &rows->last->next : &rows->first) = row;
    rows->last = row;
    rows->count++;
    rows->payload_bytes += bytes[RONDO__PAYLOAD].size;
    return 0;
}

void rondo__row_free(struct rondo__row *row)
{
    free(row->new_error);
    free(row);
}

void rondo__rows_clear(struct rondo__rows *rows)
{
    for (struct rondo__row *row = rows->first, *next; row; row = next) {
        next = row->next;
        rondo__row_free(row);
    }
    *rows = (struct rondo__rows){0};
}
