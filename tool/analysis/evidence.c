#include "analysis/evidence.h"

#include "cli/command.h"
#include "view/samples.h"

struct run_end evidence_of_end(const struct profile *profile, uint32_t first)
{
    struct run_end end = {0};
    for (uint32_t i = first; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        uint32_t exit_code = process->has_exit_code ? process->exit_code : 0;
        end.signal = process->state == PROCESS_KILLED ? process->end_signal : end.signal;
        end.exit_code = (uint32_t)larger_of(end.exit_code, exit_code);
        end.killed += process->state == PROCESS_KILLED;
        /* A program that saves itself has chosen where its work ends. */
        end.running += process->state == PROCESS_RUNNING && !process->has_saved_itself;
        end.unseen += process->state == PROCESS_UNKNOWN;
        end.with_exit_code += process->has_exit_code;
        end.failed += exit_code != 0;
        end.paused += process->is_paused;
    }
    return end;
}

/* The harmless ones are listed, so that a warning which nobody has weighed stops the gate. */
bool evidence_is_spoilt_by(const char *code)
{
    static const char harmless[] =
        /* These are of things that the gate does not look at. */
        "counter-dropped|frame-dropped|message-withheld|not-kept|output-withheld|"
        "percentiles-lost|timeline-dropped|"
        /* With these, every zone and all the time is there. */
        "clock-fallback|clock-stepped-back|missing-end|run-failed|single-run|"
        "ticker-starved|total-estimated|unmatched-end|"
        /* The gate on calls finds out for itself which of them it cannot judge. */
        "calls-unknown|"
        /* These samples are of all the work, and the comparison allows for their noise. */
        "few-samples|mostly-waiting|sampled-by-signal|stacks-joined";
    return !find_choice(harmless, code, &(uint32_t){0});
}

bool evidence_of_samples_survives(const struct notice *warning, const struct profile *profile)
{
    bool is_counted = profile_measure(profile)->known & KNOWN_IN_PART;
    const char *shown = profile_measure(profile)->name;
    if (strcmp(warning->code, "waits-unknown") == 0)
        return !find_choice("wait|wall|lock|held", shown, &(uint32_t){0});
    if (find_choice("allocations-lost|allocations-unseen", warning->code, &(uint32_t){0}))
        return !find_choice("allocated|allocations|peak|leaked", shown, &(uint32_t){0});
    if (!is_counted && !profile_is_sampled(profile))
        return false;
    /* Less than the smallest zone that the gate judges. */
    if (strcmp(warning->code, "samples-lost") == 0)
        return is_counted || warning->count <= profile_samples(profile) / 100;
    /* Nearly every program calls a stripped library, whose functions match by their offsets. */
    return strcmp(warning->code, "binary-stripped") == 0;
}

bool evidence_is_about_clock(const char *code)
{
    return find_choice("clock-fallback|clock-stepped-back|clock-unloaded|clock-unsteady|"
                       "clocks-differ|cycles-lost|ticker-starved|ticker-stopped",
                       code, &(uint32_t){0});
}
