/* Programs to compare and to merge. */
#include "scenario.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Takes pairs of a name and its ticks, inside "all". A name with a + also counts bytes. */
static void zones(char **arguments)
{
    use_own_clock();
    LAPSE_ZONE("all");
    for (; arguments[0] && arguments[1]; arguments += 2) {
        LAPSE_BEGIN_NAMED(arguments[0], strlen(arguments[0]));
        now += (uint64_t)number(arguments[1]);
        if (arguments[0][0] == '+')
            LAPSE_BYTES(1024);
        LAPSE_END();
    }
}

/* Calls "work" for each line of its input, on a clock of the given rate. */
static void lines(char **arguments)
{
    char line[32];
    lapse_use_clock(read_now, (uint64_t)number(arguments[0]));
    while (fgets(line, sizeof line, stdin))
        call("work", (uint64_t)number(line));
}

static void forks(char **arguments)
{
    use_own_clock();
    call("parent", 10);
    if (fork() == 0)
        call("child", 5);
    else
        wait(NULL);
}

/* Saves itself half way, under the given name. */
static void grows(char **arguments)
{
    use_own_clock();
    call("work", 10);
    lapse_save(arguments[0]);
    call("work", 10);
}

/* Takes the ticks of each of 300 outermost zones, and what their names start with. */
static void spread(char **arguments)
{
    use_own_clock();
    for (int i = 0; i < 300; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%d", arguments[1], i);
        call(name, (uint64_t)number(arguments[0]));
    }
}

/* Works, and ends in the given way, or with the given status. After "child", a child does. */
static void ends(char **arguments)
{
    bool is_for_child = strcmp(arguments[0], "child") == 0;
    const char *way = arguments[is_for_child];
    use_own_clock();
    call("work", 100);
    if (is_for_child && fork() != 0) {
        wait(NULL);
        return;
    }
    call("work", 100);
    if (strcmp(way, "killed") == 0)
        raise(SIGKILL);
    if (strcmp(way, "_exit") == 0)
        _exit(0);
    if (strcmp(way, "paused") == 0)
        lapse_set_recording(0);
    exit((int)number(way));
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {SCENARIO(zones), SCENARIO(lines),  SCENARIO(forks),
                                            SCENARIO(grows), SCENARIO(spread), SCENARIO(ends)};
    return RUN_SCENARIO(table, argv);
}
