/* A test program is a table of scenarios; its first argument picks one. */
#ifndef LAPSE_TESTS_SCENARIO_H
#define LAPSE_TESTS_SCENARIO_H

#include <lapse.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

#define SCENARIO(function)                                                                         \
    {                                                                                              \
#function, function                                                                        \
    }
#define RUN_SCENARIO(table, argv) run_scenario(table, sizeof(table) / sizeof((table)[0]), argv)

static inline int run_scenario(const struct scenario *table, size_t count, char **argv)
{
    for (size_t i = 0; argv[1] && i < count; i++) {
        if (strcmp(argv[1], table[i].name) == 0) {
            table[i].run(argv + 2);
            return 0;
        }
    }
    fputs("no such scenario\n", stderr);
    return 99;
}

/* A clock of one tick for each ns, which the scenario moves. */
static uint64_t now;

static inline uint64_t read_now(void)
{
    return now;
}

static inline void use_own_clock(void)
{
    lapse_use_clock(read_now, 1000000000);
}

static inline void call(const char *name, uint64_t ticks)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
    if (ticks > 0)
        now += ticks;
    LAPSE_END();
}

static inline long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline void sleep_ms(long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static inline void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

#endif
