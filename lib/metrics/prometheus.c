/* Prometheus's text format. A scrape may have 100,000 lines, and printf would be most of its time,
 * besides following the program's locale. */
#include "metrics/meters.h"

#include "base/error.h"

#include <string.h>

/* A histogram's bounds are the powers of four, from a microsecond to a minute. */
#define FIRST_BOUND (INT64_C(1) << 10)
#define LAST_BOUND (INT64_C(1) << 36)

struct line {
    size_t length;
    char text[2 * RONDO_MAX_NAME + 512];
};

static void add(struct line *line, const char *text)
{
    size_t length = strlen(text);
    memcpy(line->text + line->length, text, length);
    line->length += length;
}

static void add_name(struct line *line, const char *name)
{
    for (; *name; name++)
        line->text[line->length++] = (char)(*name == '.' ? '_' : *name);
}

static void add_quoted(struct line *line, const char *text)
{
    line->text[line->length++] = '"';
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            line->text[line->length++] = '\\';
        line->text[line->length++] = (char)(*text == '\n' ? 'n' : *text);
    }
    line->text[line->length++] = '"';
}

static void add_digits(struct line *line, uint64_t number, int fewest)
{
    char digits[20];
    int count = 0;
    for (; number > 0 || count < fewest; number /= 10)
        digits[count++] = (char)('0' + number % 10);
    while (count > 0)
        line->text[line->length++] = digits[--count];
}

/* Not negative, and to the nanosecond. */
static void add_number(struct line *line, double value)
{
    const uint64_t billion = 1000000000;
    uint64_t whole = (uint64_t)value;
    uint64_t billionths = (uint64_t)((value - (double)whole) * 2e9 + 1) / 2;
    add_digits(line, whole + billionths / billion, 1);
    if (billionths % billion == 0)
        return;
    add(line, ".");
    add_digits(line, billionths % billion, 9);
    while (line->text[line->length - 1] == '0')
        line->length--;
}

/* As Micrometer makes it: the name, the unit, and for a counter "total". */
static void start_line(struct line *line, const rondo_meter *meter, const char *suffix)
{
    line->length = 0;
    add_name(line, meter->name);
    if (meter->unit) {
        add(line, "_");
        add(line, meter->unit);
    }
    add(line, meter->kind == RONDO_COUNTER ? "_total" : suffix);
}

static void print_heading(FILE *stream, const rondo_meter *meter, const char *suffix,
                          const char *type)
{
    struct line name;
    start_line(&name, meter, suffix);
    int length = (int)name.length;
    fprintf(stream, "# HELP %.*s %s%s\n# TYPE %.*s %s\n", length, name.text, meter->description,
            *suffix ? ": the longest so far" : "", length, name.text, type);
}

/* `bound` is that of a bucket; 0 if the sample is not one. */
static void print_sample(FILE *stream, const rondo_meter *meter, const char *suffix,
                         const rondo_series *series, int64_t bound, double value)
{
    struct line line;
    start_line(&line, meter, suffix);
    for (size_t i = 0; i < series->tag_count; i++) {
        add(&line, i ? "," : "{");
        add_name(&line, series->tags[i].key);
        add(&line, "=");
        add_quoted(&line, series->tags[i].value);
    }
    if (bound == RONDO_FOREVER) {
        add(&line, ",le=\"+Inf\"");
    } else if (bound) {
        add(&line, ",le=\"");
        add_number(&line, (double)bound / 1e9);
        add(&line, "\"");
    }
    add(&line, series->tag_count ? "} " : " ");
    add_number(&line, value);
    add(&line, "\n");
    fwrite(line.text, 1, line.length, stream);
}

static void print_buckets(FILE *stream, const rondo_meter *meter, const rondo_series *series)
{
    uint64_t count = 0;
    size_t bucket = 0;
    for (int64_t bound = FIRST_BOUND; bound <= LAST_BOUND; bound *= 4) {
        while (rondo_histogram_bound(bucket) <= bound)
            count += series->histogram->buckets[bucket++];
        print_sample(stream, meter, "_bucket", series, bound, (double)count);
    }
    print_sample(stream, meter, "_bucket", series, RONDO_FOREVER, series->value);
}

static void print_timer(FILE *stream, const rondo_snapshot *snapshot, const rondo_meter *meter)
{
    rondo_series series;
    print_heading(stream, meter, "", rondo__meter_has_histograms(meter) ? "histogram" : "summary");
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++) {
        if (series.histogram)
            print_buckets(stream, meter, &series);
        print_sample(stream, meter, "_count", &series, 0, series.value);
        print_sample(stream, meter, "_sum", &series, 0, series.total);
    }
    print_heading(stream, meter, "_max", "gauge");
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++)
        print_sample(stream, meter, "_max", &series, 0, series.max);
}

static void print_values(FILE *stream, const rondo_snapshot *snapshot, const rondo_meter *meter)
{
    rondo_series series;
    print_heading(stream, meter, "", meter->kind == RONDO_COUNTER ? "counter" : "gauge");
    for (size_t i = 0; rondo_snapshot_series(snapshot, meter, i, &series); i++)
        print_sample(stream, meter, "", &series, 0, series.value);
}

int rondo_snapshot_print(const rondo_snapshot *snapshot, FILE *stream)
{
    if (!snapshot || !stream)
        return RONDO__FAIL_NULL(snapshot ? "the stream" : "the snapshot");
    const rondo_meter *meter;
    for (size_t i = 0; (meter = rondo_snapshot_meter(snapshot, i)); i++)
        (meter->kind == RONDO_TIMER ? print_timer : print_values)(stream, snapshot, meter);
    return ferror(stream) ? RONDO__FAIL(-EIO, "the metrics could not be written to the stream") : 0;
}
