/* Hands libFuzzer's inputs to the target that RONDO_FUZZ_TARGET names. */
#include "fuzz.h"

#include <dlfcn.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static int (*target)(const uint8_t *bytes, size_t size);
    if (!target) {
        char name[64];
        snprintf(name, sizeof name, "fuzz_%s", getenv("RONDO_FUZZ_TARGET"));
        target = dlsym(RTLD_DEFAULT, name);
        assert(target);
    }
    return target(bytes, size);
}
