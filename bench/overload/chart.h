/* A line chart over the time of a trial, as SVG elements. */
#ifndef OVERLOAD_CHART_H
#define OVERLOAD_CHART_H

#include "overload/results.h"

#define INK "#1f2328"
#define FAINT_INK "#59636e"
#define LOAD_FILL "#e6eaef"
#define SMALL_PRINT "font-size='11' fill='" FAINT_INK "'"

struct chart {
    FILE *out;
    const struct scenario *scenario;
    enum series series;
    double left, top, width, height; /* of the plotting area, with the labels around it */
    int ticks;                       /* the most intervals on the vertical axis */
    double highest;                  /* the largest value that has to fit */
};

/* The picture has a white background, so that it reads on a dark page too. */
void svg_begin(FILE *out, int width, int height, const char *title);
void svg_end(FILE *out);
void svg_text(FILE *out, double x, double y, const char *attributes, const char *text);

/* Makes room for a result. Call it for each before drawing anything. */
void chart_fit(struct chart *chart, const struct result *result);

/* The title, the axes, the overload's band, and the deadline or the offered load. */
void chart_draw_frame(const struct chart *chart);

/* Names the phases along the top. */
void chart_draw_phases(const struct chart *chart);

void chart_draw_peak(const struct chart *chart, const struct result *result);
void chart_draw_line(const struct chart *chart, const struct result *result);

/* A level piece of a result's line, for a legend. */
void chart_draw_swatch(FILE *out, double x, double y, const struct result *result);

#endif
