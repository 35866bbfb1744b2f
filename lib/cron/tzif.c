/* A file is a header and a block of data with 32-bit times. From version 2 on, the same follows
 * with 64-bit times, and then a rule between two newlines. */
#include "cron/tzif.h"

#include "base/error.h"
#include "cron/history.h"

#define HEADER_SIZE 44
#define VERSION_AT 4
#define COUNTS_AT 20
#define TYPE_SIZE 6 /* an offset, a daylight flag and the index of an abbreviation */

#define DAMAGED(cause) RONDO__FAIL(-EINVAL, "the TZif file is damaged: %s", cause)

/* In the order of the header. */
enum count {
    UT_FLAGS,
    STANDARD_FLAGS,
    LEAP_SECONDS,
    TRANSITIONS,
    TYPES,
    CHARACTERS,
    COUNTS,
};

struct block {
    bool is_version_1;
    size_t time_size;
    uint64_t counts[COUNTS];
    const uint8_t *times, *type_indexes, *types;
};

static uint64_t big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static int64_t signed_big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t bits = big_endian(bytes, size);
    return size == 4 ? (int32_t)bits : (int64_t)bits;
}

static bool has_magic(struct rondo__span file)
{
    return file.length >= 4 && memcmp(file.text, "TZif", 4) == 0;
}

static int take_block(struct rondo__span *file, size_t time_size, struct block *block)
{
    if (file->length < HEADER_SIZE || !has_magic(*file))
        return DAMAGED("a header is missing or cut short");
    const uint8_t *header = (const uint8_t *)rondo__span_cut(file, HEADER_SIZE).text;
    *block = (struct block){.is_version_1 = header[VERSION_AT] == 0, .time_size = time_size};

    const size_t sizes[COUNTS] = {1, 1, time_size + 4, time_size + 1, TYPE_SIZE, 1};
    uint64_t size = 0;
    for (size_t i = 0; i < COUNTS; i++) {
        block->counts[i] = big_endian(header + COUNTS_AT + 4 * i, 4);
        size += block->counts[i] * sizes[i];
    }
    if (size > (uint64_t)file->length)
        return DAMAGED("its data is cut short");
    block->times = (const uint8_t *)rondo__span_cut(file, (int)size).text;
    block->type_indexes = block->times + block->counts[TRANSITIONS] * time_size;
    block->types = block->type_indexes + block->counts[TRANSITIONS];
    return 0;
}

static int read_offset(const struct block *block, size_t type, int *offset)
{
    if (type >= block->counts[TYPES])
        return DAMAGED("a time type is missing");
    *offset = (int)signed_big_endian(block->types + type * TYPE_SIZE, 4);
    if (*offset <= -RONDO__MAX_OFFSET || *offset >= RONDO__MAX_OFFSET)
        return DAMAGED("an offset is 26 hours or more");
    return 0;
}

/* Type 0 holds before the first transition. The last offset stays, unless a footer has a rule. */
static int read_transitions(struct rondo__zone *zone, const struct block *block)
{
    int offset = 0;
    int error = read_offset(block, 0, &offset);
    for (size_t i = 0; !error && i < zone->count; i++) {
        int64_t time = signed_big_endian(block->times + i * block->time_size, block->time_size);
        if (i > 0 && time <= zone->transitions[i - 1].time)
            return DAMAGED("its transitions are out of order");
        zone->transitions[i] = (struct rondo__transition){time, offset};
        error = read_offset(block, block->type_indexes[i], &offset);
    }
    zone->rule.standard_offset = zone->rule.daylight_offset = offset;
    return error;
}

/* Later versions may add data after the footer. */
static int read_footer(struct rondo__zone *zone, struct rondo__span rest)
{
    struct rondo__span rule;
    if (!rondo__span_take(&rest, '\n') || !rondo__span_split(&rest, '\n', &rule))
        return DAMAGED("its footer is missing or cut short");
    if (rule.length > 0 && !rondo__rule_parse(&zone->rule, rule))
        return DAMAGED("its footer is not a POSIX rule");
    return 0;
}

static int take_best_block(struct rondo__span *file, struct block *block)
{
    if (!has_magic(*file))
        return RONDO__FAIL(-EINVAL, "it is not a TZif file");
    int error = take_block(file, 4, block);
    if (!error && !block->is_version_1)
        error = take_block(file, 8, block);
    if (!error && block->counts[LEAP_SECONDS] > 0)
        return RONDO__FAIL(-EINVAL, "it counts leap seconds, which the system's clock does not: "
                                    "use the zone of the same name outside right/");
    return error;
}

int rondo__tzif_parse(struct rondo__zone **zone, const void *bytes, size_t size)
{
    struct rondo__span file = {bytes, (int)size};
    struct block block;
    int error = take_best_block(&file, &block);
    if (error)
        return error;
    struct rondo__zone *parsed = rondo__zone_new(block.counts[TRANSITIONS]);
    if (!parsed)
        return -ENOMEM;
    error = read_transitions(parsed, &block);
    if (!error && block.time_size == 8)
        error = read_footer(parsed, file);
    if (error)
        rondo__zone_free(parsed);
    else
        *zone = parsed;
    return error;
}
