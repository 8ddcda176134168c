/* Advances the `tick` clock for all of a run's processes, so that they need no thread for it. */
#ifndef LAPSE_RUN_TICKER_H
#define LAPSE_RUN_TICKER_H

#include "clock/tick.h"
#include "os/os.h"
#include "run/folder.h"

struct ticker {
    char path[PATH_MAX + 16];
    struct tick_page *page; /* NULL if it could not be made; each process then ticks for itself */
    os_thread thread;
    bool is_running;
};

void ticker_create(struct ticker *ticker, const struct run_folder *folder);
/* Does nothing if it runs already. */
void ticker_start(struct ticker *ticker);
void ticker_stop(struct ticker *ticker);
struct region_ticker ticker_health(const struct ticker *ticker);
void ticker_destroy(struct ticker *ticker);

#endif
