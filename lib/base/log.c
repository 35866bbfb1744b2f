#include "base/log.h"

#include "base/clock.h"
#include "base/entries.h"
#include "base/local.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LINE_SIZE 2048
#define STDERR_INTERVAL RONDO_MS(100)
#define STDERR_BURST 100

bool rondo__throttle_admit(struct rondo__throttle *throttle, int64_t now, int64_t interval,
                           int64_t burst)
{
    int64_t paid = atomic_load_explicit(&throttle->paid_until, memory_order_relaxed);
    int64_t next;
    do {
        next = rondo__max(paid, now) + interval;
        if (next > now + burst * interval)
            return false;
    } while (!atomic_compare_exchange_weak(&throttle->paid_until, &paid, next));
    return true;
}

/* The controls of ASCII, and the 32 after it as UTF-8 has them. */
static size_t length_of_control(const unsigned char *text)
{
    if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
        return 2;
    return text[0] < ' ' || text[0] == 0x7f;
}

/* Users' text must not start a line of its own, or steer a terminal. */
static void escape_controls(char *line, size_t size, const char *text)
{
    size_t length = 0;
    for (size_t to_escape = 0; *text && length + sizeof "\\xff" <= size; text++) {
        to_escape = to_escape > 1 ? to_escape - 1 : length_of_control((const unsigned char *)text);
        if (to_escape)
            length +=
                (size_t)snprintf(line + length, size - length, "\\x%02x", (unsigned char)*text);
        else
            line[length++] = *text;
    }
    line[length] = '\0';
}

/* Adds " [key=value key=value]", as far as it fits. */
static void add_context(char *text, size_t size)
{
    const rondo_context *context = rondo__this_thread()->context.context;
    size_t length = strlen(text);
    const char *separator = " [";
    for (struct rondo__entry entry = {0}; length < size && rondo__entry_next(context, &entry);
         separator = " ")
        length += (size_t)snprintf(text + length, size - length, "%s%s=%s%s", separator, entry.key,
                                   entry.value, entry.end == context->size ? "]" : "");
}

/* One write, so that lines from several threads stay whole, and no stdio lock or buffer. */
static void write_to_stderr(rondo_log_level level, const char *line)
{
    static const char *const labels[] = {
        [RONDO_LOG_INFO] = "", [RONDO_LOG_WARNING] = "warning: ", [RONDO_LOG_ERROR] = "error: "};
    char whole[LINE_SIZE + 32];
    int length = snprintf(whole, sizeof whole, "rondo: %s%s\n", labels[level], line);
    while (write(STDERR_FILENO, whole, (size_t)length) < 0 && errno == EINTR)
        continue;
}

void rondo__log_flush(struct rondo__log *log)
{
    uint64_t suppressed = atomic_exchange(&log->suppressed, 0);
    if (suppressed == 0)
        return;
    char line[80];
    snprintf(line, sizeof line, "%" PRIu64 " lines were suppressed by the rate limit", suppressed);
    write_to_stderr(RONDO_LOG_WARNING, line);
}

void rondo__log(struct rondo__log *log, rondo_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rondo__log_list(log, level, format, arguments);
    va_end(arguments);
}

void rondo__log_list(struct rondo__log *log, rondo_log_level level, const char *format,
                     va_list arguments)
{
    if (!log->write && !rondo__throttle_admit(&log->throttles[level], rondo_now(), STDERR_INTERVAL,
                                              STDERR_BURST)) {
        atomic_fetch_add(&log->suppressed, 1);
        return;
    }
    char text[LINE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    add_context(text, sizeof text);

    char line[LINE_SIZE];
    escape_controls(line, sizeof line, text);
    if (log->write) {
        log->write(level, line, log->user);
    } else {
        rondo__log_flush(log);
        write_to_stderr(level, line);
    }
}
