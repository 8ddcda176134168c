/*
 * Usage: idle_paths frames PATHS, which runs that many paths at start-up and then prints the ns of
 * a frame with one active path, for each round; or idle_paths zones, which makes a million zones.
 */
#include "timing.h"

#include <lapse.h>
#include <stdlib.h>

enum { ROUNDS = 21, FRAMES = 500, MOST_ZONES = 1000000 };

static void run_new_zones(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        lapse_site *site =
            lapse_site_create(name, (size_t)snprintf(name, sizeof name, "zone %ld", i));
        for (int call = 0; call < 3; call++) {
            lapse_enter(site);
            lapse_leave();
        }
    }
}

static void run_frames(long times)
{
    for (long i = 0; i < times; i++) {
        LAPSE_BEGIN("update");
        LAPSE_END();
        LAPSE_FRAME();
    }
}

int main(int argc, char **argv)
{
    LAPSE_ZONE("main");
    run_new_zones(argc > 2 ? strtol(argv[2], NULL, 10) : MOST_ZONES);
    LAPSE_FRAME();
    for (int round = 0; argc > 2 && round < ROUNDS; round++)
        printf("%f\n", ns_for_each(run_frames, FRAMES));
    return 0;
}
