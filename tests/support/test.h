/* What a cmocka suite includes. A suite is a file of TEST()s; main() is in test.c.
 *
 *     build/tests/pool-policies             runs them all
 *     build/tests/pool-policies '*block*'   runs those whose names match
 *
 * A failed assertion jumps out of the test, so assert on the main thread only. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "support/fixture.h"
#include "support/process.h"
#include "support/random.h"
#include "support/tasks.h"
#include "support/wait.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Defines a test, which runs inside the fixture. */
#define TEST(sentence)                                                                             \
    static void sentence(void);                                                                    \
    __attribute__((constructor)) static void add_##sentence(void)                                  \
    {                                                                                              \
        add_test(#sentence, sentence);                                                             \
    }                                                                                              \
    static void sentence(void)

void add_test(const char *name, void (*body)(void));

/* The first number or, where RONDO_TEST_SLOW is set as in the suite "slow", the second. */
int quick_or_slow(int quick, int slow);

/* These print rondo_error() when they fail. */
#define assert_ok(call) check_result(call, 0, "", __FILE__, __LINE__)
#define assert_fails(call, code, words) check_result(call, code, words, __FILE__, __LINE__)
void check_result(int result, int code, const char *words, const char *file, int line);

#define assert_contains(text, part) check_text(text, part, __FILE__, __LINE__)
void check_text(const char *text, const char *part, const char *file, int line);

#endif
