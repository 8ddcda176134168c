/* Preloaded, it lets each child run well ahead of its parent, as on a busy machine. */
#include <dlfcn.h>
#include <unistd.h>

pid_t fork(void)
{
    pid_t (*real_fork)(void) = (pid_t(*)(void))dlsym(RTLD_NEXT, "fork");
    pid_t child = real_fork();
    if (child > 0)
        usleep(30000);
    return child;
}
