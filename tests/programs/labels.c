/* Labels, messages and named frames, on a clock that the program moves. Usage: labels SCENE
 * [WORD...] */
#include <lapse.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MS UINT64_C(1000000)

static uint64_t now;

static uint64_t read_now(void)
{
    return now;
}

static void query(const char *text, uint64_t ticks)
{
    LAPSE_FUNCTION();
    LAPSE_TEXT(text, strlen(text));
    now += ticks;
}

static void request(long id, uint64_t query_ticks)
{
    char text[32];
    LAPSE_FUNCTION();
    LAPSE_TEXT(text, (size_t)snprintf(text, sizeof text, "GET /item/%ld", id));
    LAPSE_VALUE(id);
    {
        LAPSE_ZONE("parse");
        now += 2000;
    }
    query("select name", 1000);
    query("select price", query_ticks);
    now += 500;
}

/* The words are how many requests there are, and which of them is slow. */
static void server(char **words)
{
    long count = strtol(words[0], NULL, 10);
    long slow = strtol(words[1], NULL, 10);
    for (long id = 0; id < count; id++)
        request(id, id == slow ? 30 * MS : 1000);
}

/* Each line is a request's id and the ms that it takes. */
static void obeys(char **words)
{
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        char *rest;
        long id = strtol(line, &rest, 10);
        request(id, strtoull(rest, NULL, 10) * MS);
        puts("done");
        fflush(stdout);
    }
}

/* The first word labels a slow call and an open one, and is a message. */
static void crash(char **words)
{
    query(words[0], 5 * MS);
    LAPSE_MESSAGE("started", 7);
    LAPSE_ZONE("server");
    query("gone with its call", 1);
    LAPSE_ZONE("request");
    LAPSE_TEXT("replaced", 8);
    LAPSE_TEXT(words[0], strlen(words[0]));
    LAPSE_VALUE(-5);
    now += MS;
    LAPSE_MESSAGE(words[0], strlen(words[0]));
    LAPSE_ZONE("write");
    LAPSE_VALUE(UINT64_MAX);
    raise(SIGKILL);
}

static void sink(int depth)
{
    LAPSE_ZONE("deep");
    if (depth == 2 || depth == 500)
        LAPSE_VALUE(depth);
    if (depth == 1000)
        raise(SIGKILL);
    else
        sink(depth + 1);
}

static void deep(char **words)
{
    sink(0);
}

static void forks(char **words)
{
    LAPSE_ZONE("request");
    LAPSE_TEXT("before the fork", 15);
    if (fork() == 0) {
        query("child", 1);
        _exit(0);
    }
    wait(NULL);
}

static void fibers(char **words)
{
    lapse_fiber *fiber = lapse_fiber_create("job");
    LAPSE_BEGIN("scheduler");
    LAPSE_TEXT("of the thread", 13);
    lapse_fiber_switch(fiber);
    LAPSE_BEGIN("request");
    LAPSE_TEXT("of the fiber", 12);
    lapse_fiber_switch(NULL);
    query("between", 1);
    lapse_fiber_switch(fiber);
    raise(SIGKILL);
}

static void named(char **words)
{
    for (; *words; words++) {
        LAPSE_ZONE_NAMED(*words, strlen(*words));
        now += strlen(*words) * MS;
    }
}

/* Frames of 10 ms hold two steps of physics, of 3 and 7 ms; one step takes 20 ms more. */
static void physics(char **words)
{
    for (int step = 0; step < 12; step++) {
        query("forces", (step % 2 ? 7 : 3) * MS);
        if (step == 8) {
            LAPSE_ZONE("collision");
            now += 20 * MS;
        }
        LAPSE_FRAME_NAMED("physics");
        if (step % 2 && !words[0])
            LAPSE_FRAME();
    }
}

static void counter(char **words)
{
    for (int i = 0; i < 6000; i++, now += 1000)
        LAPSE_COUNTER("queue", i);
}

/* `steady` has the larger sum, `spiky` the longest call, and `uneven` the longest p99. */
static void spread(char **words)
{
    for (int i = 0; i < 1000; i++) {
        const char *const names[] = {"steady", "spiky", "uneven"};
        const uint64_t ticks[] = {MS, i == 0 ? 50 * MS : 1000, i % 20 == 0 ? 5 * MS : 1000};
        for (int zone = 0; zone < 3; zone++) {
            LAPSE_ZONE_NAMED(names[zone], strlen(names[zone]));
            now += ticks[zone];
        }
    }
}

static void chatty(char **words)
{
    char text[32];
    for (long i = 0, count = strtol(words[0], NULL, 10); i < count; i++, now++)
        LAPSE_MESSAGE(text, (size_t)snprintf(text, sizeof text, "message %ld", i));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char **words);
    } scenes[] = {{"server", server},   {"obeys", obeys},   {"crash", crash},  {"deep", deep},
                  {"forks", forks},     {"fibers", fibers}, {"named", named},  {"physics", physics},
                  {"counter", counter}, {"spread", spread}, {"chatty", chatty}};
    lapse_use_clock(read_now, 1000000000);
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].run(argv + 2);
            return 0;
        }
    return 2;
}
