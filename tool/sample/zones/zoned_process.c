#include "sample/zones/zoned_process.h"

#include "clock/clock.h"
#include "region/control.h"

#include <signal.h>
#include <string.h>

static const struct innermost no_zone = {0, false};
static const struct innermost unknown = {0, true};

static uint64_t ticks_now(const struct zoned_process *process)
{
    bool is_counter = live_region_header(process->region)->facts.clock == CLOCK_KIND_COUNTER;
    return clock_read(&(struct clock){.kind = is_counter ? CLOCK_KIND_COUNTER : CLOCK_KIND_OS});
}

static struct record_use use_of(const struct region_thread *thread)
{
    return (struct record_use){load_acquire(&thread->base_ticks), load_acquire(&thread->tid),
                               load_acquire(&thread->thread_count)};
}

/* Returns whether it is as it was. */
static bool look_again(struct zoned_process *process, struct seen_record *record)
{
    struct record_use use = use_of(record->calls.thread);
    if (memcmp(&use, &record->use, sizeof use) == 0)
        return true;
    record->use = use;
    record->since_ticks = ticks_now(process);
    process->reuses_records |= use.thread_count != 1;
    return false;
}

static bool add_new_records(struct zoned_process *process)
{
    const uint32_t newest = load_acquire(&live_region_header(process->region)->first_thread);
    const uint32_t known = process->records.count;
    const struct region_thread *thread;
    for (uint32_t offset = newest; offset != process->newest_thread; offset = thread->next) {
        if (!(thread = LIVE_RECORD(region_thread, process->region, offset)) ||
            process->records.count > process->region.size / sizeof *thread ||
            !ARRAY_APPEND(process->records,
                          (struct seen_record){
                              {process->region, .thread = thread},
                              .use = {.tid = load_acquire(&thread->tid), .thread_count = 1}})) {
            process->records.count = known;
            return false;
        }
        process->has_fibers |= load_relaxed(&thread->is_fiber) != 0;
    }
    for (uint32_t i = known; process->has_fibers && i < process->records.count; i++)
        process->records.at[i].since_ticks = ticks_now(process);
    process->newest_thread = newest;
    return true;
}

static bool was_timeline_on(const struct zoned_process *process, uint64_t recorded)
{
    const struct region_live *live = live_region_control(process->region);
    uint64_t switches = load_acquire(&live->timeline_switch_count);
    return load_acquire(&live->timeline_size) != 0 &&
           (switches == 0 ||
            load_relaxed(&live->timeline_switches[(switches - 1) % TIMELINE_SWITCHES_KEPT]) <
                recorded);
}

struct question {
    uint32_t tid;
    uint64_t ticks, recorded;
};

/* Returns whether the thread was using this record then. */
static bool ask_record(struct zoned_process *process, struct seen_record *record,
                       struct question question, struct innermost *found)
{
    const struct region_thread *thread = record->calls.thread;
    look_again(process, record);
    if (record->use.tid != question.tid || question.ticks < record->since_ticks)
        return false;
    uint64_t own_ticks = question.recorded - record->use.base_ticks;
    uint32_t state = load_acquire(&thread->state);
    if ((state == THREAD_SUSPENDED ||
         (state != THREAD_RUNNING && load_relaxed(&thread->is_fiber))) &&
        own_ticks > load_acquire(&thread->last_ticks))
        return false;
    if (was_timeline_on(process, question.recorded))
        *found = past_calls_at(&record->calls, own_ticks);
    else
        *found = (struct innermost){past_calls_still_open(&record->calls, own_ticks).step, true};
    return look_again(process, record);
}

/* A thread that has ended, or is about to, may have left its record to another. */
static bool may_have_had_zones(const struct zoned_process *process,
                               const struct zoned_thread *thread)
{
    for (uint32_t i = 0; i < process->records.count; i++)
        if (process->records.at[i].use.tid == thread->inner_tid)
            return true;
    return process->has_fibers || thread->inner_tid == 0 ||
           (process->reuses_records &&
            (thread->unfound_ticks == 0 || tgkill((pid_t)thread->pid, (pid_t)thread->tid, 0) != 0));
}

static struct innermost ask_records(struct zoned_process *process, struct zoned_thread *thread,
                                    struct question question)
{
    struct innermost found;
    if (thread->record < process->records.count &&
        ask_record(process, &process->records.at[thread->record], question, &found))
        return found;
    if (question.ticks >= thread->unfound_ticks) {
        uint64_t now_ticks = ticks_now(process);
        if (!add_new_records(process))
            return unknown;
        for (thread->record = 0; thread->record < process->records.count; thread->record++)
            if (ask_record(process, &process->records.at[thread->record], question, &found))
                return found;
        thread->may_have_had_zones = may_have_had_zones(process, thread);
        thread->unfound_ticks = now_ticks;
    }
    return thread->may_have_had_zones ? unknown : no_zone;
}

struct innermost zoned_process_at(struct zoned_process *process, struct zoned_thread *thread,
                                  uint64_t ticks)
{
    const struct control control = control_read(live_region_control(process->region));
    /* A clear restarts the open calls, and a pause moves all later times. */
    if (ticks < control.state.changed_ticks)
        return ticks < live_region_header(process->region)->start.ticks ? no_zone : unknown;
    if (!control_is_recording(&control))
        return no_zone;
    struct innermost found =
        ask_records(process, thread,
                    (struct question){thread->inner_tid, ticks, control_recorded(&control, ticks)});
    return control_word_of(process->region.base) == control.word ? found : unknown;
}

static bool is_in_use_by(const struct seen_record *record, const struct zoned_thread *thread)
{
    return load_acquire(&record->calls.thread->state) == THREAD_RUNNING &&
           load_acquire(&record->calls.thread->tid) == thread->inner_tid;
}

struct innermost zoned_process_now(struct zoned_process *process, struct zoned_thread *thread)
{
    if (!(control_word_of(process->region.base) & CONTROL_RECORDING))
        return no_zone;
    if (!add_new_records(process))
        return unknown;
    for (uint32_t i = 0; i < process->records.count; i++) {
        uint32_t at = (thread->record + i) % process->records.count;
        if (!is_in_use_by(&process->records.at[at], thread))
            continue;
        thread->record = at;
        look_again(process, &process->records.at[at]);
        return past_calls_still_open(&process->records.at[at].calls, UINT64_MAX);
    }
    return no_zone;
}
