#include "overload/output.h"

#include "common/table.h"

void write_table(const struct results *results, FILE *out)
{
    struct table table = {0};
    table_add(&table, label_of("contender"));
    for (const struct figure *figure = figures; figure->key; figure++)
        if (!figure->detail)
            table_add(&table, label_of("%s", figure->heading));
    table.columns = table.count;

    for (int i = 0; i < results->count; i++) {
        table_add(&table, label_of("%s", results->each[i].contender->name));
        for (const struct figure *figure = figures; figure->key; figure++)
            if (!figure->detail)
                table_add(&table, figure_label(figure, &results->each[i]));
    }
    table_finish(&table, out);

    fputs("\nDelay runs from the intended send time to the finish. Depth, heap, threads and the "
          "sender's lag are peaks.\n",
          out);
    for (int i = 0; i < results->count; i++)
        result_write_notes(&results->each[i], out, "", "\n");
}
