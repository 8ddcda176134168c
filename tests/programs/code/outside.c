/* Spends its time in code that has no plain symbol of its own. */
#include "burn.h"

#include <stdlib.h>
#include <string.h>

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

int main(int count, char **words)
{
    static char from[1 << 16], to[1 << 16];
    struct timespec now;
    split(count);
    FOR_MS(30) sizeless(1000000);
    FOR_MS(30) for (int i = 0; i < 100; i++) memcpy(to, from, sizeof to);
    FOR_MS(30) for (int i = 0; i < 10000; i++) free(malloc(100));
    FOR_MS(30) for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC, &now);
    FOR_MS(100) for (int i = 0; i < 100000; i++) turns += (int)strlen(words[0]) + abs(i);
    return 0;
}
