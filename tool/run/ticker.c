#include "run/ticker.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

void ticker_create(struct ticker *ticker, const struct run_folder *folder)
{
    const struct tick_page blank = {0};
    *ticker = (struct ticker){.page = NULL};
    snprintf(ticker->path, sizeof ticker->path, "%s/ticker", folder->path);
    int descriptor = open(ticker->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    if (write(descriptor, &blank, sizeof blank) == sizeof blank)
        ticker->page = os_map_existing(ticker->path, sizeof blank);
    close(descriptor);
}

/* From Linux 6.12, a thread that asks for a short slice gets a busy core as soon as it wakes. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } wish = {0};
    if (syscall(SYS_sched_getattr, 0, &wish, sizeof wish, 0) != 0 || wish.policy != SCHED_OTHER)
        return;
    wish.runtime_ns = TICK_PERIOD_NS;
    syscall(SYS_sched_setattr, 0, &wish, 0);
}

static void *keep_ticking(void *argument)
{
    struct ticker *ticker = argument;
    os_sharpen_sleeps();
    ask_for_short_slices();
    while (load_relaxed(&ticker->is_running))
        tick_once(&ticker->page->now_ns, &ticker->page->ticker);
    return NULL;
}

void ticker_start(struct ticker *ticker)
{
    if (!ticker->page || ticker->is_running)
        return;
    ticker->is_running = true;
    if (!os_start_thread(&ticker->thread, keep_ticking, ticker))
        ticker->is_running = false;
}

struct region_ticker ticker_health(const struct ticker *ticker)
{
    return ticker->page ? region_ticker_copy(&ticker->page->ticker) : (struct region_ticker){0};
}

void ticker_stop(struct ticker *ticker)
{
    if (ticker->is_running) {
        store_relaxed(&ticker->is_running, false);
        os_join_thread(ticker->thread);
    }
}

void ticker_destroy(struct ticker *ticker)
{
    ticker_stop(ticker);
    if (ticker->page)
        os_release_memory(ticker->page, sizeof *ticker->page);
    ticker->page = NULL;
}
