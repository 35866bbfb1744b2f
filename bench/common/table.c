#include "common/table.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

void table_add(struct table *table, struct label cell)
{
    table->cells = reallocarray(table->cells, table->count + 1, sizeof cell);
    if (!table->cells)
        err(EXIT_FAILURE, "growing a table");
    table->cells[table->count++] = cell;
}

static int column_width(const struct table *table, size_t column)
{
    size_t width = 1;
    for (size_t i = column; i < table->count; i += table->columns)
        if (strlen(table->cells[i].text) > width)
            width = strlen(table->cells[i].text);
    return (int)width;
}

static void print_rule(const struct table *table, FILE *out)
{
    for (size_t column = 0; column < table->columns; column++) {
        fputc('|', out);
        for (int i = column_width(table, column); i >= 0; i--)
            fputc('-', out);
        fputc(column == 0 ? '-' : ':', out);
    }
    fputs("|\n", out);
}

void table_finish(struct table *table, FILE *out)
{
    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % table->columns;
        int width = column_width(table, column);
        fprintf(out, "| %*s ", column == 0 ? -width : width, table->cells[i].text);
        if (column == table->columns - 1)
            fputs("|\n", out);
        if (i == table->columns - 1)
            print_rule(table, out);
    }
    free(table->cells);
    *table = (struct table){.columns = table->columns};
}
