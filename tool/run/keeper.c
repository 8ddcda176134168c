#include "run/keeper.h"

#include "run/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Whoever reads the output of `lapse run` waits until every copy of the pipe is closed. */
static void leave_the_session(void)
{
    sigset_t none;
    setsid();
    prctl(PR_SET_NAME, "lapse-ticker");
    closefrom(STDIN_FILENO);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        open("/dev/null", O_RDWR);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void keep_ticking(struct run_folder folder, struct ticker *ticker,
                                   const struct survivors *survivors)
{
    enum { CATCH_UP_MS = 200 };
    const struct child no_child = {.pid = -1};
    struct watch watch;
    leave_the_session();
    folder.descriptor = open(folder.path, O_RDONLY | O_DIRECTORY);
    if (folder.descriptor < 0 || chdir("/") != 0)
        _exit(1);
    watch_start(&watch, &folder, ticker);
    watch_raise_limit(&watch);
    /* This also finds the profiles that are there already. */
    watch_note_ends(&watch, &no_child);
    /* Between a fork and the child's first file, nothing is recording. */
    for (uint32_t idle_looks = 0; idle_looks < 2;) {
        uint64_t next_ns = os_now_ns() + CATCH_UP_MS * UINT64_C(1000000);
        while (os_now_ns() < next_ns)
            if (poll(&(struct pollfd){watch.events, POLLIN, 0}, 1, CATCH_UP_MS) > 0)
                watch_handle_events(&watch);
        watch_catch_up(&watch);
        bool is_idle = survivors_are_gone(survivors) && !run_folder_is_recording(&folder);
        idle_looks = is_idle ? idle_looks + 1 : 0;
    }
    watch_note_ends(&watch, &no_child);
    _exit(0);
}

void keeper_start(const struct run_folder *folder, struct ticker *ticker,
                  const struct survivors *survivors)
{
    ticker_stop(ticker);
    if (fork() == 0)
        keep_ticking(*folder, ticker, survivors);
}
