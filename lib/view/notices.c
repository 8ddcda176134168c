#include "view/notices.h"

#include "view/locks.h"
#include "view/pmu_advice.h"
#include "view/samples.h"
#include "view/summary.h"
#include "view/uncounted.h"

#include <stdarg.h>
#include <stdlib.h>

struct notice_collector {
    notice_list *notices;
    const struct profile *profile;
    bool failed;
};

static PRINTF_LIKE(4, 5) struct notice *add_notice(struct notice_collector *collector,
                                                   const char *code, uint64_t count,
                                                   const char *format, ...)
{
    char *raw = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    char *text =
        length < 0 ? NULL : safe_text((struct text){raw, (size_t)length}, KEEP_NO_CONTROLS);
    struct notice *notice = text ? ARRAY_ADD(*collector->notices) : NULL;
    if (length >= 0)
        free(raw);
    if (notice)
        *notice = (struct notice){code, count, text, NO_INDEX, 0};
    else
        free(text);
    collector->failed |= !notice;
    return notice;
}

/* A text is the subject, then the zone and the place if they are known, then the rest. */
static const struct warning_wording {
    const char *code;
    const char *subject;
    const char *rest;
} warning_wordings[] = {
    [WARNING_UNMATCHED_END] =
        {"unmatched-end", "an end",
         "had no begun zone to close, and was ignored. Remove it, or add the missing LAPSE_BEGIN."},
    [WARNING_MISSING_END] = {"missing-end", "the begun zone",
                             "had no end, and was closed with the zone around it. Add LAPSE_END on "
                             "every way out, or use LAPSE_ZONE."},
    [WARNING_CLOCK_STEPPED_BACK] = {"clock-stepped-back", "the clock",
                                    "stepped back, and each step was counted as no time. Use a "
                                    "clock that only goes forward, such as LAPSE_CLOCK=os."},
    [WARNING_DROPPED_REENTRANT] =
        {"dropped-reentrant", "a zone",
         "was dropped because it opened while lapse was at work on the same thread, in a signal "
         "handler or in a function that lapse calls. Its time counts toward the zone that it "
         "interrupted. Remove the zone if that matters."},
    [WARNING_DROPPED_NO_MEMORY] =
        {"dropped-no-memory", "a zone",
         "was dropped because the profile had no room for its thread or "
         "its depth. Look for a missing LAPSE_END, or raise LAPSE_MEMORY."},
    [WARNING_FRAME_DROPPED] = {"frame-dropped", "a frame",
                               "is missing from the history: it had no room, another thread was "
                               "closing one, or it came from a signal handler. "
                               "Raise LAPSE_MEMORY, and call LAPSE_FRAME from one thread."},
    [WARNING_COUNTER_DROPPED] =
        {"counter-dropped", "a counter's value",
         "was dropped because the profile is full, or a signal handler set it while lapse was at "
         "work. Raise LAPSE_MEMORY, or set it outside the handler."},
    [WARNING_STACK_SWITCHED] = {"stack-switched", "a call, a return or the end of a scope",
                                "came on a stack that lapse did not know to be running, so "
                                "callers and times may be wrong; calls are exact. "
                                "Call lapse_fiber_switch before each switch of stacks."},
    [WARNING_SWITCH_DROPPED] = {"switch-dropped", "a switch of fibers",
                                "could not be followed, so zones went to another stack. Switch "
                                "away from a fiber before another thread "
                                "switches to it, and not from a signal handler. If there was no "
                                "room for a new fiber, raise LAPSE_MEMORY."},
    [WARNING_TIMELINE_DROPPED] = {"timeline-dropped", "a call",
                                  "is missing from the timeline, because the profile had no room "
                                  "for one more. Its figures are counted. Raise LAPSE_MEMORY."},
    [WARNING_LABEL_DROPPED] =
        {"label-dropped", "a label or a message",
         "was dropped, because the profile had no room for it or it came in a "
         "signal handler that interrupted lapse. Raise LAPSE_MEMORY."},
    [WARNING_CHILD_NOT_KEPT] = {"child-not-kept", "a forked process",
                                "could not write to the profile's folder, as after a change of "
                                "user, so its zones are missing. Set LAPSE_DIR to a folder that it "
                                "can write to, and run it without `lapse run`."},
    [WARNING_NOT_KEPT] = {"not-kept", "the profile",
                          "could not be kept in LAPSE_DIR, and ends with its process. Set "
                          "LAPSE_DIR to a folder with room that the process can write to."},
    [WARNING_OUTPUT_WITHHELD] =
        {"output-withheld", "an echo or a report",
         "was not printed, because the program has put a file of its own in the place of the "
         "stream. Set LAPSE_REPORT to a path, or call lapse_set_sink."},
    [WARNING_MESSAGE_WITHHELD] = {"message-withheld", "the message",
                                  "was not printed, because the program has put a file of its own "
                                  "in the place of stderr. Do as it says."},
    [WARNING_CLOCK_UNLOADED] = {"clock-unloaded", "the supplied clock",
                                "was needed after its plugin was unloaded, so zones gained no "
                                "time; calls are exact. Supply it from code that stays loaded."},
    [WARNING_FILE_SKIPPED] = {"file-skipped", "the file",
                              "could not be read, so its figures are left out. `lapse report` on "
                              "that file says why."},
    [WARNING_INCOMPLETE_FILE] = {"incomplete-file", "the file",
                                 "does not end with the totals of its lines, so it was cut short "
                                 "or edited, and figures may be too low. Record it again."},
    [WARNING_TOTAL_ESTIMATED] = {"total-estimated", "the total of the function",
                                 "is only an upper bound, because the file does not tell recursive "
                                 "calls from others. With valgrind, leave --separate-recs at 2."},
    [WARNING_CYCLES_LOST] = {"cycles-lost", "a stretch between two events",
                             "may lack cycles: its thread changed cores, had no counter, or took "
                             "long enough for a 32-bit counter to wrap. Pin the program with "
                             "`taskset -c`, stop other profilers, and put zones inside long ones."},
    [WARNING_SAMPLES_LOST] = {"samples-lost", "a sample",
                              "was lost, because samples came faster than they were read or the "
                              "recording was cut short, so functions lack that time. If many "
                              "were, record again at a lower rate."},
    [WARNING_STACKS_JOINED] = {"stacks-joined", "a stack",
                               "was too deep to copy at once, so its outer callers are from "
                               "another moment. Self time is not affected."},
    [WARNING_SAMPLED_BY_SIGNAL] = {"sampled-by-signal", "perf_event_open",
                                   "is denied, so a timer's signal took the samples. That misses "
                                   "static programs, and can misjudge work in step with the "
                                   "kernel's tick. See `lapse doctor`."},
    [WARNING_NOT_SAMPLED] = {"not-sampled", "the program",
                             "could not be sampled, so its functions are missing. A set-user-id "
                             "program never can be. One that is static, sandboxed, debugged or not "
                             "for 64-bit glibc needs perf_event_open: see `lapse doctor`."},
    [WARNING_WAITS_UNKNOWN] = {"waits-unknown", "the program",
                               "may not be read by lapse, so where it waits is unknown. Start it "
                               "with `lapse run`, or run lapse as root."},
    [WARNING_ALLOCATIONS_UNSEEN] = {"allocations-unseen", "the program",
                                    "has an allocator that lapse cannot see, so its memory is "
                                    "unknown. It may be static or set-user-id, or have malloc "
                                    "linked into it. Link it with the allocator's shared library."},
    [WARNING_ALLOCATIONS_LOST] = {"allocations-lost", "an allocation or its end",
                                  "was not recorded, because lapse was stopped or the program left "
                                  "it half written. Paths, the peak and leaks may be wrong."},
};

