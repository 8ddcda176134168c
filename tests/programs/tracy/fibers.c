/* Fibers that move to another thread, through a plugin that has its own copy of lapse. */
#include <tracy/TracyC.h>

void enter_in_plugin(const char *fiber);

#ifdef IS_PLUGIN

void enter_in_plugin(const char *fiber)
{
    TracyCFiberEnter(fiber);
}

#else

#include "clock.h"

#include <pthread.h>
#include <string.h>

enum { TASKS = 1000 };

/* They are called alike, so only the addresses tell them apart. */
static char names[TASKS][8];
static TracyCZoneCtx zones[TASKS];

static void *finish_tasks(void *unused)
{
    for (int i = 0; i < TASKS; i++) {
        enter_in_plugin(names[i]);
        pass(10);
        TracyCZoneEnd(zones[i]);
    }
    TracyCFiberLeave;
    return unused;
}

int main(void)
{
    pthread_t thread;
    for (int i = 0; i < TASKS; i++) {
        strcpy(names[i], "task");
        TracyCFiberEnter(names[i]);
        TracyCZoneN(zone, "work", 1);
        zones[i] = zone;
        pass(1);
        TracyCFiberLeave;
        pass(1000);
    }
    return pthread_create(&thread, NULL, finish_tasks, NULL) || pthread_join(thread, NULL);
}

#endif
