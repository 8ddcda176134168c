/* A clone child works beside its parent, in the same memory and with a stack inside the parent's.
 */
#include <lapse.h>

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

enum { STEPS = 50000, CHILD_STATUS = 7 };

static volatile int parent_is_done, child_has_started;

__attribute__((noinline)) static void child_step(void)
{
    LAPSE_ZONE("in child");
    child_has_started = 1;
}

__attribute__((noinline)) static void parent_step(void)
{
    LAPSE_ZONE("in parent");
}

static int child(void *unused)
{
    while (!parent_is_done)
        child_step();
    return CHILD_STATUS;
}

int main(void)
{
    char stack[1 << 17] __attribute__((aligned(16)));
    int status;
    int pid = clone(child, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    while (pid > 0 && !child_has_started)
        sched_yield();
    for (int i = 0; i < STEPS; i++)
        parent_step();
    parent_is_done = 1;
    waitpid(pid, &status, 0);
    parent_step();
    return pid < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != CHILD_STATUS;
}
