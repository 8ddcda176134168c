/* A loop of two busy zones and a sleep. It prints the ns that each took by the OS's clock. */
#include "timing.h"

#include <lapse.h>

enum { TURNS = 800, ZONES = 3 };

int main(void)
{
    static const char *const names[ZONES] = {"large", "small", "sleep"};
    static const long wanted_ns[ZONES] = {640000, 160000, 150000};
    double spent_ns[ZONES] = {0};
    for (int turn = 0; turn < TURNS * ZONES; turn++) {
        int zone = turn % ZONES;
        LAPSE_BEGIN_NAMED(names[zone], sizeof "sleep" - 1);
        double start = now_ns();
        if (zone == ZONES - 1)
            nanosleep(&(struct timespec){0, wanted_ns[zone]}, NULL);
        while (now_ns() - start < (double)wanted_ns[zone])
            continue;
        spent_ns[zone] += now_ns() - start;
        LAPSE_END();
    }
    for (int zone = 0; zone < ZONES; zone++)
        printf("%s %f\n", names[zone], spent_ns[zone]);
    return 0;
}
