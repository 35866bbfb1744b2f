/* The forms in which results are written. */
#ifndef OVERLOAD_OUTPUT_H
#define OVERLOAD_OUTPUT_H

#include "overload/results.h"

void write_table(const struct results *results, FILE *out);
void write_json(const struct results *results, FILE *out);

/* One page, which needs no other file and no script. */
void write_html(const struct results *results, FILE *out);

/* SVG that can stand alone or inside HTML: the featured contenders on common axes, and a strip of
 * small charts for one contender, on the scales of all. */
void write_overview(const struct results *results, FILE *out);
void write_strip(const struct results *results, const struct result *result, FILE *out);

#endif
