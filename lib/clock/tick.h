/* The `tick` clock: a word of memory that a ticker sets to the OS's time, every 100 µs or so. */
#ifndef LAPSE_CLOCK_TICK_H
#define LAPSE_CLOCK_TICK_H

#include "os/sleep.h"
#include "region/layout.h"

/* How far apart this system's ticks are when they are on time. */
#define TICK_GAP_NS larger_of(TICK_PERIOD_NS, OS_SHORTEST_SLEEP_NS)

/* Names the file that `lapse run` ticks for all its children. */
#define TICK_PAGE_VARIABLE "LAPSE_TICKER"

struct tick_page {
    region_u64 now_ns;
    region_u64 padding[7];
    struct region_ticker ticker;
};

/* Brings the word up to date, and never sets it back. */
INTERNAL void tick_refresh(region_u64 *now_ns);
/*
 * What the word shows next. A late tick would give its whole gap to whichever zone is open, so the
 * gap is spread over the ticks that follow. After a long stop, it jumps.
 */
INTERNAL uint64_t tick_catch_up(uint64_t shown_ns, uint64_t now_ns);
/* One turn of a ticker: refreshes the word, notes how late it is, and sleeps. */
INTERNAL void tick_once(region_u64 *now_ns, struct region_ticker *ticker);

#endif
