#include "overload/output.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static const char *const series_keys[SERIES] = {
    [GOODPUT] = "on_time_per_second",
    [DELAY] = "worst_delay_ns",
    [LAG] = "lag_ns",
    [DEPTH] = "depth",
    [HEAP] = "heap_bytes",
    [THREADS] = "threads",
};

static void check(int status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "cannot write the JSON");
}

static void put(json_t *object, const char *key, json_t *value)
{
    check(json_object_set_new(object, key, value));
}

static void append(json_t *array, json_t *value)
{
    check(json_array_append_new(array, value));
}

static json_t *number(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == round(value) ? json_integer(llround(value)) : json_real(value);
}

static json_t *phases_json(const struct scenario *scenario)
{
    json_t *phases = json_array();
    for (const struct phase *phase = scenario->phases; phase < scenario->phases + PHASES; phase++)
        append(phases, json_pack("{s:s, s:I, s:I, s:f}", "name", phase->name, "begin_ns",
                                 (json_int_t)phase->begin, "end_ns", (json_int_t)phase->end, "rate",
                                 phase->rate));
    return phases;
}

static json_t *scenario_json(const struct scenario *scenario)
{
    json_t *object = json_object();
    put(object, "compute_ns", json_integer(scenario->compute));
    put(object, "wait_ns", json_integer(scenario->wait));
    put(object, "payload_bytes", json_integer(scenario->payload));
    put(object, "deadline_ns", json_integer(scenario->deadline));
    put(object, "threads", json_integer(scenario->threads));
    put(object, "max_threads", json_integer(scenario->max_threads));
    put(object, "queue", json_integer(scenario->queue));
    put(object, "connections", json_integer(scenario->connections));
    put(object, "capacity", number(scenario->capacity));
    put(object, "burst", json_integer(scenario->burst));
    put(object, "duration_ns", json_integer(scenario->duration));
    put(object, "thread_cap", json_integer(scenario->thread_cap));
    put(object, "memory_limit_bytes", json_integer(scenario->memory_limit * MEGABYTE));
    put(object, "phases", phases_json(scenario));
    return object;
}

static json_t *timeline_json(const struct record *record)
{
    json_t *timeline = json_object();
    put(timeline, "slot_ns", number((double)record->scenario->duration / SLOTS));
    for (enum series series = 0; series < SERIES; series++) {
        json_t *points = json_array();
        for (int slot = 0; slot < SLOTS; slot++)
            append(points, number(record_point(record, series, slot)));
        put(timeline, series_keys[series], points);
    }
    return timeline;
}

static json_t *result_json(const struct result *result)
{
    const struct record *record = result->record;
    json_t *object = json_pack("{s:s}", "name", result->contender->name);
    put(object, "sent", json_integer(record->sent));
    put(object, "finished", json_integer(record->finished));
    put(object, "dropped", json_integer(record->dropped));
    put(object, "rejected", json_integer(record->rejected));
    put(object, "on_time", json_integer(record->on_time));
    for (const struct figure *figure = figures; figure->key; figure++)
        put(object, figure->key, number(figure->of(record)));
    put(object, "hit",
        json_pack("{s:b, s:b, s:b}", "thread_cap", (int)record->hit_thread_cap, "memory_limit",
                  (int)record->hit_memory_limit, "cut_off", (int)record->hit_cut_off));
    put(object, "timeline", timeline_json(record));
    return object;
}

void write_json(const struct results *results, FILE *out)
{
    json_t *list = json_array();
    for (int i = 0; i < results->count; i++)
        append(list, result_json(&results->each[i]));

    char *machine = results_machine(results);
    json_t *root = json_pack("{s:s, s:o, s:o}", "machine", machine, "scenario",
                             scenario_json(results->scenario), "contenders", list);
    check(json_dumpf(root, out, JSON_INDENT(2) | JSON_REAL_PRECISION(7)));
    fputc('\n', out);
    json_decref(root);
    free(machine);
}