/* Whether the warning's zone is where it happened, and not its subject. */
static bool names_zone_around(uint32_t code)
{
    return code == WARNING_UNMATCHED_END || code == WARNING_CLOCK_STEPPED_BACK ||
           code == WARNING_DROPPED_NO_MEMORY || code == WARNING_STACK_SWITCHED;
}

static bool names_program(uint32_t code)
{
    return code == WARNING_NOT_SAMPLED || code == WARNING_WAITS_UNKNOWN ||
           code == WARNING_ALLOCATIONS_UNSEEN;
}

static void word_warning(struct notice_collector *collector, const struct profile_warning *warning)
{
    static const struct warning_wording unknown = {"unknown", "a warning",
                                                   "comes from a newer lapse. Upgrade to read it."};
    const struct profile *profile = collector->profile;
    const struct warning_wording *wording =
        warning->code < COUNT_OF(warning_wordings) ? &warning_wordings[warning->code] : &unknown;
    bool has_zone = warning->zone != NO_INDEX;
    bool has_place = warning->file != NO_INDEX;
    char line[16] = "";
    if (has_place && warning->line != 0)
        snprintf(line, sizeof line, ":%u", warning->line);
    struct notice *notice = add_notice(
        collector, wording->code, warning->count, "%s%s%.400s%s%s%.500s%s %s", wording->subject,
        !has_zone                          ? ""
        : names_zone_around(warning->code) ? " inside \""
                                           : " \"",
        has_zone ? profile_zone_name(profile, warning->zone).bytes : "", has_zone ? "\"" : "",
        !has_place                     ? ""
        : names_program(warning->code) ? " "
                                       : " at ",
        has_place ? profile->texts.at[warning->file].bytes : "", line, wording->rest);
    if (notice) {
        notice->file = warning->file;
        notice->line = warning->line;
    }
}

