/* The program that each way of installing lapse must be able to profile. */
#include <lapse.h>

static void work(void)
{
    LAPSE_ZONE("work");
}

int main(void)
{
    LAPSE_FUNCTION();
    for (int i = 0; i < 3; i++)
        work();
    return 0;
}
