/*
 * Is its own ticker: `heavy` takes 3 s, `tiny` 1 s, and the hooks of `tiny` 6 s, all in one frame.
 * Usage: ticking [zone|kill|fork|wait]
 */
#include "../../unit/trap_flag.h"

#include <fcntl.h>
#include <lapse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)

void __lapse_enter__(void);

static volatile uint64_t *tick_ns;

static WITHOUT_HOOKS void tick_inside_hook(int signal, siginfo_t *info, void *context)
{
    enum { INSTRUCTIONS_INTO_HOOK = 25 };
    static int steps;
    ucontext_t *interrupted = context;
    steps += steps > 0 || interrupted->uc_mcontext.gregs[REG_RIP] == (greg_t)__lapse_enter__;
    if (steps == INSTRUCTIONS_INTO_HOOK) {
        *tick_ns += 6 * SECOND;
        steps = 0;
        stop_stepping(interrupted);
    }
}

__attribute__((noinline)) void tiny(uint64_t ns)
{
    *tick_ns += ns;
}

__attribute__((noinline)) void heavy(void)
{
    *tick_ns += 3 * SECOND;
}

int main(int argc, char **argv)
{
    const char *variant = argc > 1 ? argv[1] : "";
    const char *page = getenv("LAPSE_TICKER");
    tick_ns = mmap(NULL, sizeof *tick_ns, PROT_READ | PROT_WRITE, MAP_SHARED,
                   page ? open(page, O_RDWR) : -1, 0);
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = tick_inside_hook, .sa_flags = SA_SIGINFO}, NULL);
    LAPSE_FRAME();
    for (int i = 0; i < 1000; i++)
        tiny(i == 0 ? SECOND : 0);
    start_stepping();
    tiny(0);
    for (int i = 0; strcmp(variant, "zone") == 0 && i < 100000; i++) {
        LAPSE_ZONE("placed");
        *tick_ns += 10000;
    }
    heavy();
    LAPSE_FRAME();
    if (strcmp(variant, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(variant, "fork") == 0 && fork() == 0)
        tiny(0);
    if (strcmp(variant, "wait") == 0 && puts("ready") >= 0 && fflush(stdout) == 0)
        getchar();
    wait(NULL);
    return 0;
}
