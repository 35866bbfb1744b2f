#include "overload/chart.h"

#include <math.h>

static const struct {
    const char *title;
    enum quantity quantity;
} axes[SERIES] = {
    [GOODPUT] = {"Tasks on time per second", COUNT},
    [DELAY] = {"Worst delay, by send time", TIME},
    [DEPTH] = {"Tasks waiting", COUNT},
    [HEAP] = {"Heap", BYTES},
};

void svg_begin(FILE *out, int width, int height, const char *title)
{
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%d' height='%d' "
            "role='img' aria-label='%s' font-family='Helvetica, Arial, sans-serif' font-size='13' "
            "fill='" INK "'>\n<rect width='100%%' height='100%%' rx='8' fill='#fff'/>\n",
            width, height, width, height, title);
}

void svg_end(FILE *out)
{
    fputs("</svg>\n", out);
}

void svg_text(FILE *out, double x, double y, const char *attributes, const char *text)
{
    fprintf(out, "<text x='%.1f' y='%.1f' %s>%s</text>\n", x, y, attributes, text);
}

/* The least of 1, 2, 5, 10, 20... that covers `span` in at most `steps` steps. */
static double round_step(double span, int steps)
{
    double least = fmax(span / steps, 1);
    double power = pow(10, floor(log10(least)));
    if (least <= 2 * power)
        return least <= power ? power : 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static double x_of(const struct chart *chart, double time)
{
    return chart->left + chart->width * time / (double)chart->scenario->duration;
}

/* The headroom is for the names of the phases. */
static double y_of(const struct chart *chart, double value)
{
    double ceiling = fmax(chart->highest, 1) * 1.15;
    return chart->top + chart->height * (1 - fmin(value / ceiling, 1));
}

/* What the chart shows besides the results, which has to fit too. */
static double reference_level(const struct chart *chart)
{
    if (chart->series == GOODPUT)
        return chart->scenario->peak_rate;
    return chart->series == DELAY ? (double)chart->scenario->deadline : 0;
}

void chart_fit(struct chart *chart, const struct result *result)
{
    double highest = record_highest(result->record, chart->series, 0, chart->scenario->duration);
    chart->highest = fmax(fmax(chart->highest, highest), reference_level(chart));
}

static void fill_phase(const struct chart *chart, const struct phase *phase, double top,
                       const char *color)
{
    double left = x_of(chart, (double)phase->begin);
    fprintf(chart->out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", left,
            top, x_of(chart, (double)phase->end) - left, y_of(chart, 0) - top, color);
}

static void draw_level(const struct chart *chart, double value, const char *attributes)
{
    fprintf(chart->out, "<path d='M%.1f %.1fh%.1f' %s/>\n", chart->left, y_of(chart, value),
            chart->width, attributes);
}

static void draw_value_axis(const struct chart *chart)
{
    double step = round_step(chart->highest, chart->ticks);
    for (int tick = 0; y_of(chart, tick * step) > chart->top; tick++) {
        draw_level(chart, tick * step, tick ? "stroke='#000' opacity='.08'" : "stroke='#8c959f'");
        svg_text(chart->out, chart->left - 6, y_of(chart, tick * step) + 4,
                 SMALL_PRINT " text-anchor='end'",
                 round_label(axes[chart->series].quantity, tick * step).text);
    }
}

static void draw_time_axis(const struct chart *chart)
{
    double duration = (double)chart->scenario->duration;
    double step = round_step(duration, (int)(chart->width / 55));
    for (int tick = 0; tick * step <= duration; tick++)
        svg_text(chart->out, x_of(chart, tick * step), y_of(chart, 0) + 15,
                 SMALL_PRINT " text-anchor='middle'", round_label(TIME, tick * step).text);
}

static void draw_background(const struct chart *chart)
{
    const struct phase *phases = chart->scenario->phases;
    fill_phase(chart, &phases[BURST], chart->top + 16, "#f3d388"); /* clear of its name */
    fill_phase(chart, &phases[OVERLOAD], chart->top, "#fdf3dc");
    if (chart->series == GOODPUT)
        for (enum phase_id id = 0; id < PHASES; id++)
            fill_phase(chart, &phases[id], y_of(chart, phases[id].rate), LOAD_FILL);
}

void chart_draw_frame(const struct chart *chart)
{
    draw_background(chart);
    draw_value_axis(chart);
    draw_time_axis(chart);
    svg_text(chart->out, chart->left, chart->top - 9, "font-weight='bold'",
             axes[chart->series].title);
    if (chart->series == DELAY)
        draw_level(chart, reference_level(chart), "stroke='" FAINT_INK "' stroke-dasharray='2 3'");
}

void chart_draw_phases(const struct chart *chart)
{
    const enum phase_id named[] = {BURST, OVERLOAD, RECOVERY};
    double taken = 0; /* up to this x, by the names so far */
    for (size_t i = 0; i < sizeof named / sizeof *named; i++) {
        const struct phase *phase = &chart->scenario->phases[named[i]];
        double middle = x_of(chart, (double)(phase->begin + phase->end) / 2);
        if (middle - 22 < taken || middle + 22 > chart->left + chart->width)
            continue;
        svg_text(chart->out, middle, chart->top + 12, SMALL_PRINT " text-anchor='middle'",
                 phase->name);
        taken = middle + 22;
    }
    if (chart->series == DELAY)
        svg_text(chart->out, chart->left + 3, y_of(chart, reference_level(chart)) - 4, SMALL_PRINT,
                 "deadline");
}

void chart_draw_peak(const struct chart *chart, const struct result *result)
{
    double peak = (double)result->record->peak[chart->series];
    svg_text(chart->out, chart->left + chart->width, chart->top + 10,
             SMALL_PRINT " text-anchor='end'",
             label_of("peak %s", measured_label(axes[chart->series].quantity, peak).text).text);
}

/* Ends a path. */
static void stroke(FILE *out, const struct contender *contender)
{
    fprintf(out, "' fill='none' stroke='%s' stroke-width='2' stroke-linejoin='round'%s/>\n",
            contender->color, contender->dashed ? " stroke-dasharray='5 4'" : "");
}

void chart_draw_line(const struct chart *chart, const struct result *result)
{
    double slot_length = (double)chart->scenario->duration / SLOTS;
    char command = 'M';
    fputs("<path d='", chart->out);
    for (int slot = 0; slot < SLOTS; slot++) {
        double value = record_point(result->record, chart->series, slot);
        if (isnan(value))
            continue;
        fprintf(chart->out, "%c%.1f %.1f", command, x_of(chart, (slot + 0.5) * slot_length),
                y_of(chart, value));
        command = 'L';
    }
    stroke(chart->out, result->contender);
}

void chart_draw_swatch(FILE *out, double x, double y, const struct result *result)
{
    fprintf(out, "<path d='M%.1f %.1fh23", x, y);
    stroke(out, result->contender);
}
