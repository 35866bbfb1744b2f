#include "reading.h"

#define SAMPLE_SIZE 4096

const char *report_with(const char *yaml, size_t size, char *const *environment)
{
    char *text;
    int error = report_on(yaml, size, environment, &text);
    const char *kept =
        error ? repeated("error: ", rondo_error(), 1, "") : repeated(text, "", 0, "");
    free(text);
    return kept;
}

const char *error_in(const char *report)
{
    assert_contains(report, "error: ");
    return report;
}

int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

const char *sample(const char *path)
{
    char *text = test_memory(SAMPLE_SIZE);
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    assert_in_range(fread(text, 1, SAMPLE_SIZE, file), 1, SAMPLE_SIZE - 1);
    fclose(file);
    return text;
}

const char *repeated(const char *before, const char *part, int count, const char *after)
{
    char *text = test_memory(strlen(before) + strlen(part) * (size_t)count + strlen(after) + 1);
    char *end = stpcpy(text, before);
    while (count--)
        end = stpcpy(end, part);
    stpcpy(end, after);
    return text;
}
