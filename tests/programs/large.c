/* Records profiles as large, in one way each, as the limits allow. */
#include "scenario.h"

#include <pthread.h>

static lapse_site *numbered_site(const char *stem, long number)
{
    char name[64];
    return lapse_site_create(name, (size_t)snprintf(name, sizeof name, "%s %ld", stem, number));
}

static void chain(char **arguments)
{
    use_own_clock();
    for (long i = 0; i < number(arguments[0]); i++, now++)
        lapse_enter(numbered_site("link", i));
    for (long i = 0; i < number(arguments[0]); i++)
        lapse_leave();
    LAPSE_FRAME();
}

/* The zones stay open, so that the stack is in the profile too. */
static void recursion(char **arguments)
{
    use_own_clock();
    lapse_site *sites[] = {numbered_site("walk", 0), numbered_site("walk", 1)};
    for (long i = 0; i < number(arguments[0]); i++, now++)
        lapse_enter(sites[i % 2]);
    lapse_save(arguments[1]);
}

/* Zone N takes N ticks, and then twice and three times that. */
static void many_sites(char **arguments)
{
    use_own_clock();
    for (long i = 1; i <= number(arguments[0]); i++) {
        lapse_site *site = numbered_site("zone", i);
        for (long times = 1; times <= 3; times++) {
            lapse_enter(site);
            now += (uint64_t)(times * i);
            lapse_leave();
        }
    }
}

static void long_name(char **arguments)
{
    size_t length = (size_t)number(arguments[0]);
    char *name = memset(calloc(length + 1, 1), '<', length);
    use_own_clock();
    call(name, 5);
    free(name);
}

static pthread_barrier_t all_started;

static void *work_and_wait(void *calls)
{
    for (long i = 0; i < (long)calls; i++)
        call("work", 0);
    pthread_barrier_wait(&all_started);
    pthread_barrier_wait(&all_started);
    return NULL;
}

/* All are alive at once, so that none is pooled, and thread N makes N calls in the one frame. */
static void threads(char **arguments)
{
    long count = number(arguments[0]);
    pthread_t *ids = calloc((size_t)count, sizeof *ids);
    use_own_clock();
    call("start", 1);
    LAPSE_FRAME();
    pthread_barrier_init(&all_started, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        if (pthread_create(&ids[i], NULL, work_and_wait, (void *)(i + 1)) != 0)
            abort();
    pthread_barrier_wait(&all_started);
    LAPSE_FRAME();
    pthread_barrier_wait(&all_started);
    for (long i = 0; i < count; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}

int main(int count, char **arguments)
{
    static const struct scenario scenarios[] = {SCENARIO(chain), SCENARIO(recursion),
                                                SCENARIO(many_sites), SCENARIO(long_name),
                                                SCENARIO(threads)};
    return RUN_SCENARIO(scenarios, arguments);
}
