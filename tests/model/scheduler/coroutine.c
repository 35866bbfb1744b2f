/* Coroutines that look like threads to the code in them. */

/* A fortified longjmp refuses to change stacks, and swapcontext() costs a system call. */
#undef _FORTIFY_SOURCE

#include "internal.h"

#include <link.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#define STACK_SIZE (256 << 10)
#define MOST_THREAD_LOCAL_BYTES 8192

static struct coroutine {
    void (*entry)(void); /* until it has started */
    jmp_buf registers;
    char thread_locals[MOST_THREAD_LOCAL_BYTES];
    char stack[STACK_SIZE];
} coroutines[MODEL_MAX_THREADS + 1];

/* The program's block of thread-local variables, and what a new thread finds in it. */
static struct {
    void *live;
    size_t size;
    char initial[MOST_THREAD_LOCAL_BYTES];
} locals;

/* The first object is the program, which holds the code under test. */
static int find_thread_locals(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type != PT_TLS)
            continue;
        MODEL_REQUIRE(segment->p_memsz <= sizeof locals.initial, "raise MOST_THREAD_LOCAL_BYTES");
        locals.live = program->dlpi_tls_data;
        locals.size = segment->p_memsz;
        memcpy(locals.initial, (void *)(program->dlpi_addr + segment->p_vaddr), segment->p_filesz);
    }
    return 1;
}

void coroutine_prepare(int id, void (*entry)(void))
{
    if (!locals.live)
        dl_iterate_phdr(find_thread_locals, NULL);
    coroutines[id].entry = entry;
    memcpy(coroutines[id].thread_locals, locals.initial, locals.size);
}

static void start(struct coroutine *coroutine)
{
    static ucontext_t context;
    if (!context.uc_stack.ss_sp)
        getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = coroutine->stack, .ss_size = sizeof coroutine->stack};
    makecontext(&context, coroutine->entry, 0);
    coroutine->entry = NULL;
    setcontext(&context);
}

void coroutine_switch(int from, int to)
{
    memcpy(coroutines[from].thread_locals, locals.live, locals.size);
    memcpy(locals.live, coroutines[to].thread_locals, locals.size);
    if (_setjmp(coroutines[from].registers))
        return;
    if (coroutines[to].entry)
        start(&coroutines[to]);
    _longjmp(coroutines[to].registers, 1);
}
