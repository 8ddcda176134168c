/* Programs whose profiles are hard to export, on a clock that the scenario moves. */
#include "scenario.h"

#include <csignal>
#include <thread>
#include <unistd.h>

static void step(int ticks);
static void step(long ticks);

static uint32_t draw(uint32_t below)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % below;
}

/* Often no time passes between two events, and no time is a whole number of microseconds. */
static void wander(int depth)
{
    static const char *const names[] = {"eval", "apply", "lookup", "collect"};
    const char *name = names[draw(4)];
    LAPSE_BEGIN_NAMED(name, strlen(name));
    LAPSE_BYTES(draw(100));
    for (uint32_t left = depth < 7 ? draw(4) : 0; left > 0; left--) {
        now += draw(2) * draw(5000);
        wander(depth + 1);
    }
    now += depth == 7 || draw(2) ? 1 + draw(5000) : 0;
    step(1 + static_cast<int>(draw(300)));
    step(1 + static_cast<long>(draw(900)));
    LAPSE_END();
}

static void wander_often(const char *thread)
{
    LAPSE_THREAD_NAME(thread);
    for (int i = 0; i < 20; i++)
        wander(0);
}

/* Recursion, direct and mutual, on two threads and a fiber. */
static void tangle(char **arguments)
{
    use_own_clock();
    wander_often("first");
    std::thread(wander_often, "second;thread").join();
    lapse_fiber_switch(lapse_fiber_create("task"));
    wander(0);
    lapse_fiber_destroy(lapse_fiber_switch(nullptr));
}

/* The second request is slow. As many quick ones follow as it is told, and then it is killed. */
static void hitch(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("serve");
    for (long i = 0; i < 2 + number(arguments[0]); i++) {
        LAPSE_ZONE("request");
        for (int part = 0; part < (i == 1 ? 200 : 1); part++)
            call("parse", i == 1 ? 50001 : 101);
        now += 7;
    }
    LAPSE_ZONE("request");
    now += 13;
    LAPSE_ZONE("crash");
    call("parse", 101);
    raise(SIGKILL);
}

static void cleared(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("outer");
    now += 1;
    {
        LAPSE_ZONE("inner");
        lapse_clear();
        call("after", 3000);
        now += 20000;
    }
    now += 100000;
}

/* Two profiles with one pid. */
static void replaced(char **arguments)
{
    use_own_clock();
    call("before exec", 5000);
    LAPSE_COUNTER("ratio", 0.5);
    LAPSE_COUNTER("ratio", 0.25);
    LAPSE_COUNTER("broken", __builtin_nan(""));
    execv(arguments[0], arguments);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(tangle), SCENARIO(hitch),
                                                SCENARIO(cleared), SCENARIO(replaced)};
    return RUN_SCENARIO(scenarios, argv);
}

#line 1 "one/step.cpp"
static void step(int ticks)
{
    LAPSE_FUNCTION();
    now += static_cast<uint64_t>(ticks);
}

#line 1 "two/step.cpp"
static void step(long ticks)
{
    LAPSE_FUNCTION();
    now += static_cast<uint64_t>(ticks);
}
