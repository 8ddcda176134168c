/* The least program that has a profile. */
#include <lapse.h>

int main(void)
{
    LAPSE_ZONE("work");
    return 0;
}
