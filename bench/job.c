/* Saves N processes of 1,000 call paths each in the present folder. Usage: job N */
#include <lapse.h>

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 25, CALLEES = 39, CALLS = 5 };

static void enter_numbered(int number)
{
    char name[64];
    LAPSE_BEGIN_NAMED(name, (size_t)snprintf(name, sizeof name, "solver::stage_%d", number));
}

/* Each path is of a zone of its own, which is the most that a path can weigh. */
static int record(long number)
{
    char path[32];
    for (int call = 0; call < CALLS * CALLERS; call++) {
        int caller = call % CALLERS * (CALLEES + 1);
        enter_numbered(caller);
        for (int callee = 1; callee <= CALLEES; callee++) {
            enter_numbered(caller + callee);
            LAPSE_END();
        }
        LAPSE_END();
    }
    snprintf(path, sizeof path, "%ld.lapse", number);
    return lapse_save(path) != 0;
}

int main(int count, char **arguments)
{
    int status = count == 2 ? 0 : 2;
    for (long i = 0; status == 0 && i < strtol(arguments[1], NULL, 10); i++) {
        if (fork() == 0)
            return record(i);
        wait(&status);
    }
    return status != 0;
}
