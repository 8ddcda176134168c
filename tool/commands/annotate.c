/* lapse annotate: shows one function's instructions among its source lines, with their costs. */
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/candidates_report.h"
#include "formats/listing_report.h"
#include "symbols/candidates.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OPTION_PICK, OPTION_EVENT, OPTION_INLINED, OPTION_BINARY, OPTION_SOURCE_DIR, OPTION_SYSTEM };

static const struct command_option options[] = {
    [OPTION_PICK] = {"pick", 0, "N", "which of the listed functions, if several have the name"},
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
    [OPTION_BINARY] = {"binary", 0, "FILE", "where the profile's program or library is now"},
    [OPTION_SOURCE_DIR] = {"source-dir", 0, "FOLDER", "where the source files are now"},
    [OPTION_SYSTEM] = {"system", 0, NULL,
                       "show code inlined from system headers under their lines"},
};

struct annotation {
    const struct invocation *invocation;
    uint32_t pick; /* from 1; 0 if it was not given */
    struct profile profile;
    struct report report; /* its profile is NULL for a binary */
    struct listing listing;
    candidate_list candidates;
};

static bool choose(struct annotation *annotation, uint32_t *chosen, struct error *error)
{
    const uint32_t count = annotation->candidates.count;
    const uint32_t pick = annotation->pick == 0 && count == 1 ? 1 : annotation->pick;
    if (pick >= 1 && pick <= count) {
        *chosen = annotation->candidates.at[pick - 1];
        return true;
    }
    const struct summary *summary =
        annotation->report.profile ? &annotation->report.whole.summary : NULL;
    candidates_report_write(stderr, &annotation->candidates, summary, &annotation->listing.code);
    fail(error, "'%s' names %s%" PRIu32 " function%s, listed above.",
         annotation->invocation->operands[1], pick ? "only " : "", count, count == 1 ? "" : "s");
    return advise(error, "Add --pick with the number of one, or give more of its name.");
}

static bool annotate_binary(struct annotation *annotation, struct error *error)
{
    const struct invocation *invocation = annotation->invocation;
    const char *path = invocation->operands[0];
    struct listing *listing = &annotation->listing;
    uint32_t function = 0;
    if (invocation->values[OPTION_EVENT] || invocation->values[OPTION_BINARY]) {
        fail(error, "--event and --binary are for a profile, and %s is a binary.", path);
        return advise(error, "Leave them out, or give the profile in its place.");
    }
    return code_open(&listing->code, path, error) &&
           candidates_in_code(&annotation->candidates, &listing->code, invocation->operands[1],
                              path, error) &&
           choose(annotation, &function, error) && listing_of_function(listing, function, error) &&
           (listing_report_write(stdout, listing, NULL, 0) || fail_for_memory(error));
}

static bool annotate_profile(struct annotation *annotation, struct error *error)
{
    const struct invocation *invocation = annotation->invocation;
    const char *source = invocation->operands[0];
    struct profile *profile = &annotation->profile;
    struct report *report = &annotation->report;
    const struct summary *summary = &report->whole.summary;
    struct listing *listing = &annotation->listing;
    struct stat file;
    uint32_t zone = 0;
    if (stat(source, &file) == 0 && S_ISREG(file.st_mode))
        listing->options.recorded = file.st_mtime;
    return reading_show(invocation, source, NEEDS_LINES, profile, error) &&
           (report_build(report, profile, &(struct report_options){0}) || fail_for_memory(error)) &&
           candidates_in_summary(&annotation->candidates, summary, invocation->operands[1], source,
                                 error) &&
           choose(annotation, &zone, error) &&
           listing_of_zone(listing, profile, summary->zones.at[zone].id, error) &&
           (listing_report_write(stdout, listing, report, zone) || fail_for_memory(error));
}

static bool annotate(struct invocation *invocation, struct error *error)
{
    const char *const *values = invocation->values;
    struct annotation annotation = {
        .invocation = invocation,
        .listing.options = {.binary = values[OPTION_BINARY],
                            .source_folder = values[OPTION_SOURCE_DIR],
                            .wants_system_lines = values[OPTION_SYSTEM] != NULL}};
    bool succeeded =
        option_number(invocation, OPTION_PICK, 1, &annotation.pick, error) &&
        (code_is_binary(invocation->operands[0]) ? annotate_binary(&annotation, error)
                                                 : annotate_profile(&annotation, error));
    free(annotation.candidates.at);
    listing_free(&annotation.listing);
    report_free(&annotation.report);
    profile_free(&annotation.profile);
    return succeeded;
}

const struct command annotate_command = {
    .name = "annotate",
    .operands = "SOURCE|BINARY FUNCTION [OPTIONS]",
    .summary = "Show a function's instructions among its source lines",
    .details = SOURCE_HELP
    "\n\n"
    "Where the profile has costs for them, > marks the hottest lines and instructions. FUNCTION\n"
    "needs no namespace, class or arguments. Build with -g. It needs objdump.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 2,
    .most_operands = 2,
    .run = annotate,
};
