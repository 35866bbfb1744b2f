#include "peers/results.h"

#include "common/must.h"

#include <math.h>
#include <string.h>

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

void results_add(json_t *results, const char *scenario, const char *contender, json_t *figures)
{
    json_t *repeats = member(member(results, scenario, json_object), contender, json_array);
    json_array_append_new(repeats, figures);
}

const json_t *results_find(const json_t *results, const char *scenario, const char *contender)
{
    return json_object_get(json_object_get(results, scenario), contender);
}

size_t count_errors(const json_t *repeats, const char *error)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(repeats); i++) {
        const char *text = json_string_value(json_object_get(json_array_get(repeats, i), "error"));
        count += text && strcmp(text, error) == 0;
    }
    return count;
}

static double figure_in(const json_t *repeats, size_t repeat, const struct figure *figure)
{
    const json_t *value = json_object_get(json_array_get(repeats, repeat), figure->key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

struct summary summarize_ratio(const json_t *repeats, const json_t *divisors,
                               const struct figure *figure)
{
    double *samples = must_calloc(json_array_size(repeats) + 1, sizeof *samples);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(repeats); i++) {
        double divisor = divisors ? figure_in(divisors, i, figure) : 1;
        double sample = figure_in(repeats, i, figure) / divisor;
        if (isfinite(sample))
            samples[count++] = sample;
    }
    struct summary summary = summarize(samples, count);
    free(samples);
    return summary;
}

struct summary summarize_figure(const json_t *repeats, const struct figure *figure)
{
    return summarize_ratio(repeats, NULL, figure);
}

struct label spread_label(struct summary summary, struct label (*format)(double value))
{
    if (!(summary.min < summary.max))
        return format(summary.median);
    return label_of("%s (%s to %s)", format(summary.median).text, format(summary.min).text,
                    format(summary.max).text);
}
