/* Loads each library in turn, calls its `run`, and unloads it. It prints where `run` was. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        void *library = dlopen(words[i], RTLD_NOW);
        void (*run)(void) = library ? (void (*)(void))dlsym(library, "run") : NULL;
        if (!run || (getenv("DELETES") && unlink(words[i]) != 0))
            return 1;
        printf("%p\n", (void *)run);
        run();
        dlclose(library);
    }
    return 0;
}
