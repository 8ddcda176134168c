#include "clock/clock.h"

#include "clock/counter.h"
#include "os/os.h"

#include <strings.h>

static bool is_built_in_clock(uint32_t kind)
{
    return kind < CLOCK_KINDS && kind != CLOCK_KIND_SUPPLIED && kind != CLOCK_KIND_NONE;
}

bool clock_find(const char *name, enum clock_kind *kind)
{
    for (uint32_t candidate = 0; candidate < CLOCK_KINDS; candidate++) {
        if (is_built_in_clock(candidate) && strcasecmp(name, clock_kind_name(candidate)) == 0) {
            *kind = (enum clock_kind)candidate;
            return true;
        }
    }
    return false;
}

bool clock_counter_is_usable(void)
{
    return COUNTER_EXISTS && os_trusts_counter();
}

enum clock_kind clock_obtainable(struct clock *clock, enum clock_kind wanted,
                                 bool counter_is_usable)
{
    if (wanted != CLOCK_KIND_CYCLES)
        return wanted == CLOCK_KIND_COUNTER && !counter_is_usable ? CLOCK_KIND_OS : wanted;
    if (clock->cycles.route == CYCLES_CLOSED) {
        struct os_held_signals held;
        os_hold_signals(&held);
        clock->cycles = cycles_make_plan();
        os_release_signals(&held);
    }
    /* Never `os`: a slow OS timer is the usual reason to ask for cycles. */
    return clock->cycles.route != CYCLES_REFUSED ? CLOCK_KIND_CYCLES
           : counter_is_usable                   ? CLOCK_KIND_COUNTER
                                                 : CLOCK_KIND_TICK;
}

static uint64_t read_supplied_clock(const struct clock *clock)
{
    uint64_t (*read)(void) = load_acquire(&clock->read_supplied);
    return read ? read() : load_relaxed(&clock->last_supplied);
}

uint64_t clock_read(const struct clock *clock)
{
    switch (clock->kind) {
    case CLOCK_KIND_COUNTER:
        return counter_read();
    case CLOCK_KIND_TICK:
        return load_relaxed(clock->tick_ns);
    case CLOCK_KIND_CPU:
        return os_thread_cpu_ns();
    case CLOCK_KIND_SUPPLIED:
        return read_supplied_clock(clock);
    default:
        return os_now_ns();
    }
}

/* An interrupt between the two clocks would skew the rate, so the tightest try wins. */
static struct region_moment counter_moment(void)
{
    enum { TRIES = 3 };
    struct region_moment best = {0, 0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = os_now_ns();
        uint64_t ticks = counter_read();
        uint64_t width = os_now_ns() - before;
        if (width < best_width) {
            best = (struct region_moment){ticks, before + width / 2};
            best_width = width;
        }
    }
    return best;
}

struct region_moment clock_moment(const struct clock *clock)
{
    if (clock->kind == CLOCK_KIND_COUNTER)
        return counter_moment();
    uint64_t os_ns = os_now_ns();
    bool is_own = clock->kind == CLOCK_KIND_SUPPLIED || clock->kind == CLOCK_KIND_TICK;
    return (struct region_moment){is_own ? clock_read(clock) : os_ns, os_ns};
}

bool clock_moment_from_outside(uint32_t kind, struct region_moment *moment)
{
    const struct clock same = {.kind =
                                   kind == CLOCK_KIND_COUNTER ? CLOCK_KIND_COUNTER : CLOCK_KIND_OS};
    *moment = clock_moment(&same);
    return is_built_in_clock(kind);
}
