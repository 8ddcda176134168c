/* The shortest program with a zone, to time what a profiler adds to start and exit. */
#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#define ONE_ZONE() ZoneScopedN("main")
#else
#include <lapse.h>
#define ONE_ZONE() LAPSE_ZONE("main")
#endif

int main(void)
{
    ONE_ZONE();
    return 0;
}
