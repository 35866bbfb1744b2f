/* Tables that line up in a terminal, and paste as Markdown. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "common/units.h"

#include <stddef.h>
#include <stdio.h>

/* Start with `struct table table = {.columns = N}`, then add cells row by row, headings first. */
struct table {
    size_t columns;
    size_t count;
    struct label *cells;
};

void table_add(struct table *table, struct label cell);

/* Prints the first column flush left and the others flush right, and frees the cells. */
void table_finish(struct table *table, FILE *out);

#endif
