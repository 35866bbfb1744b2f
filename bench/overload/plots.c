/* Arranges charts into the pictures of the report. */
#include "overload/output.h"

#include "overload/chart.h"

enum {
    CHARTS = 4,
    MOST_LINES = 4,
    AXIS_WIDTH = 62,
    MARGIN = 22,

    OVERVIEW_WIDTH = 880,
    OVERVIEW_HEADER = 88,
    LEGEND_COLUMN = 186,
    OVERVIEW_ROW = 228,

    STRIP_WIDTH = 1080,
    STRIP_HEIGHT = 140,
};

static const enum series shown[CHARTS] = {GOODPUT, DELAY, DEPTH, HEAP};

/* The featured contenders, and then others while there is room. */
static struct results choose_lines(const struct results *results)
{
    struct results chosen = {.scenario = results->scenario};
    for (int featured = 1; featured >= 0; featured--)
        for (int i = 0; i < results->count && chosen.count < MOST_LINES; i++)
            if (results->each[i].contender->featured == featured)
                chosen.each[chosen.count++] = results->each[i];
    return chosen;
}

/* A chart that fits all of `results`, in a cell with room for its labels. */
static struct chart chart_in_cell(const struct results *results, FILE *out, enum series series,
                                  int x, int y, int width, int height)
{
    struct chart chart = {
        .out = out,
        .scenario = results->scenario,
        .series = series,
        .left = x + AXIS_WIDTH,
        .top = y + 28,
        .width = width - AXIS_WIDTH,
        .height = height - 52,
        .ticks = height / 40,
    };
    for (int i = 0; i < results->count; i++)
        chart_fit(&chart, &results->each[i]);
    return chart;
}

/* With the drops, which are the price of a low line. */
static void draw_legend_entry(const struct result *result, FILE *out, double x, double y)
{
    const struct contender *contender = result->contender;
    const struct record *record = result->record;
    chart_draw_swatch(out, x, y - 4, result);
    svg_text(out, x + 29, y, "",
             label_of("%s%s", contender->when_full ? "bounded, " : "", contender->name).text);
    svg_text(out, x + 29, y + 15, SMALL_PRINT,
             label_of("%.0f%% on time, %.0f%% dropped", 100 * record_share(record, record->on_time),
                      100 * record_share(record, record->dropped + record->rejected))
                 .text);
}

static void draw_legend(const struct results *lines, FILE *out, double y)
{
    double x = AXIS_WIDTH;
    for (int i = 0; i < lines->count; i++) {
        draw_legend_entry(&lines->each[i], out, x, y);
        x += LEGEND_COLUMN;
    }
    fprintf(out, "<rect x='%.1f' y='%.1f' width='23' height='12' fill='" LOAD_FILL "'/>\n", x,
            y - 10);
    svg_text(out, x + 29, y, "", "load");
}

/* Dashed lines go on top. */
static void draw_lines(const struct chart *chart, const struct results *lines)
{
    for (int dashed = 0; dashed <= 1; dashed++)
        for (int i = 0; i < lines->count; i++)
            if (lines->each[i].contender->dashed == dashed)
                chart_draw_line(chart, &lines->each[i]);
}

void write_overview(const struct results *results, FILE *out)
{
    const struct scenario *scenario = results->scenario;
    struct label title = label_of("What %s at %.3g\u00d7 capacity does to a service",
                                  round_label(TIME, (double)scenario->overload).text,
                                  scenario->peak_rate / scenario->capacity);
    struct results lines = choose_lines(results);
    svg_begin(out, OVERVIEW_WIDTH, OVERVIEW_HEADER + 2 * OVERVIEW_ROW + 8, title.text);
    svg_text(out, AXIS_WIDTH, 34, "font-size='18' font-weight='bold'", title.text);
    draw_legend(&lines, out, 60);

    const int width = (OVERVIEW_WIDTH - MARGIN) / 2;
    for (int i = 0; i < CHARTS; i++) {
        struct chart chart =
            chart_in_cell(&lines, out, shown[i], i % 2 * width,
                          OVERVIEW_HEADER + i / 2 * OVERVIEW_ROW, width, OVERVIEW_ROW);
        chart_draw_frame(&chart);
        chart_draw_phases(&chart);
        draw_lines(&chart, &lines);
    }
    svg_end(out);
}

void write_strip(const struct results *results, const struct result *result, FILE *out)
{
    const int width = (STRIP_WIDTH - MARGIN) / CHARTS;
    svg_begin(out, STRIP_WIDTH, STRIP_HEIGHT, result->contender->name);
    for (int i = 0; i < CHARTS; i++) {
        struct chart chart =
            chart_in_cell(results, out, shown[i], i * width, 0, width, STRIP_HEIGHT);
        chart_draw_frame(&chart);
        chart_draw_line(&chart, result);
        if (shown[i] != GOODPUT)
            chart_draw_peak(&chart, result);
    }
    svg_end(out);
}
