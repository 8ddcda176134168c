/* Works at the bottom of a 300 KB stack, which it leaves and rebuilds in every round. */
#include <stdlib.h>

enum { DEPTH = 300, FRAME_BYTES = 1000, STEPS = 5000000 };

static __attribute__((noinline)) int descend(int depth)
{
    volatile char frame[FRAME_BYTES];
    frame[0] = 0;
    if (depth > 0)
        return descend(depth - 1) + frame[0];
    for (int i = 0; i < STEPS; i++)
        frame[i % FRAME_BYTES] = (char)i;
    return 0;
}

int main(int count, char **words)
{
    int sum = 0;
    for (long rounds = count > 1 ? strtol(words[1], NULL, 10) : 1; rounds > 0; rounds--)
        sum += descend(DEPTH);
    return sum;
}
