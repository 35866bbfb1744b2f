#include "overload/output.h"

#include "overload/chart.h"

#include <stdlib.h>

static const char head[] =
    "<!doctype html>\n"
    "<html lang='en'>\n"
    "<meta charset='utf-8'>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
    "<title>Rondo: the overload comparison</title>\n"
    "<style>\n"
    "body { max-width: 1112px; margin: 40px auto; padding: 0 20px; background: #f6f8fa;\n"
    "       color: " INK "; font: 15px/1.5 Helvetica, Arial, sans-serif }\n"
    "h1 { margin-bottom: 0 }\n"
    "h2 { margin: 36px 0 8px }\n"
    "h3 { margin: 0; font-size: 16px }\n"
    "h3 span { margin-left: 10px; font-size: 14px; font-weight: normal }\n"
    "h3 span, dd, .faint { color: " FAINT_INK " }\n"
    "section { margin: 12px 0; padding: 12px 16px; overflow-x: auto; background: #fff;\n"
    "          border: 1px solid #d8dee4; border-radius: 8px }\n"
    "svg { display: block; width: 100%; min-width: 720px; height: auto }\n"
    "table { width: 100%; border-collapse: collapse; font-size: 14px; white-space: nowrap }\n"
    "th, td { padding: 6px 8px; text-align: right }\n"
    "th:first-child { text-align: left }\n"
    "tbody tr { border-top: 1px solid #e6eaef }\n"
    "tbody tr:hover { background: #f6f8fa }\n"
    "a { color: inherit; text-decoration: none }\n"
    "i { display: inline-block; width: 10px; height: 10px; margin-right: 8px;\n"
    "    border-radius: 50% }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 20px; margin: 0 }\n"
    "dt { font-weight: bold }\n"
    "dd { margin: 0 }\n"
    ".scenario { white-space: pre-line }\n"
    ".note { margin: 4px 0; font-size: 14px; color: #9a6700 }\n"
    "</style>\n";

static void write_introduction(const struct results *results, FILE *out)
{
    char *machine = results_machine(results);
    fprintf(out, "<h1>The overload comparison</h1>\n<div class='faint'>%s</div>\n", machine);
    free(machine);
    fputs("<p class='scenario'>", out);
    scenario_describe(results->scenario, out);
    fputs("</p>\n<section>\n", out);
    write_overview(results, out);
    fputs("</section>\n", out);
}

static void write_name(const struct contender *contender, FILE *out)
{
    fprintf(out, "<i style='background: %s'></i><a href='#%s'>%s</a>", contender->color,
            contender->name, contender->name);
}

static void write_row(const struct result *result, FILE *out)
{
    fputs("<tr><th>", out);
    write_name(result->contender, out);
    for (const struct figure *figure = figures; figure->key; figure++)
        fprintf(out, "<td>%s", figure_label(figure, result).text);
    fputc('\n', out);
}

static void write_figures(const struct results *results, FILE *out)
{
    fputs("<h2>Figures</h2>\n<section>\n<table>\n<thead><tr><th>contender", out);
    for (const struct figure *figure = figures; figure->key; figure++)
        fprintf(out, "<th title=\"%s\">%s", figure->about, figure->heading);
    fputs("\n<tbody>\n", out);
    for (int i = 0; i < results->count; i++)
        write_row(&results->each[i], out);
    fputs("</table>\n", out);
    for (int i = 0; i < results->count; i++)
        result_write_notes(&results->each[i], out, "<p class='note'>", "</p>\n");
    fputs("</section>\n", out);
}

static void write_timelines(const struct results *results, FILE *out)
{
    fputs("<h2>Each contender over time</h2>\n<p class='faint'>Charts in a column share a scale. "
          "Grey is the load, amber marks the burst and the overload, and the dotted line is the "
          "deadline.</p>\n",
          out);
    for (int i = 0; i < results->count; i++) {
        const struct contender *contender = results->each[i].contender;
        fprintf(out, "<section id='%s'>\n<h3>", contender->name);
        write_name(contender, out);
        fprintf(out, " <span>%s</span></h3>\n", contender->about);
        write_strip(results, &results->each[i], out);
        fputs("</section>\n", out);
    }
}

static void write_glossary(FILE *out)
{
    fputs("<h2>What the figures mean</h2>\n<section>\n<dl>\n", out);
    for (const struct figure *figure = figures; figure->key; figure++)
        fprintf(out, "<dt>%s<dd>%s\n", figure->heading, figure->about);
    fputs("</dl>\n</section>\n", out);
}

void write_html(const struct results *results, FILE *out)
{
    fputs(head, out);
    write_introduction(results, out);
    write_figures(results, out);
    write_timelines(results, out);
    write_glossary(out);
    fputs("</html>\n", out);
}
