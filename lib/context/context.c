#include "context/context.h"

#include "base/memory.h"

#include <pthread.h>

#define BULK 1024
#define SPARES_TRIED 3
#define SMALLEST_BLOCK 256

atomic_bool rondo__contexts_are_used;

static pthread_once_t exit_hook_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_hook;
static int exit_hook_error;

void rondo__context_buy(struct rondo__held_context *held)
{
    atomic_fetch_add(&held->context->references, BULK);
    held->references += BULK;
}

void rondo__context_drop(rondo_context *context, int64_t references)
{
    if (atomic_fetch_sub(&context->references, references) == references)
        rondo__free(context, sizeof *context + context->capacity);
}

/* A thread keeps a reference to each context that it has made, in a circle from the newest to the
 * oldest. Tasks end roughly in order, so the oldest is the one that may be free again. */
static rondo_context *take_oldest(struct rondo__local *thread)
{
    rondo_context *newest = thread->newest_context;
    rondo_context *oldest = newest->next;
    newest->next = oldest->next;
    if (oldest == newest)
        thread->newest_context = NULL;
    return oldest;
}

static void add_newest(struct rondo__local *thread, rondo_context *context)
{
    rondo_context *before = thread->newest_context ? thread->newest_context : context;
    context->next = before == context ? context : before->next;
    before->next = context;
    thread->newest_context = context;
}

static bool oldest_is_free(const struct rondo__local *thread)
{
    return thread->newest_context && atomic_load(&thread->newest_context->next->references) == 1;
}

void rondo__context_tidy(struct rondo__local *thread, bool spares_too)
{
    if (thread->spent.context)
        rondo__context_drop(thread->spent.context, thread->spent.references);
    thread->spent = (struct rondo__held_context){0};
    while (spares_too && thread->newest_context)
        rondo__context_drop(take_oldest(thread), 1);
}

static void on_thread_exit(void *arg)
{
    struct rondo__local *thread = arg;
    thread->has_exit_hook = false;
    rondo__context_forget(thread);
    rondo__context_tidy(thread, true);
}

static void create_exit_hook(void)
{
    exit_hook_error = pthread_key_create(&exit_hook, on_thread_exit);
    atomic_store(&rondo__contexts_are_used, true);
}

static int hook_thread_exit(struct rondo__local *thread)
{
    if (likely(thread->has_exit_hook))
        return 0;
    pthread_once(&exit_hook_once, create_exit_hook);
    int error = exit_hook_error ? exit_hook_error : pthread_setspecific(exit_hook, thread);
    thread->has_exit_hook = error == 0;
    return error ? rondo__fail_system(-error, "cannot have the context freed when the thread exits")
                 : 0;
}

static rondo_context *new_context(size_t size)
{
    size_t block = SMALLEST_BLOCK;
    while (block < sizeof(rondo_context) + size)
        block *= 2;
    rondo_context *context = rondo__alloc(block);
    if (context)
        context->capacity = (uint32_t)(block - sizeof *context);
    return context;
}

/* One that only the circle refers to. The circle grows only when several in a row are in use. */
static rondo_context *spare_context(struct rondo__local *thread, size_t size)
{
    for (int i = 0; i < SPARES_TRIED && thread->newest_context && !oldest_is_free(thread); i++)
        thread->newest_context = thread->newest_context->next; /* the oldest goes to the back */
    rondo_context *context = oldest_is_free(thread) ? take_oldest(thread) : NULL;
    if (context && context->capacity < size) {
        rondo__context_drop(context, 1);
        context = NULL;
    }
    if (!context)
        context = new_context(size);
    if (context)
        add_newest(thread, context);
    return context;
}

static bool is_only_user(const struct rondo__local *thread)
{
    const struct rondo__held_context *held = &thread->context;
    return held->context && held->context == thread->newest_context &&
           atomic_load(&held->context->references) == held->references + 1;
}

static int replace_text(struct rondo__local *thread, const char *text, size_t size)
{
    if (size == 0) {
        rondo__context_forget(thread);
        return 0;
    }
    rondo_context *context = thread->context.context;
    if (!is_only_user(thread) || context->capacity < size) {
        int error = hook_thread_exit(thread);
        if (error)
            return error;
        context = spare_context(thread, size);
        if (!context)
            return -ENOMEM;
        rondo__context_forget(thread);
        atomic_store_explicit(&context->references, BULK + 1, memory_order_relaxed);
        thread->context = (struct rondo__held_context){context, BULK};
    }
    memcpy(context->text, text, size);
    context->size = (uint32_t)size;
    return 0;
}

static bool find(const rondo_context *context, const char *key, struct rondo__entry *entry)
{
    *entry = (struct rondo__entry){0};
    while (rondo__entry_next(context, entry))
        if (strcmp(entry->key, key) == 0)
            return true;
    return false;
}

int rondo_context_set(const char *key, const char *value)
{
    if (!key || !*key)
        return RONDO__FAIL(-EINVAL, "the context's key is %s", key ? "empty" : "NULL");
    struct rondo__local *thread = rondo__this_thread();
    const rondo_context *old = thread->context.context;
    const char *old_text = old ? old->text : "";
    struct rondo__entry entry;
    size_t before = find(old, key, &entry) ? (size_t)(entry.key - old_text) : entry.end;
    size_t after = old ? old->size - entry.end : 0;
    size_t key_size = value ? strnlen(key, RONDO_MAX_CONTEXT) + 1 : 0;
    size_t value_size = value ? strnlen(value, RONDO_MAX_CONTEXT) + 1 : 0;
    size_t size = before + key_size + value_size + after;
    if (size > RONDO_MAX_CONTEXT)
        return RONDO__FAIL(-E2BIG, "with the key \"%.64s\", the context would pass its %d bytes",
                           key, RONDO_MAX_CONTEXT);

    char text[RONDO_MAX_CONTEXT]; /* apart, as the arguments may point into the old text */
    char *end = mempcpy(text, old_text, before);
    if (value)
        end = mempcpy(mempcpy(end, key, key_size), value, value_size);
    memcpy(end, old_text + entry.end, after);
    return replace_text(thread, text, size);
}

const char *rondo_context_get(const char *key)
{
    struct rondo__entry entry;
    return key && find(rondo__this_thread()->context.context, key, &entry) ? entry.value : NULL;
}

bool rondo_context_entry(size_t index, const char **key, const char **value)
{
    struct rondo__entry entry = {0};
    do {
        if (!rondo__entry_next(rondo__this_thread()->context.context, &entry))
            return false;
    } while (index-- > 0);
    if (key)
        *key = entry.key;
    if (value)
        *value = entry.value;
    return true;
}

void rondo_context_clear(void)
{
    rondo__context_forget(rondo__this_thread());
}

rondo_context *rondo_context_save(void)
{
    return rondo__context_capture(rondo__this_thread());
}

rondo_context *rondo_context_swap(rondo_context *context)
{
    struct rondo__local *thread = rondo__this_thread();
    rondo_context *old = rondo__context_capture(thread);
    rondo__context_forget(thread);
    if (context) {
        hook_thread_exit(thread);
        thread->context = (struct rondo__held_context){context, 1};
    }
    return old;
}

void rondo_context_release(rondo_context *context)
{
    rondo__context_return(rondo__this_thread(), context, false);
}
