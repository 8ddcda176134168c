/* Programs with frames, and programs to attach to. */
#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

#define MS UINT64_C(1000000)

static void play_frame(uint64_t ai_ms)
{
    LAPSE_BEGIN("update");
    now += 1 * MS;
    call("ai", ai_ms * MS);
    LAPSE_END();
    call("描画 draw", 7 * MS);
    LAPSE_COUNTER("enemies", 10 * ai_ms);
    LAPSE_FRAME();
}

/* Ten frames of 10 ms, but for the one 3 ago, which takes 48. */
static void known(char **arguments)
{
    use_own_clock();
    for (int ago = 9; ago >= 0; ago--)
        play_frame(ago == 3 ? 40 : 2);
}

/* Each path comes and goes once, after the history has had time to fill the memory. */
static void crowded(char **arguments)
{
    char name[32];
    use_own_clock();
    for (int frame = 0; frame < 1500; frame++) {
        for (int i = 0; i < 150; i++) {
            snprintf(name, sizeof name, "steady %d", i);
            call(name, 100000 + (uint64_t)frame);
        }
        LAPSE_FRAME();
    }
    for (long i = 0; i < number(arguments[0]); i++) {
        snprintf(name, sizeof name, "late %ld", i);
        call(name, 1);
    }
}

static void full_before_frames(char **arguments)
{
    char name[32];
    use_own_clock();
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        call(name, 0);
    }
    lapse_clear();
    for (int frame = 0; frame < 300; frame++) {
        call("name 0", 5);
        LAPSE_FRAME();
    }
}

static void *wait_in_a_zone(void *unused)
{
    LAPSE_THREAD_NAME("loader");
    LAPSE_ZONE("wait for disk");
    say("ready");
    for (;;)
        pause();
    return unused;
}

static void call_often(long calls)
{
    for (long i = 0; i < calls; i++)
        call("tiny", 10);
}

/* Obeys a line at a time, and answers each: "frame AI_MS", "call NAME", "wait MS", "level
 * VALUE", "many CALLS" or "close". */
static void obeys(char **arguments)
{
    pthread_t thread;
    char line[64];
    if (strcmp(arguments[0], "own clock") == 0)
        use_own_clock();
    LAPSE_ZONE("session");
    pthread_create(&thread, NULL, wait_in_a_zone, NULL);
    pthread_detach(thread);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == 'f')
            play_frame((uint64_t)number(line + strlen("frame")));
        else if (strncmp(line, "call ", strlen("call ")) == 0)
            call(line + strlen("call "), 1 * MS);
        else if (line[0] == 'l')
            LAPSE_COUNTER("level", strtod(line + strlen("level"), NULL));
        else if (line[0] == 'm')
            call_often(number(line + strlen("many")));
        else if (line[0] == 'w')
            now += (uint64_t)number(line + strlen("wait")) * MS;
        else
            closefrom(3);
        say("done");
    }
}

static void serves(char **arguments)
{
    for (int i = 0; i < 1000; i++)
        call("start-up", 0);
    say("ready");
    for (;;) {
        LAPSE_ZONE("request");
        sleep_ms(2);
    }
}

/* The counter never regains its first value, and is nearly always above that of any whole frame. */
static void counts(char **arguments)
{
    LAPSE_COUNTER("level", 1e15);
    for (uint64_t level = 0;; level++) {
        LAPSE_FRAME();
        LAPSE_COUNTER("level", level);
        if (level == 1)
            say("ready");
        sleep_ms(2);
    }
}

/* Plays a frame for each argument, which is a value or several with commas between. */
static void watches(char **arguments)
{
    for (; *arguments; arguments++) {
        for (char *value = *arguments; *value; value += *value == ',')
            LAPSE_COUNTER("level", strtod(value, &value));
        call("work", 0);
        LAPSE_FRAME();
    }
}

static void *echo_often(void *unused)
{
    for (int i = 0; i < 500; i++) {
        LAPSE_ZONE("load level");
        LAPSE_ZONE("other");
        call("load mesh", 0);
    }
    return unused;
}

static void echoes(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, echo_often, NULL);
    echo_often(NULL);
    pthread_join(thread, NULL);
    LAPSE_BEGIN("printed");
    sleep_ms(20);
    LAPSE_END_PRINT();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(known),  SCENARIO(crowded), SCENARIO(full_before_frames),
        SCENARIO(obeys),  SCENARIO(serves),  SCENARIO(counts),
        SCENARIO(echoes), SCENARIO(watches)};
    return RUN_SCENARIO(scenarios, argv);
}
