/* A plugin host without jemalloc: it loads the plugin named by its argument, and calls it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int (*entry)(void) = plugin ? (int (*)(void))dlsym(plugin, "plugin_main") : NULL;
    if (!entry) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    int result = entry();
    return dlclose(plugin) || result;
}
