#include "view/uncounted.h"

#include "profile/measure.h"
#include "text/quantity.h"

#include <stdio.h>

static const struct uncounted_wording {
    const char *verb_of_one, *verb_of_many, *rest;
} uncounted_wordings[UNCOUNTED_REASONS] = {
    {"has", "have", "a cause that only a newer lapse can name"},
    [UNCOUNTED_IN_SYSTEM] = {"is", "are", "in system libraries, which `--calls all` counts"},
    [UNCOUNTED_NO_BOUNDS] = {"has", "have", "no unwind information"},
    [UNCOUNTED_NO_ROOM] = {"has", "have", "no safe place for a counter"},
    [UNCOUNTED_READS_OWN_CODE] = {"is", "are", "in a binary that reads or changes its own code"},
    [UNCOUNTED_OUT_OF_REACH] = {"ran", "ran", "in a static, set-user-id or debugged program"},
    [UNCOUNTED_REFUSED] = {"ran", "ran",
                           "where a thread could get no counters or lapse was stopped"},
    [UNCOUNTED_NOT_LOADED] = {"is", "are", "in generated code, the loader or the vDSO"},
    [UNCOUNTED_FILE_GONE] = {"is", "are", "in a file that was deleted or changed during the run"},
};

/* Merged runs mostly miss the same functions, so the most of any one run is told, not their sum. */
static void gather_uncounted(const struct profile_process *process, uint64_t *most)
{
    uint64_t own[UNCOUNTED_REASONS] = {0};
    for (uint32_t i = 0; i < process->warnings.count; i++) {
        const struct profile_warning *warning = &process->warnings.at[i];
        uint32_t reason = warning->line < UNCOUNTED_REASONS ? warning->line : 0;
        if (warning->code != WARNING_CALLS_UNKNOWN)
            continue;
        own[reason] = saturating_sum(own[reason], warning->count);
        most[reason] = larger_of(most[reason], own[reason]);
    }
}

static void word_uncounted(struct uncounted_note *note, const uint64_t *counts, bool is_of_several)
{
    const char *joint = ": ";
    size_t length =
        (size_t)snprintf(note->text, sizeof note->text, "the calls of %s%s function%s are unknown",
                         is_of_several ? "at least " : "", quantity_count(note->count).text,
                         note->count == 1 ? "" : "s");
    for (uint32_t i = 1; i <= UNCOUNTED_REASONS && length < sizeof note->text; i++) {
        const struct uncounted_wording *wording = &uncounted_wordings[i % UNCOUNTED_REASONS];
        uint64_t count = counts[i % UNCOUNTED_REASONS];
        if (count == 0)
            continue;
        length += (size_t)snprintf(note->text + length, sizeof note->text - length, "%s%s %s %s",
                                   joint, quantity_count(count).text,
                                   count == 1 ? wording->verb_of_one : wording->verb_of_many,
                                   wording->rest);
        joint = "; ";
    }
}

static bool tells_of_uncounted(const struct profile_process *process)
{
    for (uint32_t i = 0; i < process->warnings.count; i++)
        if (process->warnings.at[i].code == WARNING_CALLS_UNKNOWN)
            return true;
    return false;
}

struct uncounted_note uncounted_note_of(const struct profile *profile)
{
    struct uncounted_note note = {0, ""};
    uint64_t counts[UNCOUNTED_REASONS] = {0};
    uint32_t runs = 0;
    uint32_t counting = 0;
    uint32_t not_counting = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        const struct profile_process *process = &profile->processes.at[i];
        bool counts_calls = measure_column_in_part(process) != NO_INDEX;
        counting += counts_calls;
        not_counting += !counts_calls && process->thread_count > 0;
        runs += tells_of_uncounted(process);
        gather_uncounted(process, counts);
    }
    if (counting > 0 && not_counting > 0) {
        note.count = not_counting;
        snprintf(note.text, sizeof note.text,
                 "calls are unknown in the sum, because %s process%s did not count them; "
                 "`--threads` shows those of the others",
                 quantity_count(not_counting).text, not_counting == 1 ? "" : "es");
        return note;
    }
    for (uint32_t i = 0; i < UNCOUNTED_REASONS; i++)
        note.count = saturating_sum(note.count, counts[i]);
    word_uncounted(&note, counts, runs > 1);
    return note;
}
