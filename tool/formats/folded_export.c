/* Folded stacks, for flame graphs: `outer;inner SELF` on each line. */
#include "analysis/stacks.h"
#include "formats/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Returns its length in bytes, or 0. Readers take each of Unicode's spaces for one. */
static size_t space_at(const char *text)
{
    static const char *const spaces[] = {" ",      "\u00a0", "\u1680", "\u2000", "\u2001", "\u2002",
                                         "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
                                         "\u2009", "\u200a", "\u202f", "\u205f", "\u3000"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (text[0] == spaces[i][0] && strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

/* flamegraph.pl takes an ending such as _[k] for the kind of a frame, and does not show it. */
static bool is_kind_of_frame(const char *text)
{
    return strncmp(text, "_[", 2) == 0 && text[2] && strchr("kwij", text[2]) &&
           strcmp(text + 3, "]") == 0;
}

/* The format has no escapes of its own. Readers split at semicolons, trim spaces, skip lines that
 * begin with #, and take "request 12 500" for two counts. flamegraph.pl puts a name in a script,
 * and quotes only the quote. */
void folded_print_label(FILE *to, const char *label)
{
    for (const char *at = label, *next; *at; at = next) {
        size_t space = space_at(at);
        next = at + (space ? space : 1);
        if (*at == ';' || (space && (at == label || !*next)) || (*at == '#' && at == label) ||
            (*at == '\\' && *next == '\'') || is_kind_of_frame(at)) {
            for (; at < next; at++)
                fprintf(to, "\\x%02x", (unsigned char)*at);
        } else if (space && next[strspn(next, "0123456789.")] == '\0') {
            fputc('_', to);
        } else {
            fwrite(at, 1, (size_t)(next - at), to);
        }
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
        uint64_t self = table->summary.nodes.at[stacks.node].figures.self;
        if (self == 0)
            continue;
        /* There are no comments either, so the picture itself says it. */
        if (!summary_knows_paths(&table->summary) && !summary_shows_counts(&table->summary))
            fputs("(estimated paths);", to);
        if (thread) {
            folded_print_label(to, thread);
            fputc(';', to);
        }
        for (uint32_t i = 0; i < stacks.zones.count; i++) {
            fputs_unlocked(labels_get(labels, stacks.zones.at[i]), to);
            fputc_unlocked(i + 1 < stacks.zones.count ? ';' : ' ', to);
        }
        fprintf(to, "%" PRIu64 "\n", self);
    }
    free(thread);
    return !stacks.is_out_of_memory;
}

bool folded_export(FILE *to, const struct export_request *request, struct error *error)
{
    uint32_t count;
    const struct report_table *tables = report_tables(request->report, &count);
    for (uint32_t i = 0; i < count; i++)
        if (!write_folded_table(to, &tables[i], &request->labels))
            return fail_for_memory(error);
    return true;
}
