#include "run/progress.h"

#include "os/os.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDTH = 32 };

static void show_at_right_edge(const char *text)
{
    struct winsize size;
    const char *terminal = getenv("TERM");
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 2 * WIDTH && terminal &&
        strcmp(terminal, "dumb") != 0 && tcgetpgrp(STDERR_FILENO) == getpgrp())
        dprintf(STDERR_FILENO, "\0337\033[%dG%*s\0338", size.ws_col - WIDTH, WIDTH, text);
}

void progress_update(struct progress *progress)
{
    char text[WIDTH + 1];
    uint64_t seconds = (os_now_ns() - progress->start_ns) / NS_PER_SECOND;
    if (!progress->engine || seconds == progress->shown_seconds)
        return;
    progress->shown_seconds = seconds;
    snprintf(text, sizeof text, "lapse: %.9s, %" PRIu32 " s", progress->engine, (uint32_t)seconds);
    show_at_right_edge(text);
}

void progress_erase(const struct progress *progress)
{
    if (progress->shown_seconds > 0)
        show_at_right_edge("");
}
