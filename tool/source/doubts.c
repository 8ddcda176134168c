#include "source/doubts.h"

#include "analysis/zone_match.h"
#include "profile/arithmetic.h"
#include "profile/measure.h"
#include "text/quantity.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool add_warning(struct doubts *doubts, const char *code, const char *text,
                        struct error *error)
{
    notice_list *notices = &doubts->notices;
    for (uint32_t i = 0; i < notices->count; i++)
        if (strcmp(notices->at[i].code, code) == 0)
            return ++notices->at[i].count > 0;
    struct notice *notice = ARRAY_ADD(*notices);
    if (notice)
        *notice = (struct notice){code, 1, safe_text(text_of_string(text), KEEP_NO_CONTROLS),
                                  NO_INDEX, 0};
    return (notice && notice->text) || fail_for_memory(error);
}

bool doubts_add(struct doubts *doubts, const char *path, const char *code, const char *text,
                struct error *error)
{
    if (!(doubts->first_measure.known & KNOWN_ON_TRACKS) && evidence_is_about_clock(code))
        return true;
    if (doubts->is_for_gate && evidence_is_spoilt_by(code)) {
        fail(error, "the gate cannot judge %s (%s).", path, code);
        return advise(error, "%s", text);
    }
    return add_warning(doubts, code, text, error);
}

bool doubts_add_warnings(struct doubts *doubts, const char *path, const struct profile *profile,
                         struct error *error)
{
    notice_list own = {NULL, 0, 0};
    bool succeeded = notices_collect(&own, profile) || fail_for_memory(error);
    for (uint32_t i = 0; succeeded && i < own.count; i++) {
        const struct notice *warning = &own.at[i];
        succeeded = evidence_of_samples_survives(warning, profile)
                        ? add_warning(doubts, warning->code, warning->text, error)
                        : doubts_add(doubts, path, warning->code, warning->text, error);
    }
    notices_free(&own);
    return succeeded;
}

struct run_check {
    struct doubts *doubts;
    const char *path;
    struct error *error;
};

static PRINTF_LIKE(4, 5) bool doubt_if(bool holds, const struct run_check *check, const char *code,
                                       const char *format, ...)
{
    char text[sizeof check->error->advice];
    va_list arguments;
    if (!holds)
        return true;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return doubts_add(check->doubts, check->path, code, text, check->error);
}

/*
 * A child that calls _exit, as forked workers do, may look like one that crashed. That is let pass
 * only if `lapse run` saw how the command itself ended, and the side before had as many of them.
 */
static bool has_unexplained_end(const struct doubts *doubts, struct run_end end)
{
    return end.unseen > 0 && (end.with_exit_code == 0 || end.unseen > doubts->most_unseen_before);
}

static bool check_end(const struct run_check *check, struct run_end end)
{
    const struct doubts *doubts = check->doubts;
    const struct run_end *first = &doubts->first_end;
    bool is_alike = end.failed == first->failed && end.exit_code == first->exit_code;
    return doubt_if(end.killed > 0, check, "run-killed",
                    "A process was killed by signal %u, so its figures may be of only a part of "
                    "the work. Record runs that finish, in an empty folder.",
                    end.signal) &&
           doubt_if(end.running > 0, check, "run-unfinished",
                    "A process was still running, so its figures are of only a part of the work. "
                    "Record it to its end with `lapse run`.") &&
           doubt_if(has_unexplained_end(doubts, end), check, "end-unseen",
                    "Nobody saw how a process ended, so it may have crashed. Record it with "
                    "`lapse run`, and let child processes end by exit.") &&
           doubt_if(!is_alike && end.killed + first->killed == 0, check, "status-differs",
                    "A run ended with status %u%s, and %.200s with %u, so they did different "
                    "work. Record runs that end alike, in an empty folder.",
                    end.exit_code,
                    end.exit_code == first->exit_code ? " in another number of processes" : "",
                    doubts->first_path, first->exit_code) &&
           doubt_if(is_alike && end.failed > 0, check, "run-failed",
                    "A run ended with status %u. Check that it does the work to be compared.",
                    end.exit_code) &&
           doubt_if((end.paused > 0) != (first->paused > 0), check, "recording-differs",
                    "Recording was off at the end of only some runs, so they may lack work that "
                    "the others have. Switch it alike in all runs.");
}

bool doubts_check_measure(const struct doubts *doubts, const char *path,
                          const struct profile *profile, struct error *error)
{
    const struct measure *before = &doubts->first_measure;
    const struct measure *after = profile_measure(profile);
    if (strcmp(before->unit, after->unit) != 0)
        fail(error, "the units differ: %s is in %s, and %s in %s.", doubts->first_path,
             quantity_unit_name(before->unit), path, quantity_unit_name(after->unit));
    else if (strcmp(before->name, after->name) != 0)
        fail(error, "the measures differ: %s shows %s, and %s shows %s.", doubts->first_path,
             before->name, path, after->name);
    else
        return true;
    return advise(error,
                  "Record both with the same engine and clock, or give an --event that both have.");
}

bool doubts_check_run(struct doubts *doubts, const char *path, uint32_t side,
                      const struct profile *profile, uint32_t first, struct error *error)
{
    const struct run_check check = {doubts, path, error};
    const struct region_facts *facts = &profile->processes.at[first].facts;
    const struct run_end end = evidence_of_end(profile, first);
    if (!doubts->first_path[0]) {
        snprintf(doubts->first_path, sizeof doubts->first_path, "%s", path);
        doubts->first_clock = facts->clock;
        doubts->first_measure = *profile_measure(profile);
        doubts->first_end = end;
    }
    if (side == SIDE_BEFORE)
        doubts->most_unseen_before = (uint32_t)larger_of(doubts->most_unseen_before, end.unseen);
    return doubts_check_measure(doubts, path, profile, error) && check_end(&check, end) &&
           doubt_if(facts->clock != doubts->first_clock, &check, "clocks-differ",
                    "The runs were timed by different clocks, which itself changes the figures. "
                    "Record both sides with the same --clock.");
}

bool doubts_check_repeats(struct doubts *doubts, const char *path, const struct diff *diff,
                          struct error *error)
{
    return doubt_if(diff->is_noisy &&
                        (diff->runs[SIDE_BEFORE].count < 2 || diff->runs[SIDE_AFTER].count < 2),
                    &(struct run_check){doubts, path, error}, "single-run",
                    "With a single run on a side, lapse cannot tell a change from noise. "
                    "Record each side with lapse run --repeat 10 -o FOLDER/.");
}