static int by_code_and_place(const void *left, const void *right)
{
    const struct profile_warning *a = left;
    const struct profile_warning *b = right;
    int order =
        compare_numbers((uint64_t)a->code << 32 | a->file, (uint64_t)b->code << 32 | b->file);
    return order ? order
                 : compare_numbers((uint64_t)a->line << 32 | a->zone,
                                   (uint64_t)b->line << 32 | b->zone);
}

static void word_recorded_warnings(struct notice_collector *collector)
{
    ARRAY_OF(struct profile_warning) all = {NULL, 0, 0};
    for (uint32_t at = 0; at < collector->profile->processes.count; at++) {
        const struct profile_process *process = &collector->profile->processes.at[at];
        for (uint32_t i = 0; i < process->warnings.count; i++)
            if (process->warnings.at[i].code != WARNING_CALLS_UNKNOWN)
                collector->failed |= !ARRAY_APPEND(all, process->warnings.at[i]);
    }
    if (all.count > 0)
        qsort(all.at, all.count, sizeof *all.at, by_code_and_place);
    for (uint32_t i = 0; i < all.count; i++) {
        if (i + 1 < all.count && by_code_and_place(&all.at[i], &all.at[i + 1]) == 0)
            all.at[i + 1].count += all.at[i].count;
        else if (all.at[i].count > 0)
            word_warning(collector, &all.at[i]);
    }
    free(all.at);
}

static const char *name_of_thread(const struct profile *profile,
                                  const struct profile_process *process, uint32_t tid)
{
    for (uint32_t i = 0; i < process->thread_count; i++)
        if (profile->threads.at[process->first_thread + i].tid == tid)
            return profile->texts.at[profile->threads.at[process->first_thread + i].name].bytes;
    return "";
}

static void notice_deadlocks(struct notice_collector *collector)
{
    const struct profile *profile = collector->profile;
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->locks.count; i++) {
            const struct profile_lock *wait = &process->locks.at[i];
            if (wait->role == LOCK_DEADLOCKED)
                add_notice(collector, "deadlock", 1,
                           "thread %u \"%.64s\" is deadlocked: it waits in %s for %s.", wait->tid,
                           name_of_thread(profile, process, wait->tid),
                           lock_words_for_site(profile, wait->site).text,
                           lock_words_for_obstacle(profile, wait).text);
        }
    }
}

