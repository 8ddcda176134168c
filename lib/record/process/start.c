#include "record/process/start.h"

#include "record/process/cost.h"
#include "record/process/joining.h"
#include "record/process/recorders.h"
#include "record/settings/rank.h"
#include "record/stack/saved_stack.h"
#include "record/state/rate.h"

#include <string.h>

static void choose_clock(struct anchor *anchor)
{
    struct clock *clock = &anchor->clock;
    if (clock->kind == CLOCK_KIND_SUPPLIED)
        return;
    const char *ticker = os_environment(TICK_PAGE_VARIABLE);
    if (ticker && load_acquire(&anchor->modules) && !anchor->settings.clock_is_chosen &&
        anchor->settings.timeline_size == 0)
        anchor->settings.clock = CLOCK_KIND_TICK;
    clock->kind = clock_obtainable(clock, anchor->settings.clock, anchor->counter_is_usable);
    if (clock->kind == CLOCK_KIND_TICK && ticker)
        anchor->outside_ticker = os_map_existing(ticker, sizeof(struct tick_page));
}

static void start_tick_clock(struct anchor *anchor)
{
    region_u64 *tick_ns = anchor->outside_ticker ? &anchor->outside_ticker->now_ns
                                                 : &region_live(&anchor->region)->tick_ns;
    /* The ticker may not have begun yet. */
    tick_refresh(tick_ns);
    anchor->clock.tick_ns = tick_ns;
    /* `lapse run` keeps these up to date, so they show it if that has gone already. */
    struct region_ticker *health = &region_header(&anchor->region)->ticker;
    if (anchor->outside_ticker)
        health->first_ns = health->last_ns = os_now_ns();
}

static uint32_t store_command_line(struct region *region)
{
    enum { COMMAND_SIZE = 4096 };
    uint32_t offset = region_allocate(region, COMMAND_SIZE, ROOM_FOR_ESSENTIALS);
    if (offset != 0) {
        struct region_text *text = REGION_AT(region_text, region->shared.memory, offset);
        text->length = (uint32_t)os_command_line((char *)(text + 1), COMMAND_SIZE - sizeof *text);
    }
    return offset;
}

/* A forked child keeps what its parent found. */
static void describe_launch(struct anchor *anchor)
{
    struct region *region = &anchor->region;
    if (anchor->launch.family == 0) {
        anchor->launch.family = region_header(region)->facts.identity;
        rank_from_environment(&anchor->launch);
    }
    uint32_t offset = region_allocate(region, sizeof(struct region_launch), ROOM_FOR_ESSENTIALS);
    if (offset == 0)
        return;
    REGION_AT(region_launch, region->shared.memory, offset)->launch = anchor->launch;
    region_add_section(region, offset, SECTION_LAUNCH, sizeof(struct region_launch));
}

static void describe_process(struct anchor *anchor)
{
    struct region_header *header = region_header(&anchor->region);
    struct region_facts *facts = &header->facts;
    enum clock_kind clock = anchor->clock.kind;
    bool counts_os_time = clock != CLOCK_KIND_COUNTER && clock != CLOCK_KIND_SUPPLIED;
    header->start = anchor->start;
    if (counts_os_time)
        header->start.ticks = header->start.os_ns;
    header->state = PROCESS_RUNNING;
    header->warnings[WARNING_DROPPED_REENTRANT] = anchor->unforked->dropped_before_start;
    header->command = store_command_line(&anchor->region);
    facts->identity = os_random();
    facts->boot_id = os_boot_id();
    facts->start_wall_ns = os_wall_ns() - (os_now_ns() - header->start.os_ns);
    facts->ticks_per_second = counts_os_time ? NS_PER_SECOND : anchor->supplied_ticks_per_second;
    facts->memory_limit = anchor->region.capacity;
    facts->pid = os_pid();
    header->pid_namespace = os_pid_namespace();
    facts->clock = clock;
    facts->wanted_clock = (uint16_t)(clock == CLOCK_KIND_SUPPLIED ? clock : anchor->settings.clock);
    facts->pmu_refusal = (uint16_t)anchor->clock.cycles.refusal;
    if (clock == CLOCK_KIND_SUPPLIED)
        memcpy(facts->unit, anchor->settings.unit, sizeof facts->unit);
    if (clock == CLOCK_KIND_CYCLES) {
        memcpy(facts->unit, "cycles", sizeof "cycles");
        facts->ticks_per_second = 0;
    }
    os_host_name(facts->host, sizeof facts->host);
    describe_launch(anchor);
}

