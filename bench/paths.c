/* Records N call paths, each with an edge of its own, and saves them. Usage: paths N FILE */
#include <lapse.h>

#include <stdlib.h>

enum { CALLEES = 999 };

static lapse_site *numbered_site(const char *stem, long number)
{
    char name[64];
    return lapse_site_create(name, (size_t)snprintf(name, sizeof name, "%s_%ld", stem, number));
}

int main(int count, char **arguments)
{
    lapse_site *callees[CALLEES];
    if (count != 3)
        return 2;
    for (int i = 0; i < CALLEES; i++)
        callees[i] = numbered_site("engine::helper", i);
    for (long caller = 0; caller < strtol(arguments[1], NULL, 10) / (CALLEES + 1); caller++) {
        lapse_enter(numbered_site("engine::handler", caller));
        for (int i = 0; i < CALLEES; i++) {
            lapse_enter(callees[i]);
            lapse_leave();
        }
        lapse_leave();
    }
    return lapse_save(arguments[2]) != 0;
}
