/* The same program as app.c, instrumented for Tracy. Programs name its header in either way. */
#include <TracyC.h>
#include <tracy/TracyC.h>

static void work(void)
{
    TracyCZone(zone, 1);
    TracyCZoneEnd(zone);
}

int main(void)
{
    TracyCZoneN(zone, "main", 1);
    for (int i = 0; i < 3; i++) {
        TracyCFrameMarkStart("step");
        work();
        TracyCFrameMarkEnd("step");
    }
    TracyCZoneEnd(zone);
    return 0;
}
