/* Programs whose whole runs are traced. Most have a clock of their own, so that each time is known.
 */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MS = 1000000 };

static void serve(long id, uint64_t query_ticks)
{
    char text[32];
    LAPSE_ZONE("request");
    LAPSE_TEXT(text, (size_t)snprintf(text, sizeof text, "GET /item/%ld", id));
    LAPSE_VALUE(id);
    now += 10;
    call("parse", 20);
    call("query", query_ticks);
}

static void serve_many(long from, long to, long slow)
{
    for (long id = from; id < to; id++) {
        serve(id, id == slow ? 30 * MS : 70);
        if (id % 1000 != 0)
            continue;
        char text[32];
        LAPSE_MESSAGE(text, (size_t)snprintf(text, sizeof text, "batch %ld", id / 1000));
        LAPSE_COUNTER("served", (double)id);
    }
}

/* COUNT requests, of which number SLOW is slow. */
static void server(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("serve");
    serve_many(0, number(arguments[0]), number(arguments[1]));
}

static void descend(int levels)
{
    LAPSE_ZONE("descend");
    call("leaf", 3);
    if (levels > 1)
        descend(levels - 1);
    now += 1;
}

/* A little of all that a trace holds. */
static void play(long frames)
{
    for (long frame = 0; frame < frames; frame++) {
        serve(frame, 70 + (uint64_t)frame % 7);
        descend(3);
        LAPSE_COUNTER("level", (double)frame);
        LAPSE_MESSAGE("drawn", 5);
        LAPSE_FRAME();
        if (frame % 2 == 1)
            LAPSE_FRAME_NAMED("physics");
    }
}

static void game(char **arguments)
{
    use_own_clock();
    play(number(arguments[0]));
}

/* Each line of its input is a number of requests to serve, or an order. */
static void obeys(char **arguments)
{
    char line[32];
    long served = 0;
    use_own_clock();
    LAPSE_ZONE("serve");
    printf("%d\n", getpid());
    fflush(stdout);
    while (fgets(line, sizeof line, stdin)) {
        if (strcmp(line, "clear\n") == 0)
            lapse_clear();
        if (strcmp(line, "play\n") == 0)
            play(700);
        if (strcmp(line, "die\n") == 0) {
            LAPSE_ZONE("request");
            LAPSE_TEXT("the last", 8);
            now += 5;
            call("parse", 20);
            raise(SIGKILL);
        }
        serve_many(served, served + number(line), -1);
        served += number(line);
        say("done");
    }
}

static void *work(void *name)
{
    lapse_name_thread(name);
    for (int i = 0; i < 20000; i++) {
        LAPSE_ZONE("outer");
        call(name, 0);
    }
    return NULL;
}

/* Threads, a fiber and a child, on the real clock. */
static void family(char **arguments)
{
    pthread_t threads[2];
    call("first", 0);
    if (fork() == 0) {
        work("child");
        _exit(0);
    }
    pthread_create(&threads[0], NULL, work, "left");
    pthread_create(&threads[1], NULL, work, "right");
    lapse_fiber *fiber = lapse_fiber_create("task");
    for (int i = 0; i < 100; i++) {
        lapse_fiber_switch(fiber);
        call("in fiber", 0);
        lapse_fiber_switch(NULL);
    }
    lapse_fiber_destroy(fiber);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    wait(NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(server), SCENARIO(obeys), SCENARIO(game),
                                                SCENARIO(family)};
    return RUN_SCENARIO(scenarios, argv);
}
