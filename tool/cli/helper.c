#include "cli/helper.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool helper_run(const char *const *command, const char *package, FILE *input, FILE *output,
                struct error *error)
{
    posix_spawn_file_actions_t streams;
    pid_t pid;
    int status = 0;
    rewind(input);
    /* Inherited as ignored, it would hide the helper's status. */
    signal(SIGCHLD, SIG_DFL);
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(output), STDOUT_FILENO);
    int cause = posix_spawnp(&pid, command[0], &streams, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&streams);
    if (cause != 0) {
        fail(error, "cannot run %s: %s.", command[0],
             cause == ENOENT ? "it is not installed" : strerror(cause));
        return advise(error, "Install the package %s.", package);
    }
    if (waitpid(pid, &status, 0) != pid || status != 0)
        return fail(error, "%s failed; its own message, if any, is above.", command[0]);
    rewind(output);
    return true;
}
