#include "target.h"

#include "settings/settings.h"

#include <stdlib.h>
#include <string.h>

#define SECRET "hunter2"

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "it does not hold that %s: %s\n", what, rondo_error());
    abort();
}

int report_on(const char *yaml, size_t size, char *const *environment, char **report)
{
    size_t length;
    FILE *out = open_memstream(report, &length);
    char *copy = calloc(1, size + 1);
    require(out && copy, "there is memory");
    struct rondo__word text = {memcpy(copy, yaml, size), size};
    struct rondo__settings settings;
    int error = rondo__settings_read(&settings, FILE_NAME, &text, environment);
    if (!error)
        error = rondo__settings_print(&settings, out);
    for (const struct rondo__notice *each = settings.notices; each; each = each->next)
        fprintf(out, "# notice: %s\n", each->text);
    rondo__settings_free(&settings);
    free(copy);
    fclose(out);
    return error;
}

int fuzz_settings(const uint8_t *bytes, size_t size)
{
    char *const environment[] = {"RONDO_HTTP_TOKEN=" SECRET, "WORKERS=2", NULL};
    char *report;
    int error = report_on((const char *)bytes, size, environment, &report);
    const char *said = error ? rondo_error() : report;
    require(!error || error == -EINVAL || error == -ENOENT, "a refusal blames the input");
    require(!error || strncmp(said, FILE_NAME ":", strlen(FILE_NAME ":")) == 0,
            "a refusal names the file");
    require(!error || !strchr(said, '\n'), "a refusal is one line");
    require(!strstr(said, SECRET) || memmem(bytes, size, SECRET, strlen(SECRET)),
            "the secret is kept");
    free(report);
    return 0;
}
