/* Programs with known figures, names and clocks. */
#include "scenario.h"

#include <locale.h>
#include <pthread.h>

static void parse(uint64_t ticks)
{
    LAPSE_ZONE_BYTES("parse", 1 << 20);
    now += ticks;
    call("token", 1000000);
}

static void *helper(void *unused)
{
    LAPSE_THREAD_NAME("helper");
    LAPSE_ZONE("load");
    now += 1000000;
    parse(3000000);
    return unused;
}

/* In ms: main 10 { parse 4 { token 1 } twice, main 2 }, and on a thread load 1 { parse 3 { token 1
 * } }. */
static void known(char **arguments)
{
    pthread_t thread;
    use_own_clock();
    {
        LAPSE_ZONE("main");
        now += 10000000;
        parse(4000000);
        parse(4000000);
        call("main", 2000000);
    }
    pthread_create(&thread, NULL, helper, NULL);
    pthread_join(thread, NULL);
}

static void print_and_save(char **arguments)
{
    setlocale(LC_ALL, "");
    known(NULL);
    lapse_print(stdout);
    exit(lapse_save(arguments[0]));
}

static void names(char **arguments)
{
    use_own_clock();
    LAPSE_THREAD_NAME(arguments[0]);
    for (uint64_t ticks = 1000; *arguments; arguments++)
        call(*arguments, ticks--);
}

static void many_names(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("main");
    for (long i = 0; i < number(arguments[0]); i++) {
        char name[32];
        snprintf(name, sizeof name, "request %ld", i);
        call(name, 1);
        call("known", 2);
    }
}

/* Every order of eight zones is a path of its own. */
static void permute(unsigned used)
{
    static const char *const zones[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    for (unsigned i = 0; i < 8; i++) {
        if (!(used >> i & 1)) {
            LAPSE_BEGIN_NAMED(zones[i], 1);
            now++;
            permute(used | 1u << i);
            LAPSE_END();
        }
    }
}

static void many_paths(char **arguments)
{
    use_own_clock();
    permute(0);
}

static void chain(char **arguments)
{
    use_own_clock();
    for (long i = 0; i < number(arguments[0]); i++) {
        char name[32];
        LAPSE_BEGIN_NAMED(name, (size_t)snprintf(name, sizeof name, "link %ld", i));
        now++;
    }
    call("end", now);
}

/* As in an interpreter, one zone starts the script and then each function that the script calls. */
static void dispatches(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("main");
    LAPSE_ZONE("dispatch");
    LAPSE_ZONE("script");
    for (; *arguments; arguments++) {
        LAPSE_ZONE("dispatch");
        call(*arguments, 1000);
    }
}

/* Prints how long the outer zone took by the OS's clock, from just inside and just outside it. */
static void sleep_and_spin(char **arguments)
{
    call("first", 0);
    uint64_t outside = clock_ns(CLOCK_MONOTONIC);
    LAPSE_BEGIN("outer");
    uint64_t inside = clock_ns(CLOCK_MONOTONIC);
    LAPSE_BEGIN("sleep");
    sleep_ms(100);
    LAPSE_END();
    LAPSE_BEGIN("spin");
    for (uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < start + 20000000;)
        call("brief", 0);
    LAPSE_END();
    inside = clock_ns(CLOCK_MONOTONIC) - inside;
    LAPSE_END();
    printf("%llu %llu\n", (unsigned long long)inside,
           (unsigned long long)(clock_ns(CLOCK_MONOTONIC) - outside));
}

static uint64_t read_microseconds(void)
{
    return clock_ns(CLOCK_MONOTONIC) / 1000;
}

static void measured_rate(char **arguments)
{
    lapse_use_clock(read_microseconds, 0);
    sleep_and_spin(NULL);
}

static void stated_rate(char **arguments)
{
    lapse_use_clock(read_now, 250);
    call("slow", 500);
}

static void unsteady_rate(char **arguments)
{
    lapse_use_clock(read_now, 0);
    for (int i = 0; i < 200; i++) {
        sleep_ms(1);
        call("step", i < 100 ? 1000 : 20000);
    }
}

static void configure(char **arguments)
{
    LAPSE_THREAD_NAME("named first");
    printf("%d\n", lapse_configure(arguments[0], arguments[1]));
    call("zone", 0);
}

static void switched_on_later(char **arguments)
{
    use_own_clock();
    for (int i = 0; i < 3; i++) {
        LAPSE_ZONE("step");
        now += 10;
        lapse_set_recording(1);
    }
}

static void nothing(char **arguments)
{
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(known),          SCENARIO(print_and_save), SCENARIO(names),
        SCENARIO(many_names),     SCENARIO(many_paths),     SCENARIO(chain),
        SCENARIO(sleep_and_spin), SCENARIO(measured_rate),  SCENARIO(stated_rate),
        SCENARIO(unsteady_rate),  SCENARIO(configure),      SCENARIO(switched_on_later),
        SCENARIO(dispatches),     SCENARIO(nothing),
    };
    return RUN_SCENARIO(scenarios, argv);
}
