/* Programs for what each port does in a way of its own. */
#include "scenario.h"

#ifdef _WIN32
#include <windows.h>
#define load_library(path) LoadLibraryA(path)
#define find_function(library, name) ((void (*)(void))GetProcAddress(library, name))
#define unload_library(library) FreeLibrary(library)
#else
#include <dlfcn.h>
#define load_library(path) dlopen(path, RTLD_NOW)
#define find_function(library, name) dlsym(library, name)
#define unload_library(library) dlclose(library)
#endif

/* The shared library is a second copy, beside the one that is linked in. */
static void loads_library(char **arguments)
{
    LAPSE_ZONE("host");
    for (int round = 0; round < 2; round++) {
        void *library = load_library(arguments[0]);
        if (!library)
            exit(1);
        lapse_site *(*create)(const char *, size_t) =
            (lapse_site * (*)(const char *, size_t)) find_function(library, "lapse_site_create");
        void (*enter)(lapse_site *) = (void (*)(lapse_site *))find_function(library, "lapse_enter");
        void (*leave)(void) = (void (*)(void))find_function(library, "lapse_leave");
        enter(create("loaded", strlen("loaded")));
        leave();
        unload_library(library);
    }
}

/* It ends as a crash would, with no exit handler. */
static void waits_then_dies(char **arguments)
{
    LAPSE_ZONE("waiting");
    call("finished", 0);
    say("ready");
    getchar();
#ifdef _WIN32
    TerminateProcess(GetCurrentProcess(), 0);
#endif
    _Exit(0);
}

static void prints(char **arguments)
{
    use_own_clock();
    LAPSE_BEGIN("printed");
    now += 2000000;
    LAPSE_END_PRINT();
    lapse_print(NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(loads_library), SCENARIO(waits_then_dies),
                                                SCENARIO(prints)};
    return RUN_SCENARIO(scenarios, argv);
}
