/*
 * What all copies of the library in one process share. It is private memory, which a fork
 * inherits, and it holds only data, so that any copy may be unloaded.
 */
#ifndef LAPSE_RECORD_STATE_ANCHOR_H
#define LAPSE_RECORD_STATE_ANCHOR_H

#include "clock/clock.h"
#include "clock/tick.h"
#include "record/settings/settings.h"
#include "region/control.h"
#include "region/region.h"

/* Raise it whenever a structure reached from here changes. Other versions keep their own. */
#define ANCHOR_VERSION 7u

enum profile_phase { PROFILE_NOT_STARTED, PROFILE_STARTING, PROFILE_STARTED, PROFILE_FAILED };

/* What belongs to this very process. A forked child finds it all zero. */
struct unforked {
    int64_t watch_distance; /* from here to the watched word; while 0, that reads as 0 too */
    uint32_t phase;
    uint32_t generation; /* of the region in use */
    uint32_t pid;
    uint32_t ended_threads;
    uint32_t dropped_before_start; /* zones of a signal handler that forked */
    uint32_t moments_stored;
    uint64_t last_moment_ns;
    uint32_t history;           /* of LAPSE_FRAME: its offset, once there has been a frame */
    uint32_t frame_sets;        /* the offset of the oldest, in a list */
    uint32_t slow_rules_serial; /* as last acted on */
    bool history_is_locked;
    bool history_is_least; /* it has nothing to give back until the next frame */
    bool knows_survivor;   /* which of the parent's threads lives on */
    bool ticker_runs;
};

struct echo_sink {
    void (*write)(const char *line, void *context);
    void *context;
};

struct anchor {
    struct unforked *unforked;
    uint32_t copies;      /* that are loaded now */
    bool is_shared;       /* a second copy has found it */
    uint32_t generations; /* regions made by this process and by those it was forked from */
    bool counter_is_usable;
    uint32_t zone_cost_ps;
    struct clock clock;
    uint64_t supplied_ticks_per_second;
    struct region_moment start;
    uint64_t loaded_ns; /* by the OS clock; unlike `start`, no clear moves it */
    struct tick_page *outside_ticker;
    const struct echo_sink *sink; /* NULL for the error stream */

    struct private_block *block;
    struct name *names;
    struct name *overflow;
    uint32_t name_count;
    uint32_t code_keys; /* given out to modules */
    struct module *modules;

    struct recorder *recorders;
    struct recorder *next_to_probe;
    struct os_thread_exit_hook exit_marker;
    bool exit_marker_was_tried;
    uint32_t fibers_with_records;
    struct named_fiber *named_fibers;

    struct region region;
    struct settings settings;
    const struct slow_rules *later_slow_rules; /* with those from `lapse ctl`; or NULL */
    struct launch launch;
};

static inline bool anchor_has_profile(const struct anchor *anchor)
{
    return load_acquire(&anchor->unforked->phase) == PROFILE_STARTED;
}

/* Whether it is too late to configure: this process, or one it was forked from, has a profile. */
static inline bool anchor_is_settled(const struct anchor *anchor)
{
    return load_acquire(&anchor->generations) > 0;
}

#endif