static void notice_unknown_calls(struct notice_collector *collector)
{
    struct uncounted_note note = uncounted_note_of(collector->profile);
    if (note.count > 0)
        add_notice(collector, "calls-unknown", note.count, "%s.", note.text);
}

static void notice_full_memory(struct notice_collector *collector)
{
    const struct profile *profile = collector->profile;
    uint64_t overflowed = 0;
    uint64_t unbucketed = 0;
    uint64_t limit = 0;
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        if (!process_has_clock(&profile->processes.at[thread->process]))
            continue;
        limit = larger_of(limit, profile->processes.at[thread->process].facts.memory_limit);
        for (uint32_t i = 1; i < thread->steps.count; i++)
            if ((thread->steps.at[i].flags & STEP_OVERFLOW) ||
                profile->zones.at[profile_zone_of_step(thread, i)].kind == ZONE_BUILT_IN)
                overflowed += step_figures(thread, i)[COLUMN_CALLS];
        for (uint32_t i = 0; i < thread->tallies.count; i++)
            unbucketed += thread->tallies.at[i].unbucketed_calls;
    }
    if (overflowed > 0)
        add_notice(collector, "overflow", overflowed,
                   "the profile is full at %s, so calls with a new name or path are counted "
                   "under " REGION_OVERFLOW_NAME
                   ". Calls and self time of the listed zones are exact; their totals may be too "
                   "low. Raise LAPSE_MEMORY.",
                   quantity_bytes((double)limit).text);
    if (unbucketed > 0)
        add_notice(collector, "percentiles-lost", unbucketed,
                   "a call did not fit in its zone's histogram, so that zone shows no percentiles. "
                   "Raise LAPSE_MEMORY.");
}

static bool fell_back_to_os_clock(const struct profile_process *process)
{
    return process->facts.wanted_clock == CLOCK_KIND_COUNTER &&
           process->facts.clock == CLOCK_KIND_OS;
}

static bool has_unsteady_clock(const struct profile_process *process)
{
    enum { LARGEST_SPREAD_PPM = 80000 };
    return !process->facts.unit[0] && process->rate_spread_ppm > LARGEST_SPREAD_PPM;
}

static bool had_starved_ticker(const struct profile_process *process)
{
    const struct region_ticker *ticker = &process->ticker;
    return process->facts.clock == CLOCK_KIND_TICK &&
           ticker->late_ns > (ticker->last_ns - ticker->first_ns) / 10;
}

static bool lost_its_ticker(const struct profile_process *process)
{
    return process->facts.clock == CLOCK_KIND_TICK && process->ticker.silent_ns > 0;
}

static const struct process_check {
    const char *code;
    bool (*applies)(const struct profile_process *process);
    const char *text;
} process_checks[] = {
    {"clock-fallback", fell_back_to_os_clock,
     "this machine's counter cannot be trusted, so the os clock was used and each zone costs more. "
     "LAPSE_CLOCK=tick is cheaper."},
    {"clock-unsteady", has_unsteady_clock,
     "the clock's rate against the OS clock varied by more than 8%, so the figures are unreliable. "
     "Use LAPSE_CLOCK=os."},
    {"ticker-starved", had_starved_ticker,
     "the ticker was late for more than a tenth of the run, so time may have gone to the wrong "
     "zones; calls are exact. Leave it a core, or use LAPSE_CLOCK=counter."},
    {"ticker-stopped", lost_its_ticker,
     "the ticker stopped before the process did, so zones gained no time after that; calls are "
     "exact. Keep `lapse run` running, or use LAPSE_CLOCK=counter."},
};

static void notice_clock_trouble(struct notice_collector *collector)
{
    for (size_t at = 0; at < COUNT_OF(process_checks); at++) {
        uint64_t count = 0;
        for (uint32_t i = 0; i < collector->profile->processes.count; i++)
            count += process_checks[at].applies(&collector->profile->processes.at[i]);
        if (count > 0)
            add_notice(collector, process_checks[at].code, count, "%s", process_checks[at].text);
    }
}