/* Returns whether the parent was recording. */
static bool leave_parent(struct anchor *anchor, struct recorder *recorder)
{
    bool recording = recorder->fork.was_recording;
    if (!recorder->fork.is_under_way && anchor->region.shared.memory)
        recording = (control_word_of(anchor->region.shared.memory) & CONTROL_RECORDING) != 0;
    if (recorder->fork.is_in_region_copy && recorder->thread && !recorder->owner.saved_stack &&
        recorder->owner.generation == anchor->generations)
        stack_save(recorder, false);
    recorder->fork.is_under_way = recorder->fork.is_in_region_copy = false;
    recorders_after_fork(anchor, recorder);
    anchor_mark_start(anchor);
    return recording;
}

static bool create_profile(struct anchor *anchor, struct recorder *recorder)
{
    struct unforked *unforked = anchor->unforked;
    struct region *region = &anchor->region;
    bool is_child = anchor_is_settled(anchor);
    if (!is_child) {
        settings_read_environment(&anchor->settings);
        if (anchor->settings.slow_rules.count > 0 && anchor->settings.timeline_size == 0)
            anchor->settings.timeline_size = TIMELINE_USUAL_SIZE;
        choose_clock(anchor);
    }
    bool recording = is_child ? leave_parent(anchor, recorder) : anchor->settings.recording;
    uint32_t generation = fetch_and_add(&anchor->generations, 1) + 1;
    if (!region_create(region, anchor->settings.folder, anchor->settings.memory))
        return false;
    struct region_live *live = region_live(region);
    unforked->pid = os_pid();
    store_relaxed(&unforked->generation, generation);
    describe_process(anchor);
    if (anchor->clock.kind == CLOCK_KIND_TICK)
        start_tick_clock(anchor);
    uintptr_t watched =
        anchor->clock.tick_ns ? (uintptr_t)anchor->clock.tick_ns : (uintptr_t)&live->control_word;
    store_relaxed(&unforked->watch_distance, (int64_t)(intptr_t)(watched - (uintptr_t)unforked));
    /* A supplied clock may count its own readings, or no time at all. */
    if (!is_child && anchor->clock.kind != CLOCK_KIND_SUPPLIED) {
        control_start(live, region_header(region)->start, true);
        anchor->zone_cost_ps = cost_of_zone_ps(anchor);
    }
    region_header(region)->facts.zone_cost_ps = anchor->zone_cost_ps;
    control_start(live, region_header(region)->start, recording);
    if (anchor->clock.kind != CLOCK_KIND_SUPPLIED)
        rate_store_moment(anchor, clock_moment(&anchor->clock));
    store_relaxed(&live->timeline_size, anchor->settings.timeline_size);
    region_publish(region);
    return true;
}

bool start_profile(struct recorder *recorder)
{
    /* Another thread needs well under a millisecond, unless its disk hangs. */
    enum { WAIT_NS = 50000, WAITS = 20000 };
    struct anchor *anchor = recorder->anchor;
    uint32_t *phase = &anchor->unforked->phase;
    uint32_t expected = PROFILE_NOT_STARTED;
    if (compare_and_swap(phase, &expected, PROFILE_STARTING))
        store_release(phase, create_profile(anchor, recorder) ? PROFILE_STARTED : PROFILE_FAILED);
    for (; recorder->start_waits < WAITS && load_acquire(phase) == PROFILE_STARTING;
         recorder->start_waits++)
        os_sleep_ns(WAIT_NS);
    return anchor_has_profile(anchor);
}

void mark_profile_ended(struct anchor *anchor, bool has_ended)
{
    struct region_header *header = region_header(&anchor->region);
    struct region_moment end =
        has_ended ? clock_moment(&anchor->clock) : (struct region_moment){0, 0};
    store_relaxed(&header->end.os_ns, 0);
    store_release(&header->end.ticks, end.ticks);
    store_release(&header->end.os_ns, end.os_ns);
    store_release(&header->state, has_ended ? PROCESS_EXITED : PROCESS_RUNNING);
}
