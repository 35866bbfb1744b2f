/* Holds the results against the targets. */
#include "peers/report.h"

#include "common/table.h"
#include "peers/results.h"

#include <math.h>

struct verdict {
    const struct target *target;
    const struct scenario *scenario;
    const struct contender *subject;
    const struct contender *rival; /* NULL if the bound is on the figure itself */
    struct summary measured;
};

static const char *rivals_scenario(const struct verdict *verdict)
{
    const char *other = verdict->target->rivals_scenario;
    return other ? other : verdict->scenario->name;
}

/* By its median: the best of each repeat would be whichever rival was lucky. */
static const struct contender *best_rival(const json_t *results, const struct verdict *verdict)
{
    const struct figure *figure = verdict->target->figure;
    const struct contender *best = NULL;
    double best_score = -INFINITY;
    for (const struct contender *rival = contenders; rival->name; rival++) {
        const json_t *repeats = results_find(results, rivals_scenario(verdict), rival->name);
        double median = summarize_figure(repeats, figure).median;
        double score = figure->higher_is_better ? median : -median;
        if (selects_contender(verdict->target->rivals, rival) && score > best_score) {
            best = rival;
            best_score = score;
        }
    }
    return best;
}

/* False if a figure that it needs was not measured. */
static bool judge(const json_t *results, struct verdict *verdict)
{
    const json_t *divisors = NULL;
    if (verdict->target->rivals) {
        verdict->rival = best_rival(results, verdict);
        if (!verdict->rival)
            return false;
        divisors = results_find(results, rivals_scenario(verdict), verdict->rival->name);
    }
    const json_t *repeats = results_find(results, verdict->scenario->name, verdict->subject->name);
    verdict->measured = summarize_ratio(repeats, divisors, verdict->target->figure);
    return !isnan(verdict->measured.median);
}

static const char *outcome(const struct verdict *verdict)
{
    const struct target *target = verdict->target;
    double measured = verdict->measured.median;
    if (target->relation == FOR_INFORMATION)
        return "-";
    bool met = target->relation == AT_LEAST ? measured >= target->bound : measured <= target->bound;
    return met ? "met" : "missed";
}

static struct label times_label(double ratio)
{
    return label_of("%sx", number_label(ratio).text);
}

static struct label bound_label(const struct target *target)
{
    if (target->relation == FOR_INFORMATION)
        return label_of("-");
    struct label bound = (target->rivals ? times_label : target->figure->format)(target->bound);
    return label_of("%s %s", target->relation == AT_LEAST ? "at least" : "at most", bound.text);
}

static struct label rival_label(const struct verdict *verdict)
{
    if (!verdict->rival)
        return label_of("-");
    if (verdict->target->rivals_scenario)
        return label_of("%s in %s", verdict->rival->name, verdict->target->rivals_scenario);
    return label_of("%s", verdict->rival->name);
}

static void add_headings(struct table *table)
{
    const char *headings[] = {"Scenario", "Contender", "Figure", "Against",
                              "Measured", "Target",    "Verdict"};
    table->columns = sizeof headings / sizeof *headings;
    for (size_t i = 0; i < table->columns; i++)
        table_add(table, label_of("%s", headings[i]));
}

static void add_row(struct table *table, const struct verdict *verdict)
{
    const struct figure *figure = verdict->target->figure;
    if (table->count == 0)
        add_headings(table);
    table_add(table, label_of("%s", verdict->scenario->name));
    table_add(table, label_of("%s", verdict->subject->name));
    table_add(table, label_of("%s", figure->heading));
    table_add(table, rival_label(verdict));
    table_add(table,
              spread_label(verdict->measured, verdict->rival ? times_label : figure->format));
    table_add(table, bound_label(verdict->target));
    table_add(table, label_of("%s", outcome(verdict)));
}

static json_t *verdict_json(const struct verdict *verdict)
{
    json_t *measured = json_pack("{sf sf sf}", "median", verdict->measured.median, "min",
                                 verdict->measured.min, "max", verdict->measured.max);
    return json_pack("{ss ss ss ss so ss ss}", "scenario", verdict->scenario->name, "contender",
                     verdict->subject->name, "figure", verdict->target->figure->key, "against",
                     rival_label(verdict).text, "measured", measured, "target",
                     bound_label(verdict->target).text, "verdict", outcome(verdict));
}

static void judge_target(const json_t *results, const struct target *target, struct table *table,
                         json_t *verdicts)
{
    for (const struct contender *subject = contenders; subject->name; subject++) {
        for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
            struct verdict verdict = {.target = target, .scenario = scenario, .subject = subject};
            if (selects_contender(target->subjects, subject) &&
                selects_scenario(target->scenarios, scenario) && judge(results, &verdict)) {
                add_row(table, &verdict);
                json_array_append_new(verdicts, verdict_json(&verdict));
            }
        }
    }
}

json_t *report_verdicts(const json_t *results)
{
    json_t *verdicts = json_array();
    struct table table = {0};
    for (const struct target *target = targets; target->figure; target++)
        judge_target(results, target, &table, verdicts);
    if (table.count > 0)
        puts("\n### Targets, each against the best rival that ran\n");
    table_finish(&table, stdout);
    return verdicts;
}