static void notice_refused_cycles(struct notice_collector *collector)
{
    const struct region_facts *refused = NULL;
    uint64_t count = 0;
    for (uint32_t i = 0; i < collector->profile->processes.count; i++) {
        const struct region_facts *facts = &collector->profile->processes.at[i].facts;
        if (facts->wanted_clock == CLOCK_KIND_CYCLES && facts->clock != CLOCK_KIND_CYCLES) {
            refused = facts;
            count++;
        }
    }
    if (!refused)
        return;
    struct pmu_advice advice = pmu_advice_for(refused->pmu_refusal);
    add_notice(collector, "clock-fallback", count,
               "%s, so the %s clock was used and the figures are time, not cycles. %s",
               advice.cause, clock_kind_name(refused->clock), advice.fix);
}

/* Returns whether the program spent nearly all of its run waiting. */
static bool notice_waiting(struct notice_collector *collector)
{
    enum { SHORTEST_RUN_NS = 50000000, BUSY_ONE_PART_IN = 20 };
    const struct profile *profile = collector->profile;
    const struct measure *measure = profile_measure(profile);
    uint64_t elapsed_ns = profile_elapsed_ns(profile);
    uint64_t used_ns = 0;
    if (strcmp(measure->name, CPU_NAME) != 0 || measure->unit[0] || elapsed_ns < SHORTEST_RUN_NS)
        return false;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        used_ns = saturating_sum(used_ns,
                                 measure_of_process(profile, &profile->processes.at[i], measure));
    if (used_ns >= elapsed_ns / BUSY_ONE_PART_IN)
        return false;
    add_notice(collector, "mostly-waiting", 1,
               "the program used %sno CPU time, %s in %s, because it was waiting. %s",
               used_ns > 0 ? "almost " : "", quantity_time((double)used_ns).text,
               quantity_time((double)elapsed_ns).text,
               measure_column(profile->processes.at, WAIT_NAME) != NO_INDEX
                   ? "`--event wait --view tree` shows where."
                   : "Zones, as from `lapse cc`, include waiting.");
    return true;
}

static void notice_few_samples(struct notice_collector *collector)
{
    /* With so many, a share is known to within 10 points, 19 times out of 20. */
    enum { ENOUGH_TO_RANK = 100 };
    const struct profile *profile = collector->profile;
    uint64_t samples = profile_samples(profile);
    bool waited = notice_waiting(collector);
    const char *shown = profile_measure(profile)->name;
    /* Locks and blocks may just be few. */
    bool is_of_time_used =
        profile->processes.at[0].samples_by_column[0] == 0 || !strcmp(shown, CPU_NAME);
    if (samples >= ENOUGH_TO_RANK || (samples == 0 && waited) || !is_of_time_used)
        return;
    /* Then it is not for lack of work that there are none. */
    for (uint32_t i = 0; samples == 0 && i < collector->notices->count; i++)
        if (strcmp(collector->notices->at[i].code, warning_wordings[WARNING_NOT_SAMPLED].code) == 0)
            return;
    add_notice(collector, "few-samples", 1,
               "%s sample%s too few to rank functions; that takes at least %d. %s",
               quantity_count(samples).text, samples == 1 ? " is" : "s are", ENOUGH_TO_RANK,
               waited ? "Sample it while it has work to do."
                      : "Give the program more work, sample at a higher rate, or count its "
                        "instructions with `--engine callgrind`.");
}

