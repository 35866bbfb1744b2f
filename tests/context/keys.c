/* One thread's context. */
#include "support/test.h"

static void clear(void *unused)
{
    (void)unused;
    rondo_context_clear();
}

/* Closing the runtime frees this thread's spare contexts, which the fixture would count as leaks.
 */
static void begin(void)
{
    runtime();
    before_closing(clear, NULL);
}

TEST(keys_are_set_replaced_listed_and_removed)
{
    begin();
    assert_null(rondo_context_get("a"));
    assert_ok(rondo_context_set("a", "1"));
    assert_ok(rondo_context_set("ab", ""));
    assert_ok(rondo_context_set("c", "a"));
    assert_ok(rondo_context_set("a", "longer"));
    assert_ok(rondo_context_set("missing", NULL));
    assert_string_equal(rondo_context_get("a"), "longer");
    assert_string_equal(rondo_context_get("ab"), "");
    assert_ok(rondo_context_set("ab", NULL));
    const char *key;
    const char *value;
    assert_true(rondo_context_entry(1, &key, &value));
    assert_string_equal(key, "c");
    assert_string_equal(value, "a");
    assert_false(rondo_context_entry(2, NULL, NULL));
    rondo_context_clear();
    assert_false(rondo_context_entry(0, NULL, NULL));
    assert_null(rondo_context_save());
}

TEST(the_limit_is_exact_and_an_error_changes_nothing)
{
    begin();
    char *value = memset(test_memory(RONDO_MAX_CONTEXT), 'x', RONDO_MAX_CONTEXT - 2);
    assert_fails(rondo_context_set("k", value), -E2BIG, "4096 bytes");
    assert_ok(rondo_context_set("k", value + 1));
    assert_fails(rondo_context_set("j", ""), -E2BIG, "\"j\"");
    assert_fails(rondo_context_set(NULL, "v"), -EINVAL, "NULL");
    assert_fails(rondo_context_set("", "v"), -EINVAL, "empty");
    assert_null(rondo_context_get(NULL));
    assert_string_equal(rondo_context_get("k"), value + 1);
}

TEST(the_arguments_may_point_into_the_context)
{
    begin();
    assert_ok(rondo_context_set("a", "first"));
    assert_ok(rondo_context_set("b", "the second"));
    assert_ok(rondo_context_set("a", rondo_context_get("b")));
    assert_ok(rondo_context_set(rondo_context_get("a"), rondo_context_get("b") + 4));
    assert_string_equal(rondo_context_get("the second"), "second");
}

TEST(snapshots_never_change_and_can_be_swapped_in)
{
    begin();
    rondo_context *saved[50];
    char text[50] = "";
    for (int i = 0; i < COUNT(saved); i++) {
        memset(text, 'x', (size_t)i);
        assert_ok(rondo_context_set("id", text));
        saved[i] = rondo_context_save();
    }
    assert_ok(rondo_context_set("id", "the loop's own"));
    for (int i = 0; i < COUNT(saved); i++) {
        rondo_context *before = rondo_context_swap(saved[i]);
        assert_int_equal(strlen(rondo_context_get("id")), i);
        assert_ok(rondo_context_set("id", "changed"));
        rondo_context_release(rondo_context_swap(before));
        assert_string_equal(rondo_context_get("id"), "the loop's own");
    }
}

static int set_and_save(void *snapshot)
{
    int error = rondo_context_set("id", "from a thread");
    *(rondo_context **)snapshot = rondo_context_save();
    return error ? error : rondo_context_set("id", "left behind");
}

static int adopt(void *snapshot)
{
    rondo_context_swap(snapshot);
    return strcmp(rondo_context_get("id"), "from a thread");
}

TEST(a_threads_context_is_its_own_and_is_freed_when_it_exits)
{
    rondo_context *snapshot = NULL;
    assert_ok(result_of(in_background(set_and_save, &snapshot)));
    assert_null(rondo_context_get("id"));
    assert_ok(result_of(in_background(adopt, snapshot)));
    assert_int_equal(rondo_memory_used(), 0);
}
