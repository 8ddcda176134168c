/* The program that the manual's commands are tried on, under each name that they give it. */
#include <lapse.h>

#include <stdlib.h>
#include <time.h>

static volatile unsigned sum;
static void *volatile kept;

static __attribute__((noinline)) void compress_block(void)
{
    for (unsigned i = 0; i < 1000; i++)
        sum += i;
}

int main(void)
{
    for (int frame = 0; frame < 3; frame++) {
        LAPSE_BEGIN("frame");
        compress_block();
        kept = malloc(100);
        nanosleep(&(struct timespec){0, frame == 1 ? 21000000 : 1000}, NULL);
        LAPSE_END();
        LAPSE_FRAME();
    }
    return 0;
}
