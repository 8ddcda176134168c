/* lapse structs: shows the size and padding of a binary's types, and compares binaries. */
#include "cli/suggest.h"
#include "commands/commands.h"
#include "formats/formats.h"
#include "formats/structs_report.h"

#include <inttypes.h>

enum { OPTION_NAME, OPTION_SYSTEM, OPTION_FAIL_ABOVE, OPTION_FORMAT };

static const struct command_option options[] = {
    [OPTION_NAME] = {"name", 0, "GLOB",
                     "only these types; a single one is shown with its members and holes"},
    [OPTION_SYSTEM] = {"system", 0, NULL, "also the types of system headers"},
    [OPTION_FAIL_ABOVE] = {"fail-above", 0, "PERCENT",
                           "status 1 if a type grew by more, from the first binary to the last"},
    [OPTION_FORMAT] = {"format", 0, REPORT_FORMATS, "text by default"},
};

/* Names each one on the error stream. */
static bool any_grew_above(const struct struct_table *table, double percent)
{
    bool any = false;
    for (uint32_t at = 0; at < table->rows.count; at++) {
        const struct found_struct *first = table->rows.at[at].in[0];
        const struct found_struct *last = table->rows.at[at].in[table->binary_count - 1];
        if (!first || !last ||
            100 * ((double)last->layout.size - (double)first->layout.size) <=
                percent * (double)first->layout.size)
            continue;
        struct error growth;
        fail(&growth, "%.800s grew from %" PRIu64 " to %" PRIu64 " bytes, which is more than %g%%.",
             last->name, first->layout.size, last->layout.size, percent);
        error_print(&growth);
        any = true;
    }
    return any;
}

/* The table holds only what was asked for, so the binaries are read again for the other names. */
static bool refuse_name(const struct struct_table *asked, struct error *error)
{
    struct struct_table all = {.paths = asked->paths,
                               .binary_count = asked->binary_count,
                               .wants_system_types = asked->wants_system_types};
    struct suggestion suggestion = {.typed = asked->glob};
    bool is_read = struct_table_read(&all, error);
    for (uint32_t i = 0; is_read && i < all.rows.count; i++)
        suggestion_consider(&suggestion, all.rows.at[i].newest->name);
    fail(error, "no struct, class or union is named '%s'.", asked->glob);
    if (suggestion.best)
        advise(error, "Did you mean '%s'?", suggestion.best);
    else
        advise(error, "%sCompilers leave out the types that a program does not use.",
               asked->wants_system_types ? "" : "--system adds the types of system headers. ");
    struct_table_free(&all);
    return false;
}

static bool show_structs(struct invocation *invocation, struct error *error)
{
    struct struct_table table = {.paths = invocation->operands,
                                 .binary_count = (uint32_t)invocation->operand_count,
                                 .glob = invocation->values[OPTION_NAME],
                                 .wants_system_types = invocation->values[OPTION_SYSTEM] != NULL};
    bool is_gate = invocation->values[OPTION_FAIL_ABOVE] != NULL;
    uint32_t format = REPORT_FORMAT_TEXT;
    double percent = 0;
    if (!option_choice(invocation, OPTION_FORMAT, &format, error) ||
        !option_percent(invocation, OPTION_FAIL_ABOVE, &percent, error))
        return false;
    if (is_gate && table.binary_count < 2) {
        fail(error, "--fail-above compares binaries, and there is only one.");
        return advise(error, "Give the old one first and the new one last.");
    }
    bool succeeded = struct_table_read(&table, error);
    if (succeeded && table.glob && table.rows.count == 0)
        succeeded = refuse_name(&table, error);
    if (succeeded && table.rows.count == 0)
        fputs("There are no types outside system headers; --system shows those.\n", stderr);
    succeeded =
        succeeded && (structs_report_write(stdout, format, &table) || fail_for_memory(error));
    fflush(stdout);
    if (succeeded && is_gate && any_grew_above(&table, percent))
        invocation->status = STATUS_FAILED_GATE;
    struct_table_free(&table);
    return succeeded;
}

const struct command structs_command = {
    .name = "structs",
    .operands = "BINARY... [OPTIONS]",
    .summary = "Show the size and padding of each struct, class and union",
    .details = "It reads the debug info, so build with -g. Up to 16 binaries get a column each.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = STRUCT_BINARIES_MAX,
    .run = show_structs,
};
