/* Programs to compare and to merge. */
#include "scenario.h"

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

int main(int argc, char **argv)
{
    static const struct scenario table[] = {SCENARIO(zones), SCENARIO(lines), SCENARIO(forks),
                                            SCENARIO(grows)};
    return RUN_SCENARIO(table, argv);
}
