/* Spins for a second, and prints the share of it in which something else had the CPU. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(void)
{
    enum { LENGTH_NS = 1000000000, SHORTEST_GAP_NS = 500 };
    int64_t start = now_ns();
    int64_t last = start;
    int64_t lost = 0;
    while (last - start < LENGTH_NS) {
        int64_t now = now_ns();
        lost += now - last > SHORTEST_GAP_NS ? now - last : 0;
        last = now;
    }
    printf("%f\n", (double)lost / (double)(last - start));
    return 0;
}
