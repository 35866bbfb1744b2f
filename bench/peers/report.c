/* The races' tables: a row for each contender, and a column for each figure of each scenario. */
#include "peers/report.h"

#include "common/table.h"
#include "peers/results.h"

#include <math.h>

/* The scenarios of one race. */
struct span {
    const struct scenario *first;
    const struct scenario *end;
};

static struct label figure_label(const json_t *repeats, const struct figure *figure)
{
    struct summary summary = summarize_figure(repeats, figure);
    if (isnan(summary.median))
        return label_of("-");
    if (figure->median_only)
        return figure->format(summary.median);
    return spread_label(summary, figure->format);
}

static struct label cell_label(const json_t *repeats, const struct figure *figure)
{
    struct label cell = figure_label(repeats, figure);
    double aside = figure->aside ? summarize_figure(repeats, figure->aside).median : NAN;
    if (figure->aside && !isnan(aside))
        cell = label_of("%s [%s]", cell.text, figure->aside->format(aside).text);

    const char *errors[] = {"stalled", "failed"};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (count_errors(repeats, errors[i]) > 0)
            cell = label_of("%s, %zu %s", cell.text, count_errors(repeats, errors[i]), errors[i]);
    return cell;
}

static void add_headings(struct table *table, const json_t *results, struct span span)
{
    table_add(table, label_of("Contender"));
    for (const struct scenario *scenario = span.first; scenario < span.end; scenario++) {
        if (!json_object_get(results, scenario->name))
            continue;
        const struct figure *const *figures = scenario->race->figures;
        table_add(table, label_of("%s, %s", scenario->heading, figures[0]->heading));
        while (*++figures)
            table_add(table, label_of("%s", (*figures)->heading));
    }
    table->columns = table->count;
}

static void add_row(struct table *table, const json_t *results, struct span span,
                    const struct contender *contender)
{
    table_add(table, label_of("%s", contender->title));
    for (const struct scenario *scenario = span.first; scenario < span.end; scenario++) {
        if (!json_object_get(results, scenario->name))
            continue;
        const json_t *repeats = results_find(results, scenario->name, contender->name);
        for (const struct figure *const *figure = scenario->race->figures; *figure; figure++)
            table_add(table, cell_label(repeats, *figure));
    }
}

static bool took_part(const json_t *results, struct span span, const struct contender *contender)
{
    for (const struct scenario *scenario = span.first; scenario < span.end; scenario++)
        if (results_find(results, scenario->name, contender->name))
            return true;
    return false;
}

static void report_race(const json_t *results, struct span span)
{
    struct table table = {0};
    for (const struct contender *contender = contenders; contender->name; contender++) {
        if (!took_part(results, span, contender))
            continue;
        if (table.count == 0)
            add_headings(&table, results, span);
        add_row(&table, results, span, contender);
    }
    if (table.count > 0)
        printf("\n### %s\n\n", span.first->race->title);
    table_finish(&table, stdout);
}

void report_races(const json_t *results)
{
    for (struct span span = {scenarios, scenarios}; span.first->name; span.first = span.end) {
        while (span.end->race == span.first->race)
            span.end++;
        report_race(results, span);
    }
}
