#include "base/system_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t rondo__read_number(const char *directory, const char *file, int word)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", directory, file);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return 0;
    char line[64];
    const char *start = fgets(line, sizeof line, stream);
    fclose(stream);
    for (; start && word > 0; word--)
        start = strchr(start + 1, ' ');
    return start ? strtoll(start, NULL, 10) : 0;
}
