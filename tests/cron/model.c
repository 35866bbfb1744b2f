#include "model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    int least, first, last;
    const char *names;
} fields[FIELDS] = {
    {0, 0, 59, NULL},
    {0, 0, 59, NULL},
    {0, 0, 23, NULL},
    {1, 1, 31, NULL},
    {1, 1, 12, "JANfebMarAPRmayJunJULaugSepOCTnovDec"},
    {0, 1, 7, "MONtueWedTHUfriSatSUN"},
};

__attribute__((format(printf, 2, 3))) static void say(struct model *model, const char *format, ...)
{
    size_t length = strlen(model->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(model->text + length, sizeof model->text - length, format, arguments);
    va_end(arguments);
}

static int say_value(struct model *model, struct random *random, enum field field, int least)
{
    int value = random_between(random, least, fields[field].last);
    if (fields[field].names && value > 0 && random_one_in(random, 2))
        say(model, "%.3s", fields[field].names + 3 * (size_t)(value - 1));
    else
        say(model, "%d", value);
    return value;
}

static void include(struct model *model, enum field field, int from, int to, int step)
{
    for (int value = from; value <= to; value += step)
        model->has[field][value] = true;
}

static void add_range(struct model *model, struct random *random, enum field field)
{
    int from = fields[field].first;
    int to = fields[field].last;
    int step = random_one_in(random, 3) ? random_between(random, 1, to / 2 + 5) : 0;
    if (step && random_one_in(random, 3)) {
        say(model, "*");
    } else {
        from = say_value(model, random, field, fields[field].least);
        if (random_one_in(random, 2)) {
            bool opens_with_sunday = field == WEEKDAYS && from == 7;
            say(model, "-");
            to = say_value(model, random, field, opens_with_sunday ? 0 : from);
            from = to < from ? 0 : from;
        } else if (!step) {
            to = from;
        }
    }
    if (step)
        say(model, "/%d", step);
    include(model, field, from, to, step ? step : 1);
}

static void add_special_day(struct model *model, struct random *random)
{
    switch (random_between(random, 0, 3)) {
    case 0:
        say(model, "L");
        model->before_last[0] = true;
        break;
    case 1:
        say(model, "L-");
        model->before_last[say_value(model, random, DAYS, 1)] = true;
        break;
    case 2:
        say(model, "LW");
        model->last_working_day = true;
        break;
    default:
        model->near[say_value(model, random, DAYS, 1)] = true;
        say(model, "W");
    }
}

static void add_special_weekday(struct model *model, struct random *random)
{
    int weekday = say_value(model, random, WEEKDAYS, 0) % 7;
    int nth = random_between(random, 0, 5);
    if (nth) {
        say(model, "#%d", nth);
        model->nth[weekday][nth] = true;
    } else {
        say(model, "L");
        model->last[weekday] = true;
    }
}

static void add_list(struct model *model, struct random *random, enum field field)
{
    for (int left = random_between(random, 1, 3); left > 0; left--) {
        if (field == DAYS && random_one_in(random, 2))
            add_special_day(model, random);
        else if (field == WEEKDAYS && random_one_in(random, 2))
            add_special_weekday(model, random);
        else
            add_range(model, random, field);
        say(model, left > 1 ? "," : " ");
    }
}

struct model random_model(struct random *random, unsigned wildcards)
{
    struct model model = {0};
    for (enum field field = 0; field < FIELDS; field++) {
        if (wildcards >> field & 1 || random_one_in(random, 4)) {
            say(&model, "* ");
            include(&model, field, fields[field].first, fields[field].last, 1);
        } else {
            add_list(&model, random, field);
        }
    }
    return model;
}

static int length_of_month(const struct tm *date)
{
    struct tm last = {.tm_year = date->tm_year, .tm_mon = date->tm_mon + 1, .tm_mday = 0};
    timegm(&last);
    return last.tm_mday;
}

static int working_day_nearest(const struct tm *date, int length, int target)
{
    int best = 100;
    for (int day = 1; day <= length; day++) {
        int weekday = (date->tm_wday + 35 + day - date->tm_mday) % 7;
        if (weekday >= 1 && weekday <= 5 && abs(day - target) < abs(best - target))
            best = day;
    }
    return best;
}

static bool matches_day(const struct model *model, const struct tm *date, int length)
{
    int day = date->tm_mday;
    for (int target = 1; target <= length; target++)
        if ((model->near[target] || (model->last_working_day && target == length)) &&
            working_day_nearest(date, length, target) == day)
            return true;
    return model->has[DAYS][day] || model->before_last[length - day];
}

static bool matches_weekday(const struct model *model, const struct tm *date, int length)
{
    int weekday = date->tm_wday;
    return model->has[WEEKDAYS][weekday] || (weekday == 0 && model->has[WEEKDAYS][7]) ||
           model->nth[weekday][(date->tm_mday + 6) / 7] ||
           (model->last[weekday] && date->tm_mday + 7 > length);
}

bool matches_date(const struct model *model, const struct tm *date)
{
    if (!model->has[MONTHS][date->tm_mon + 1])
        return false;
    int length = length_of_month(date);
    return matches_weekday(model, date, length) && matches_day(model, date, length);
}
