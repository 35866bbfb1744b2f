/* What the library says when the program has set no handlers, and where it says it. */
#include "support/test.h"

#include <rondo/extend.h>
#include <sys/mman.h>

/* The standard output and error, redirected into memory. */
struct capture {
    int file;
    int saved[STDERR_FILENO + 1];
};

static struct capture begin_capture(void)
{
    struct capture capture = {.file = memfd_create("output", MFD_CLOEXEC)};
    fflush(NULL);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        capture.saved[stream] = dup(stream);
        dup2(capture.file, stream);
    }
    return capture;
}

static const char *end_capture(struct capture capture)
{
    fflush(NULL);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        dup2(capture.saved[stream], stream);
        close(capture.saved[stream]);
    }
    size_t size = (size_t)lseek(capture.file, 0, SEEK_END);
    char *text = test_memory(size + 1);
    ssize_t length = pread(capture.file, text, size, 0);
    close(capture.file);
    assert_int_equal(length, size);
    return text;
}

/* Runs the task many times in a runtime of its own, and returns all that was printed. */
static const char *output_of(rondo_options options, rondo_task task, int times)
{
    struct capture capture = begin_capture();
    rondo_runtime *rt;
    rondo_pool *pool = NULL;
    options.backend = RONDO_EPOLL; /* a refused io_uring would add a line */
    int error = rondo_open(&rt, &options);
    if (!error)
        error = rondo_pool_create(rt, &pool, &(rondo_pool_options){.name = "mail", .core_size = 2});
    for (int i = 0; i < times && !error; i++)
        error = rondo_submit_task(pool, &task);
    rondo_close(rt);
    const char *output = end_capture(capture);
    assert_ok(error);
    return output;
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static int fail_saying(void *message)
{
    return rondo_fail(-EIO, "%s", (const char *)message);
}

static const rondo_task failing = {.fn = fail_saying, .arg = "no reply", .name = "receipt"};

TEST(a_runtime_in_which_all_goes_well_says_nothing)
{
    assert_string_equal(output_of((rondo_options){0}, (rondo_task){.fn = do_nothing}, 10), "");
}

TEST(a_failure_is_one_line_with_the_pool_the_task_and_the_message)
{
    char expected[200];
    snprintf(expected, sizeof expected,
             "rondo: error: pool \"mail\": task \"receipt\" (function %p, argument %p) failed "
             "with -5: no reply\n",
             (void *)fail_saying, failing.arg);
    assert_string_equal(output_of((rondo_options){0}, failing, 1), expected);
}

TEST(a_users_text_cannot_start_a_line_or_steer_a_terminal)
{
    rondo_task task = {.fn = fail_saying, .arg = "a\nb\033[2J\177 100%s é", .name = "x\ry"};
    const char *output = output_of((rondo_options){0}, task, 1);
    assert_contains(output, "task \"x\\x0dy\"");
    assert_contains(output, "a\\x0ab\\x1b[2J\\x7f 100%s é\n");
}

TEST(a_line_that_escaping_makes_too_long_is_cut_and_stays_one_line)
{
    char *newlines = memset(test_memory(2001), '\n', 2000);
    rondo_task task = {.fn = fail_saying, .arg = newlines, .name = newlines};
    const char *output = output_of((rondo_options){0}, task, 1);
    assert_int_equal(occurrences(output, "\n"), 1);
    assert_contains(output, "\\x0a\n");
}

static int lines_suppressed(const char *output)
{
    static const char start[] = "rondo: warning: ";
    int sum = 0;
    for (; (output = strstr(output, start)); output++)
        sum += (int)strtol(output + strlen(start), NULL, 10);
    return sum;
}

TEST(stderr_is_rate_limited_and_accounts_for_every_line_held_back)
{
    int64_t start = rondo_now();
    const char *output = output_of((rondo_options){0}, failing, 1000);
    int printed = occurrences(output, "no reply\n");
    assert_in_range(printed, 100, 101 + (rondo_now() - start) / RONDO_MS(100));
    assert_int_equal(printed + lines_suppressed(output), 1000);
}

static void count_error_line(rondo_log_level level, const char *line, void *counter)
{
    if (level == RONDO_LOG_ERROR && !strchr(line, '\n'))
        count_up(counter);
}

TEST(a_log_callback_gets_every_line_and_nothing_is_printed)
{
    atomic_int *lines = new_counter();
    rondo_options options = {.log = count_error_line, .user = lines};
    assert_string_equal(output_of(options, failing, 1000), "");
    assert_int_equal(*lines, 1000);
}

TEST(without_a_drop_callback_drops_are_logged_at_most_once_a_second)
{
    int64_t start = rondo_now();
    const char *output =
        output_of((rondo_options){0}, (rondo_task){.fn = do_nothing, .deadline = 1}, 1000);
    assert_contains(output, "rondo: warning: pool \"mail\"");
    assert_in_range(occurrences(output, "at its deadline"), 1,
                    1 + (rondo_now() - start) / RONDO_S(1));
}

TEST(controls_beyond_ascii_are_escaped_and_their_neighbours_are_not)
{
    rondo_log(runtime(), RONDO_LOG_INFO,
              "a\xc2\x9b"
              "2J \xc2\xa0 \xe2\x80\x9b");
    assert_int_equal(log_lines_with("a\\xc2\\x9b2J \xc2\xa0 \xe2\x80\x9b"), 1);
}

static void count_broken_promises(rondo_log_level level, const char *line, void *count)
{
    (void)level;
    *(atomic_int *)count += strstr(line, "a future failed with -32") != NULL;
}

TEST(the_unseen_failure_of_a_future_without_a_pool_is_logged)
{
    atomic_int *count = new_counter();
    rondo_runtime *rt;
    rondo_promise *promise;
    assert_ok(rondo_open(&rt, &(rondo_options){.log = count_broken_promises, .user = count}));
    assert_ok(rondo_promise_create(rt, &promise, NULL));
    rondo_promise_release(promise);
    rondo_close(rt);
    assert_int_equal(*count, 1);
}