static void notice_no_zones(struct notice_collector *collector)
{
    const struct profile *profile = collector->profile;
    bool any_paused = false;
    bool any_recorded = false;
    const struct measure *measure = profile_measure(profile);
    for (uint32_t i = 0; (measure->known & KNOWN_IN_PART) && i < profile->processes.count; i++)
        if (measure_of_process(profile, &profile->processes.at[i], measure) > 0)
            return;
    for (uint32_t at = 0; at < profile->threads.count; at++)
        for (uint32_t i = 1; i < profile->threads.at[at].steps.count; i++)
            if (profile->threads.at[at].steps.at[i].is_used)
                return;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        any_paused |= profile->processes.at[i].is_paused;
        any_recorded |= profile->processes.at[i].facts.memory_limit > 0;
    }
    add_notice(
        collector, "no-zones", 1, "no zones were recorded: %s",
        profile->processes.count > 0 && !process_has_clock(profile->processes.at)
            ? "the profile holds no figures."
        : any_paused
            ? "recording is off. Use `lapse ctl PID on` or lapse_set_recording(1), or unset "
              "LAPSE_RECORD."
        : any_recorded
            ? "none was entered since the start or the last clear."
            : "the program is not linked with lapse, was built with LAPSE_ENABLED=0, or entered "
              "none. Mark code with LAPSE_ZONE(\"name\") from lapse.h, and link with -llapse; or "
              "build with `lapse cc`; or sample it as it is, with `--engine sample`.");
}

static void notice_faulty_binaries(struct notice_collector *collector)
{
    static const struct warning_wording wordings[] = {
        [BINARY_MISSING] = {"binary-missing", "cannot be read here",
                            "Put it back, or use `lapse save` where the program ran: a saved "
                            "profile carries its names."},
        [BINARY_CHANGED] = {"binary-changed", "has been rebuilt since the run",
                            "Put the old build back, or record again."},
        [BINARY_STRIPPED] =
            {"binary-stripped", "has no symbols",
             "Do not strip it, or keep its debug file beside it or under /usr/lib/debug."},
        [BINARY_ZSTD] = {"binary-zstd", "has debug info that objcopy could not unpack from zstd",
                         "Install binutils 2.40 or later, or build with -gz=zlib."},
    };
    const struct profile *profile = collector->profile;
    for (uint32_t i = 0; i < profile->faulty_binaries.count; i++) {
        const struct faulty_binary *binary = &profile->faulty_binaries.at[i];
        const struct warning_wording *wording = &wordings[binary->fault];
        add_notice(collector, wording->code, 1, "%s %s, so its functions %s. %s",
                   profile->texts.at[binary->module].bytes, wording->subject,
                   binary->fault == BINARY_ZSTD ? "have no lines" : "have no names", wording->rest);
    }
}

bool notices_add_for_paths(notice_list *notices, const struct profile *profile)
{
    struct notice_collector collector = {notices, profile, false};
    if (profile_measure(profile)->known & KNOWN_IN_PART)
        add_notice(&collector, "paths-unknown", 1,
                   "calls were counted for functions and edges but not for call paths, so each "
                   "function stands alone here. The call graph shows who calls whom.");
    else if (!(profile_measure(profile)->known & KNOWN_ON_PATHS))
        add_notice(
            &collector, "paths-estimated", 1,
            "these call paths are an estimate: the profile holds only who calls whom, so each "
            "function's cost is shared among its callers in proportion. `lapse cc` records true "
            "paths.");
    return !collector.failed;
}

bool notices_collect(notice_list *notices, const struct profile *profile)
{
    struct notice_collector collector = {notices, profile, false};
    bool is_sampled = profile_is_sampled(profile);
    if (!is_sampled)
        notice_no_zones(&collector);
    notice_refused_cycles(&collector);
    notice_clock_trouble(&collector);
    notice_full_memory(&collector);
    notice_faulty_binaries(&collector);
    word_recorded_warnings(&collector);
    notice_unknown_calls(&collector);
    notice_deadlocks(&collector);
    if (is_sampled)
        notice_few_samples(&collector);
    return !collector.failed;
}

void notices_free(notice_list *notices)
{
    for (uint32_t i = 0; i < notices->count; i++)
        free(notices->at[i].text);
    free(notices->at);
    *notices = (notice_list){NULL, 0, 0};
}
