/* Calls 100 zones, and prints the KB of memory in use after each number of calls that is given. */
#include "timing.h"

#include <lapse.h>
#include <stdlib.h>
#include <string.h>

enum { ZONES = 100 };

/* Private and shared pages, without the code that comes from files. */
static long resident_kb(void)
{
    static const char *const fields[] = {"Pss_Anon:", "Pss_Shmem:"};
    char line[256];
    long sum = 0;
    FILE *rollup = fopen("/proc/self/smaps_rollup", "r");
    while (rollup && fgets(line, sizeof line, rollup))
        for (size_t i = 0; i < 2; i++)
            if (strncmp(line, fields[i], strlen(fields[i])) == 0)
                sum += strtol(line + strlen(fields[i]), NULL, 10);
    if (rollup)
        fclose(rollup);
    return sum;
}

int main(int argc, char **argv)
{
    lapse_site *sites[ZONES];
    for (int i = 0; i < ZONES; i++) {
        char name[32];
        sites[i] = lapse_site_create(name, (size_t)snprintf(name, sizeof name, "zone %d", i));
    }
    long calls = 0;
    for (int at = 1; at < argc; at++) {
        for (long wanted = strtol(argv[at], NULL, 10); calls < wanted; calls += ZONES) {
            for (int i = 0; i < ZONES; i++) {
                lapse_enter(sites[i]);
                NO_WORK();
                lapse_leave();
            }
        }
        printf("%ld\n", resident_kb());
    }
    return 0;
}
