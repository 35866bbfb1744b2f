/* Errors and notices, each of which names its place. */
#include "settings/settings.h"

#include <stdarg.h>
#include <string.h>

#define MAX_SHOWN 150 /* of a path and of a key, which leaves room for the cure */

static int describe_place(char *message, const struct rondo__origin *origin)
{
    const char *file = origin->file ? origin->file : "the environment";
    const char *key = origin->key ? origin->key : "";
    size_t hidden = strlen(file) > MAX_SHOWN ? strlen(file) - MAX_SHOWN : 0;
    char line[16] = "";
    if (origin->line)
        snprintf(line, sizeof line, ":%d", origin->line);
    return snprintf(message, RONDO__MESSAGE_SIZE, "%s%s%s: %.*s%s", hidden ? "..." : "",
                    file + hidden, line, MAX_SHOWN, key, *key ? ": " : "");
}

__attribute__((format(printf, 3, 0))) static void
describe(char *message, const struct rondo__origin *origin, const char *format, va_list arguments)
{
    size_t length = (size_t)describe_place(message, origin);
    vsnprintf(message + length, RONDO__MESSAGE_SIZE - length, format, arguments);
    for (; *message; message++)
        if ((unsigned char)*message < ' ' || *message == '\x7f')
            *message = '?';
}

void rondo__describe(char *message, const struct rondo__origin *origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(message, origin, format, arguments);
    va_end(arguments);
}

void rondo__fail_at(int code, const struct rondo__origin *origin, const char *format, ...)
{
    char message[RONDO__MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    describe(message, origin, format, arguments);
    va_end(arguments);
    rondo_fail(code, "%s", message);
}

static int append_notice(struct rondo__settings *settings, const char *message)
{
    struct rondo__notice **end = &settings->notices;
    while (*end)
        end = &(*end)->next;
    struct rondo__notice *notice = rondo__arena_alloc(&settings->arena, sizeof *notice);
    if (!notice || !(notice->text = rondo__arena_print(&settings->arena, "%s", message)))
        return -ENOMEM;
    *end = notice;
    return 0;
}

int rondo__add_notice(struct rondo__settings *settings, const struct rondo__origin *origin,
                      const char *format, ...)
{
    if (settings->notice_count++ >= RONDO__MAX_NOTICES)
        return settings->notice_count == RONDO__MAX_NOTICES + 1
                   ? append_notice(settings, "further notices are left out")
                   : 0;
    char message[RONDO__MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    describe(message, origin, format, arguments);
    va_end(arguments);
    return append_notice(settings, message);
}

/* The core speaks of core_size and RONDO_CATCH_UP, and the file of core-size and catch-up. */
static void reword(const char *text, char *end)
{
    bool quoted = false;
    bool in_constant = false;
    for (; *text; text++) {
        quoted ^= *text == '"';
        if (!quoted && strncmp(text, "RONDO_", 6) == 0 && text[6]) {
            in_constant = true;
            text += 6;
        }
        bool is_capital = *text >= 'A' && *text <= 'Z';
        in_constant &= is_capital || *text == '_';
        *end = (char)(in_constant && is_capital ? *text - 'A' + 'a' : *text);
        if (*end == '_' && !quoted)
            *end = '-';
        end++;
    }
    *end = '\0';
}

/* The setting whose key the text mentions first. */
static const struct rondo__origin *culprit(const struct rondo__group *group, const char *text)
{
    const struct rondo__origin *origin = &group->origin;
    const char *earliest = strchr(text, '\0');
    for (const struct rondo__key *key = rondo__keys; key->path; key++) {
        const struct rondo__setting *setting =
            key->scope == group->scope ? rondo__setting_at(group, key->offset) : NULL;
        const char *mention = setting ? strstr(text, rondo__key_tail(key)) : NULL;
        if (mention && mention < earliest) {
            earliest = mention;
            origin = &setting->origin;
        }
    }
    return origin;
}

int rondo__blame(const struct rondo__group *group, int error)
{
    char text[RONDO__MESSAGE_SIZE];
    reword(rondo_error(), text);
    return RONDO__FAIL_AT(error, culprit(group, text), "%s", text);
}
