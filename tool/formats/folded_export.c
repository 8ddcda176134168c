/* Folded stacks, for flame graphs: `outer;inner SELF` on each line. */
#include "analysis/stacks.h"
#include "formats/export.h"
#include "formats/labels.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The format has no escapes of its own. Readers split at semicolons, trim spaces, skip lines that
 * begin with #, and take "request 12 500" for two counts. flamegraph.pl puts a name in a script,
 * and quotes only the quote. */
static void print_folded_label(FILE *to, const char *label)
{
    for (const char *at = label; *at; at++) {
        bool is_at_end = at == label || at[1] == '\0';
        if (*at == ';' || (*at == ' ' && is_at_end) || (*at == '#' && at == label) ||
            (*at == '\\' && at[1] == '\''))
            fprintf(to, "\\x%02x", *at);
        else if (*at == ' ' && at[1 + strspn(at + 1, "0123456789.")] == '\0')
            fputc('_', to);
        else
            fputc(*at, to);
    }
}

static bool write_folded_table(FILE *to, const struct report_table *table,
                               const struct labels *labels)
{
    struct stacks stacks = {.summary = &table->summary};
    char *thread = table->thread ? label_of_thread(table->summary.profile, table->thread) : NULL;
    if (table->thread && !thread)
        return false;
    while (stacks_next(&stacks)) {
        if (stacks.figures.self == 0)
            continue;
        /* There are no comments either, so the picture itself says it. */
        if (table->summary.is_of_edges)
            fputs("(estimated paths);", to);
        if (thread) {
            print_folded_label(to, thread);
            fputc(';', to);
        }
        for (uint32_t i = 0; i < stacks.zones.count; i++) {
            fputs_unlocked(labels_get(labels, stacks.zones.at[i]), to);
            fputc_unlocked(i + 1 < stacks.zones.count ? ';' : ' ', to);
        }
        fprintf(to, "%" PRIu64 "\n", stacks.figures.self);
    }
    free(thread);
    return !stacks.is_out_of_memory;
}

bool folded_export(FILE *to, const struct export_request *request, struct error *error)
{
    struct labels labels;
    uint32_t count;
    const struct report_table *tables = report_tables(request->report, &count);
    if (!stacks_check_size(request->report, error))
        return false;
    bool succeeded = labels_build(&labels, &request->report->whole.summary, print_folded_label);
    for (uint32_t i = 0; succeeded && i < count; i++)
        succeeded = write_folded_table(to, &tables[i], &labels);
    labels_free(&labels);
    return succeeded || fail_for_memory(error);
}
