#include "peers/catalog.h"

#include "common/table.h"

#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Copies the next word of a list, and moves past it. False at the end. */
static bool next_word(const char **list, struct label *word)
{
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ", ");
    *word = label_of("%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static bool matches_any(const char *patterns, const char *words)
{
    for (struct label word; next_word(&words, &word);) {
        const char *rest = patterns;
        for (struct label pattern; next_word(&rest, &pattern);)
            if (fnmatch(pattern.text, word.text, 0) == 0)
                return true;
    }
    return false;
}

bool selects_contender(const char *selector, const struct contender *contender)
{
    return matches_any(selector, contender->name) || matches_any(selector, contender->tags);
}

bool selects_scenario(const char *selector, const struct scenario *scenario)
{
    return matches_any(selector, scenario->name) || matches_any(selector, scenario->race->tags) ||
           (!scenario->race->on_request && matches_any(selector, "usual"));
}

static bool selects_some_contender(const char *selector)
{
    for (const struct contender *contender = contenders; contender->name; contender++)
        if (selects_contender(selector, contender))
            return true;
    return false;
}

static bool selects_some_scenario(const char *selector)
{
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        if (selects_scenario(selector, scenario))
            return true;
    return false;
}

void check_selectors(const char *of_scenarios, const char *of_contenders)
{
    for (struct label word; next_word(&of_scenarios, &word);)
        if (!selects_some_scenario(word.text))
            errx(EXIT_FAILURE, "'%s' matches no scenario: see --list", word.text);
    for (struct label word; next_word(&of_contenders, &word);)
        if (!selects_some_contender(word.text))
            errx(EXIT_FAILURE, "'%s' matches no contender: see --list", word.text);
}

static void add_row(struct table *table, const char *name, const char *tags, struct label rest)
{
    table_add(table, label_of("%s", name));
    table_add(table, label_of("%s", tags));
    table_add(table, rest);
}

void print_catalog(void)
{
    struct table table = {.columns = 3};
    add_row(&table, "Scenario", "Tags", label_of("Flags"));
    for (const struct scenario *s = scenarios; s->name; s++)
        add_row(&table, s->name, s->race->tags, label_of("%s %s", s->race->flags, s->flags));
    table_finish(&table, stdout);

    putchar('\n');
    add_row(&table, "Contender", "Tags", label_of("Program"));
    for (const struct contender *c = contenders; c->name; c++)
        add_row(&table, c->name, c->tags, label_of("%s --variant=%s", c->program, c->variant));
    table_finish(&table, stdout);
}
