#include "support/test.h"

#define MOST_TESTS 128
#define EXIT_SKIPPED 77

static struct CMUnitTest tests[MOST_TESTS];
static void (*bodies[MOST_TESTS])(void);
static size_t test_count;

static int set_up(void **state)
{
    (void)state;
    fixture_set_up();
    return 0;
}

/* RONDO_TEST_SKIPS names a file of lines "TEST: why it cannot work here". */
static bool is_to_be_skipped(const char *name)
{
    const char *path = getenv("RONDO_TEST_SKIPS");
    FILE *skips = path ? fopen(path, "re") : NULL;
    if (!skips)
        return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, skips))
        found = strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ':';
    fclose(skips);
    if (found)
        print_message("%s", line);
    return found;
}

static void run(void **state)
{
    void (**body)(void) = *state;
    if (is_to_be_skipped(tests[body - bodies].name))
        skip();
    (*body)();
}

static int tear_down(void **state)
{
    (void)state;
    fixture_tear_down();
    return 0;
}

void add_test(const char *name, void (*body)(void))
{
    if (test_count == MOST_TESTS)
        abort();
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){name, run, set_up, tear_down, &bodies[test_count]};
    test_count++;
}

int quick_or_slow(int quick, int slow)
{
    return getenv("RONDO_TEST_SLOW") ? slow : quick;
}

void check_text(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

void check_result(int result, int code, const char *words, const char *file, int line)
{
    if (result != code) {
        print_error("got %d, not %d; rondo_error() is \"%s\"\n", result, code, rondo_error());
        _fail(file, line);
    }
    check_text(rondo_error(), words, file, line);
}

int main(int argc, char **argv)
{
    const char *backend = getenv("RONDO_BACKEND");
    if (backend && strcmp(backend, "io_uring") == 0 && !kernel_allows_io_uring()) {
        puts("skipped: this kernel refuses io_uring");
        return EXIT_SKIPPED;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    pthread_setname_np(pthread_self(), "test"); /* tests tell the library's threads by name */
    fixture_take_baseline();
    return _cmocka_run_group_tests(program_invocation_short_name, tests, test_count, NULL, NULL) !=
           0;
}
