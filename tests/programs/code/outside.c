/* Spends its time in code that has no plain symbol of its own. */
#include "burn.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

void sizeless(long count);
__asm__(".pushsection .text\n"
        "sizeless: dec %rdi\n"
        "jnz sizeless\n"
        "ret\n"
        ".popsection");

static volatile int turns;

APART __attribute__((cold)) void rare(void)
{
    turns++;
}

APART void split(int is_rare)
{
    burn(20);
    if (is_rare) {
        rare();
        burn(40);
    }
    turns++;
}

static void leave(int signal)
{
    _exit(signal != SIGVTALRM);
}

/* A stub is one jump, which few samples hit. So this one jumps to itself, until the timer ends. */
static void end_in_stub(long ms)
{
    unsigned char *jump;
    int32_t distance;
    __asm__("lea strlen@PLT(%%rip), %0" : "=r"(jump));
    while (jump[0] != 0xff || jump[1] != 0x25)
        jump++;
    memcpy(&distance, jump + 2, sizeof distance);
    void *volatile *slot = (void *)(jump + 6 + distance);
    mprotect((void *)((uintptr_t)slot & ~(uintptr_t)4095), 4096, PROT_READ | PROT_WRITE);
    signal(SIGVTALRM, leave);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = ms * 1000}, NULL);
    *slot = jump;
    ((void (*)(void))jump)();
}

int main(int count, char **words)
{
    (void)words;
    static char from[1 << 16], to[1 << 16];
    struct timespec now;
    split(count);
    FOR_MS(30) sizeless(1000000);
    FOR_MS(30) for (int i = 0; i < 100; i++) memcpy(to, from, sizeof to);
    FOR_MS(30) for (int i = 0; i < 10000; i++) free(malloc(100));
    FOR_MS(30) for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC, &now);
    end_in_stub(40);
}
