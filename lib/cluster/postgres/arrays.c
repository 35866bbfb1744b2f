#include "postgres/arrays.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define BIGINT_ARRAY 1016
#define BYTEA_ARRAY 1001

struct header {
    uint32_t dimensions;
    uint32_t has_nulls; /* the server finds out for itself */
    uint32_t element_type;
    uint32_t count;
    uint32_t first_index;
};

void rondo__pg_array_open(struct rondo__pg_array *array, bool has_bytes)
{
    *array = (struct rondo__pg_array){.has_bytes = has_bytes};
    array->stream = open_memstream(&array->data, &array->size);
    if (array->stream)
        fwrite_unlocked(&(struct header){0}, sizeof(struct header), 1, array->stream);
}

void rondo__pg_array_add(struct rondo__pg_array *array, const void *data, size_t size)
{
    uint32_t length = htobe32(data ? (uint32_t)size : UINT32_MAX);
    array->count++;
    if (array->stream)
        fwrite_unlocked(&length, sizeof length, 1, array->stream);
    if (array->stream && data)
        fwrite_unlocked(data, 1, size, array->stream);
}

void rondo__pg_array_add_text(struct rondo__pg_array *array, const char *text)
{
    rondo__pg_array_add(array, text, text ? strlen(text) : 0);
}

void rondo__pg_array_add_number(struct rondo__pg_array *array, int64_t number)
{
    rondo__pg_array_add(array, &(uint64_t){htobe64((uint64_t)number)}, sizeof number);
}

static bool finish(struct rondo__pg_array *array)
{
    bool is_whole = array->stream && !ferror(array->stream);
    if ((array->stream && fclose(array->stream) != 0) || !is_whole || !array->data)
        return false;
    struct header header = {htobe32(1), 0,
                            htobe32(array->has_bytes ? RONDO__PG_BYTEA : RONDO__PG_BIGINT),
                            htobe32(array->count), htobe32(1)};
    memcpy(array->data, &header, sizeof header);
    return true;
}

int rondo__pg_add_arrays(struct rondo__pg_parameters *parameters, struct rondo__pg_array *arrays,
                         size_t count)
{
    bool are_whole = true;
    for (struct rondo__pg_array *array = arrays; array < arrays + count; array++) {
        are_whole &= finish(array);
        rondo__pg_add(parameters, array->has_bytes ? BYTEA_ARRAY : BIGINT_ARRAY, array->data,
                      array->size);
    }
    return are_whole ? 0 : rondo__fail_for_memory();
}

void rondo__pg_arrays_free(struct rondo__pg_array *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(arrays[i].data);
}
