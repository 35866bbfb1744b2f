/* /actuator/metrics in Spring's shapes, and /actuator/prometheus. */
#include "http/server.h"

#include <stdlib.h>
#include <string.h>

#define MOST_TAGS 16

struct filter {
    rondo_runtime *rt;
    int error;
    size_t count;
    struct wanted_tag {
        const char *key; /* up to its colon */
        const char *value;
    } tags[MOST_TAGS];
};

struct sum {
    size_t series_count;
    double value;
    double total;
    double max;
    json_t *other_tags; /* {key: {value: null}}: jansson's objects are ordered hash sets */
};

const char *rondo__pool_meant_by(rondo_runtime *rt, const char *name)
{
    if (rondo_pool_find(rt, name))
        return name;
    if (strcmp(name, "taskExecutor") == 0 || strcmp(name, "applicationTaskExecutor") == 0)
        return "default";
    return strcmp(name, "taskScheduler") == 0 ? "scheduling" : name;
}

static bool has_key(const struct wanted_tag *wanted, const char *key)
{
    size_t length = strlen(key);
    return strncmp(wanted->key, key, length) == 0 && wanted->key[length] == ':';
}

static int add_wanted_tag(struct filter *filter, const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return rondo_fail(-EINVAL, "tag is \"%.100s\": write it as key:value", text);
    if (filter->count == MOST_TAGS)
        return rondo_fail(-EINVAL, "too many tags: use at most %d", MOST_TAGS);
    struct wanted_tag *wanted = &filter->tags[filter->count++];
    *wanted = (struct wanted_tag){text, colon + 1};
    if (has_key(wanted, "name"))
        wanted->value = rondo__pool_meant_by(filter->rt, wanted->value);
    return 0;
}

static enum MHD_Result read_parameter(void *arg, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    struct filter *filter = arg;
    if (strcmp(name, "tag") == 0)
        filter->error = add_wanted_tag(filter, value ? value : "");
    return filter->error ? MHD_NO : MHD_YES;
}

static bool has_tag(const rondo_series *series, const struct wanted_tag *wanted)
{
    for (size_t i = 0; i < series->tag_count; i++)
        if (has_key(wanted, series->tags[i].key))
            return strcmp(wanted->value, series->tags[i].value) == 0;
    return false;
}

static bool passes(const struct filter *filter, const rondo_series *series)
{
    for (size_t i = 0; i < filter->count; i++)
        if (!has_tag(series, &filter->tags[i]))
            return false;
    return true;
}

static bool filters_by(const struct filter *filter, const char *key)
{
    for (size_t i = 0; i < filter->count; i++)
        if (has_key(&filter->tags[i], key))
            return true;
    return false;
}

static json_t *note_tag(json_t *tags, const struct rondo_tag *tag)
{
    json_t *values = json_incref(json_object_get(tags, tag->key));
    values = rondo__json_put(values ? values : json_object(), tag->value, json_null());
    return rondo__json_put(tags, tag->key, values);
}

static void add_series(struct sum *sum, const rondo_series *series, const struct filter *filter)
{
    sum->series_count++;
    sum->value += series->value;
    sum->total += series->total;
    sum->max = series->max > sum->max ? series->max : sum->max;
    for (size_t i = 0; i < series->tag_count; i++)
        if (!filters_by(filter, series->tags[i].key))
            sum->other_tags = note_tag(sum->other_tags, &series->tags[i]);
}

static json_t *keys_of(json_t *object)
{
    json_t *keys = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys = rondo__json_append(keys, json_string(json_object_iter_key(at)));
    return keys;
}

static json_t *available_tags(json_t *tags)
{
    json_t *list = tags ? json_array() : NULL;
    for (void *at = json_object_iter(tags); at; at = json_object_iter_next(tags, at))
        list = rondo__json_append(list, json_pack("{ss so}", "tag", json_object_iter_key(at),
                                                  "values", keys_of(json_object_iter_value(at))));
    return list;
}

static json_t *measurement(const char *statistic, double value)
{
    return json_pack("{ss sf}", "statistic", statistic, "value", value);
}

static json_t *measurements(const rondo_meter *meter, const struct sum *sum)
{
    json_t *first = measurement(meter->kind == RONDO_GAUGE ? "VALUE" : "COUNT", sum->value);
    if (meter->kind != RONDO_TIMER)
        return json_pack("[o]", first);
    return json_pack("[ooo]", first, measurement("TOTAL_TIME", sum->total),
                     measurement("MAX", sum->max));
}

static struct rondo__reply describe(const rondo_meter *meter, const struct sum *sum)
{
    if (sum->series_count == 0)
        return rondo__reply_error(MHD_HTTP_NOT_FOUND, "the meter has no series with those tags");
    return rondo__reply_json(MHD_HTTP_OK,
                             json_pack("{ss ss ss* so so}", "name", meter->name, "description",
                                       meter->description, "baseUnit", meter->unit, "measurements",
                                       measurements(meter, sum), "availableTags",
                                       available_tags(sum->other_tags)));
}

static struct rondo__reply sum_up(const rondo_snapshot *snapshot, const rondo_meter *meter,
                                  const struct filter *filter)
{
    struct sum sum = {.other_tags = json_object()};
    rondo_series series;
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++)
        if (passes(filter, &series))
            add_series(&sum, &series, filter);
    struct rondo__reply reply = describe(meter, &sum);
    json_decref(sum.other_tags);
    return reply;
}

struct rondo__reply rondo__get_meter(const struct rondo__request *request)
{
    struct filter filter = {.rt = request->server->rt};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, read_parameter, &filter);
    if (filter.error)
        return rondo__reply_failure(filter.error);
    const rondo_meter *meter;
    for (size_t i = 0; (meter = rondo_snapshot_meter(request->snapshot, i)); i++)
        if (strcmp(meter->name, request->rest) == 0)
            return sum_up(request->snapshot, meter, &filter);
    return rondo__reply_error(MHD_HTTP_NOT_FOUND, "no such meter: see /actuator/metrics");
}

struct rondo__reply rondo__get_meter_names(const struct rondo__request *request)
{
    json_t *names = json_array();
    const rondo_meter *meter;
    for (size_t i = 0; (meter = rondo_snapshot_meter(request->snapshot, i)); i++)
        if (rondo_snapshot_series(request->snapshot, meter, 0, &(rondo_series){0}))
            names = rondo__json_append(names, json_string(meter->name));
    return rondo__reply_json(MHD_HTTP_OK, json_pack("{so}", "names", names));
}

struct rondo__reply rondo__get_prometheus(const struct rondo__request *request)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return (struct rondo__reply){0};
    int error = rondo_snapshot_print(request->snapshot, stream);
    if (fclose(stream) == 0 && !error)
        return rondo__reply_with(RONDO_PROMETHEUS_CONTENT_TYPE, text, size);
    free(text);
    return rondo__reply_failure(rondo_fail(-ENOMEM, "out of memory for the metrics"));
}
