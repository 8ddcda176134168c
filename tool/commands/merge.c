/* lapse merge: joins profiles into one file. */
#include "analysis/merge.h"
#include "cli/output.h"
#include "commands/commands.h"
#include "commands/reading.h"
#include "source/members.h"

#include <limits.h>
#include <malloc.h>

enum { OPTION_OUTPUT, OPTION_EVENT };
enum { KEPT_BYTES = 8 << 20 };

static const struct command_option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "where to save it; - is standard output"},
    [OPTION_EVENT] = EVENT_OPTION,
};

static bool add_source(struct merge *merge, const char *source, const struct invocation *invocation,
                       struct error *error)
{
    struct source_members files = {0};
    bool succeeded = source_list(source, &files, error);
    uint32_t unread = 0;
    for (uint32_t i = 0; succeeded && i < files.count; i++) {
        struct profile profile = {0};
        if (reading_keep(invocation, files.at[i], &profile, error)) {
            succeeded = merge_add(merge, &profile, files.at[i], error);
        } else if (files.count == 1) {
            succeeded = false;
        } else {
            source_tell_of_skipped_file(error);
            succeeded = ++unread < files.count ? merge_skip(merge, files.at[i], error)
                                               : source_refuse_unreadable_folder(source, error);
        }
        profile_free(&profile);
    }
    source_members_free(&files);
    return succeeded;
}

static bool merge_sources(struct invocation *invocation, struct error *error)
{
    const char *output = invocation->values[OPTION_OUTPUT];
    struct merge merge = {0};
    if (!output) {
        fail(error, "`lapse merge` needs a file to save in.");
        return advise(error, "Add -o FILE.");
    }
    /* Otherwise each input's memory goes back to the kernel, and the next one faults it in again.
     */
    mallopt(M_TRIM_THRESHOLD, 2 * KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    bool succeeded = output_check(output, error);
    for (int i = 0; succeeded && i < invocation->operand_count; i++)
        succeeded = add_source(&merge, invocation->operands[i], invocation, error);
    succeeded = succeeded && merge_save(&merge, output, error);
    merge_free(&merge);
    return succeeded;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "-o FILE SOURCE...",
    .summary = "Join the profiles of many processes or machines into one",
    .details =
        "Each process keeps its host, command and rank. One that is given twice counts once,\n"
        "at its latest. Order and grouping do not change the result. Every measure is kept, and\n"
        "--event picks the one that is shown by default.\n\n" SOURCE_HELP,
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = INT_MAX,
    .run = merge_sources,
};
