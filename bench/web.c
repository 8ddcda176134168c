/* Makes a large profile for the web view: 111,110 call paths, and ten times as many calls. */
#include <lapse.h>

#include <stdio.h>

enum { ZONES = 5000, BRANCHES = 10, DEPTH = 5, ROUNDS = 10 };

static lapse_site *sites[ZONES];

/* Each depth has zones of its own, so that no path folds into another as recursion. */
static void descend(unsigned path, unsigned depth)
{
    enum { AT_A_DEPTH = ZONES / DEPTH };
    for (unsigned branch = 0; depth < DEPTH && branch < BRANCHES; branch++) {
        lapse_enter(sites[depth * AT_A_DEPTH + (path * 37 + branch) % AT_A_DEPTH]);
        descend(path * BRANCHES + branch, depth + 1);
        lapse_leave();
    }
}

int main(void)
{
    for (unsigned i = 0; i < ZONES; i++) {
        char name[32];
        sites[i] = lapse_site_create(name, (size_t)snprintf(name, sizeof name, "function_%u", i));
    }
    for (int round = 0; round < ROUNDS; round++)
        descend(0, 0);
    return 0;
}
