/* Declares the asynchronous form of a function, in one line:
 *
 *     int send_mail(const char *to, int order);
 *     RONDO_ASYNC(send_mail, const char *, int);
 *
 *     send_mail_async(pool, &future, "ada@example.com", 7);
 *
 * The call is type-checked, and returns as rondo_async() does. It copies up to six arguments into
 * the task, as a C call would: for a pointer, the pointer and not what it points to. In C++ they
 * must be trivially copyable. */
#ifndef RONDO_ASYNC_H
#define RONDO_ASYNC_H

#include <rondo/future.h>
#include <string.h>

/* clang-format off */
#define RONDO_ASYNC(...) RONDO__ASYNC(RONDO__FIRST(__VA_ARGS__, ), __VA_ARGS__)
#define RONDO__ASYNC(fn, ...) RONDO__DEFINE_ASYNC(fn, __VA_ARGS__) /* expands `fn` before ## does */

#define RONDO__DEFINE_ASYNC(fn, ...)                                                               \
    struct fn##_async_args {                                                                       \
        RONDO__EACH(RONDO__FIELD, RONDO__NOTHING, char none;, __VA_ARGS__)                         \
    };                                                                                             \
    static inline int fn##_async_task(void *copy)                                                  \
    {                                                                                              \
        struct fn##_async_args *args = (struct fn##_async_args *)copy;                             \
        (void)args;                                                                                \
        return fn(RONDO__EACH(RONDO__UNPACK, RONDO__COMMA, , __VA_ARGS__));                        \
    }                                                                                              \
    static inline int fn##_async(rondo_pool *pool, rondo_future **future                           \
                                 RONDO__EACH(RONDO__PARAMETER, RONDO__NOTHING, , __VA_ARGS__))     \
    {                                                                                              \
        struct fn##_async_args args = {RONDO__EACH(RONDO__PACK, RONDO__COMMA, 0, __VA_ARGS__)};    \
        return rondo__async_copy(pool, future, #fn, fn##_async_task, &args, sizeof args);          \
    }                                                                                              \
    struct fn##_async_args

/* What argument number `n` becomes in each place. */
#define RONDO__FIELD(type, n) __typeof__(type) a##n;
#define RONDO__PARAMETER(type, n) , __typeof__(type) a##n
#define RONDO__PACK(type, n) a##n
#define RONDO__UNPACK(type, n) args->a##n
#define RONDO__COMMA() ,
#define RONDO__NOTHING()

/* Applies `m` to each type after the function's name, with `s()` between; gives `none` if there is none. */
#define RONDO__EACH(m, s, none, ...) \
    RONDO__EIGHTH(__VA_ARGS__, RONDO__6, RONDO__5, RONDO__4, RONDO__3, RONDO__2, RONDO__1, RONDO__0, )(m, s, none, __VA_ARGS__)
#define RONDO__FIRST(first, ...) first
#define RONDO__EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define RONDO__0(m, s, none, fn) none
#define RONDO__1(m, s, none, fn, a) m(a, 1)
#define RONDO__2(m, s, none, fn, a, b) m(a, 1) s() m(b, 2)
#define RONDO__3(m, s, none, fn, a, b, c) RONDO__2(m, s, none, fn, a, b) s() m(c, 3)
#define RONDO__4(m, s, none, fn, a, b, c, d) RONDO__3(m, s, none, fn, a, b, c) s() m(d, 4)
#define RONDO__5(m, s, none, fn, a, b, c, d, e) RONDO__4(m, s, none, fn, a, b, c, d) s() m(e, 5)
#define RONDO__6(m, s, none, fn, a, b, c, d, e, f) RONDO__5(m, s, none, fn, a, b, c, d, e) s() m(f, 6)
/* clang-format on */

static inline int rondo__async_copy(rondo_pool *pool, rondo_future **future, const char *name,
                                    rondo_fn fn, void *args, size_t size)
{
    rondo_async_options options;
    memset(&options, 0, sizeof options); /* the one spelling that C and C++ both like */
    options.name = name;
    options.fn = fn;
    options.arg = args;
    options.arg_size = size;
    return rondo_async_with(pool, future, &options);
}

#endif
