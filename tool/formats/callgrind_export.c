/*
 * The call graph in callgrind's format, for KCachegrind and callgrind_annotate.
 *
 * Those take a function's inclusive cost from the calls to it. So each call has its edge's total,
 * in which recursion counts once, and the outermost calls come from a function named (root).
 */
#include "formats/export.h"
#include "formats/labels.h"
#include "lapse.h"
#include "profile/arithmetic.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PLACE_OBJECT, PLACE_FILE, PLACE_KINDS };

struct place {
    uint32_t texts[PLACE_KINDS]; /* or NO_INDEX */
    uint32_t line;
};

struct callgrind_writer {
    FILE *to;
    const struct summary *summary;
    struct labels labels;
    bool *is_function_named; /* by the summary's zone */
    bool *is_place_named;    /* by id and kind */
};

/* Readers trim a name. */
static void print_callgrind_label(FILE *to, const char *label)
{
    for (const char *at = label; *at; at++) {
        if (*at == ' ' && (at == label || at[1] == '\0'))
            fputs("\\x20", to);
        else
            fputc(*at, to);
    }
}

/* callgrind_annotate warns of a source file without lines, so such a file is given as an object. */
static struct place place_of(const struct summary *summary, uint32_t index)
{
    struct place place = {{NO_INDEX, NO_INDEX}, 0};
    if (index == 0)
        return place;
    const struct profile_zone *zone = &summary->profile->zones.at[summary->zones.at[index].id];
    place.texts[PLACE_OBJECT] = zone_kind_has_code(zone->kind) ? zone->module : NO_INDEX;
    if (zone->file != NO_INDEX) {
        place.texts[zone->line > 0 ? PLACE_FILE : PLACE_OBJECT] = zone->file;
        place.line = zone->line;
    }
    return place;
}

/* Every name has an id, so that one such as "(1) first" is not taken for an id. Only what differs
 * from `known` is written. */
static bool write_place(struct callgrind_writer *writer, const char *const keys[PLACE_KINDS],
                        struct place place, struct place known)
{
    for (int kind = 0; kind < PLACE_KINDS; kind++) {
        uint32_t text = place.texts[kind];
        uint32_t id = text == NO_INDEX ? 1 : text + 2;
        bool *is_named = &writer->is_place_named[(size_t)id * PLACE_KINDS + (size_t)kind];
        if (text == known.texts[kind])
            continue;
        fprintf(writer->to, "%s=(%u)", keys[kind], id);
        if (!*is_named) {
            /* A module's path ends at a NUL. */
            const char *path =
                text == NO_INDEX ? "???" : writer->summary->profile->texts.at[text].bytes;
            char *name = label_of_text(text_of_string(path), print_callgrind_label);
            if (!name)
                return false;
            fprintf(writer->to, " %s", name);
            free(name);
        }
        *is_named = true;
        fputc('\n', writer->to);
    }
    return true;
}

static void write_function_line(struct callgrind_writer *writer, const char *key, uint32_t zone)
{
    fprintf(writer->to, "%s=(%u)", key, zone + 1);
    if (!writer->is_function_named[zone])
        fprintf(writer->to, " %s", labels_get(&writer->labels, writer->summary->zones.at[zone].id));
    writer->is_function_named[zone] = true;
    fputc('\n', writer->to);
}

static bool write_call(struct callgrind_writer *writer, const struct summary_edge *edge)
{
    const struct summary *summary = writer->summary;
    if (edge->figures.calls == 0 && edge->figures.total == 0)
        return true;
    struct place caller = place_of(summary, edge->caller);
    struct place callee = place_of(summary, edge->callee);
    bool succeeded = write_place(writer, (const char *[]){"cob", "cfi"}, callee, caller);
    write_function_line(writer, "cfn", edge->callee);
    /* A zone that was open at a clear has time but no calls. After calls=0, callgrind_annotate
     * would add that time to the caller's own. */
    fprintf(writer->to, "calls=%" PRIu64 " %u\n%u %" PRIu64 "\n", larger_of(edge->figures.calls, 1),
            callee.line, caller.line, edge->figures.total);
    return succeeded;
}

static int by_caller(const void *left, const void *right)
{
    const struct summary_edge *a = left;
    const struct summary_edge *b = right;
    int order = compare_numbers(a->caller, b->caller);
    return order ? order : compare_numbers(a->callee, b->callee);
}

static bool write_functions(struct callgrind_writer *writer)
{
    const struct summary *summary = writer->summary;
    struct summary_edge *edges = calloc((size_t)summary->edges.count + 1, sizeof *edges);
    bool succeeded = edges != NULL;
    struct place before = {{NO_INDEX, 0}, 0}; /* so that the root has a line for its file */
    uint64_t sum = 0;
    for (uint32_t i = 0; succeeded && i < summary->edges.count; i++)
        edges[i] = summary->edges.at[i];
    if (succeeded)
        qsort(edges, summary->edges.count, sizeof *edges, by_caller);
    for (uint32_t zone = 0, next = 0; succeeded && zone < summary->zones.count; zone++) {
        uint64_t self = summary->zones.at[zone].figures.self;
        struct place place = place_of(summary, zone);
        fputc('\n', writer->to);
        succeeded = write_place(writer, (const char *[]){"ob", "fl"}, place, before);
        before = place;
        write_function_line(writer, "fn", zone);
        fprintf(writer->to, "%u %" PRIu64 "\n", place.line, self);
        sum = saturating_sum(sum, self);
        for (; succeeded && next < summary->edges.count && edges[next].caller == zone; next++)
            succeeded = write_call(writer, &edges[next]);
    }
    fprintf(writer->to, "\ntotals: %" PRIu64 "\n", sum);
    free(edges);
    return succeeded;
}

/* An event's name is a letter, then letters and digits. Its long name is the unit. */
static void write_event(FILE *to, const char *unit)
{
    char name[sizeof((struct region_facts *)NULL)->unit] = "";
    size_t length = 0;
    for (const char *at = unit; *at; at++)
        if (length > 0 ? isalnum((unsigned char)*at) : isalpha((unsigned char)*at))
            name[length++] = *at;
    const char *event = !unit[0]                            ? "ns"
                        : strcmp(unit, "instructions") == 0 ? "Ir"
                        : length > 0                        ? name
                                                            : "Events";
    fprintf(to, "event: %s : %s\nevents: %s\n", event, unit[0] ? unit : "nanoseconds", event);
}

static void write_callgrind_header(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    char command[256];
    safe_text_command_into(command, sizeof command,
                           profile->texts.at[profile->processes.at[0].command]);
    fputs("# callgrind format\nversion: 1\ncreator: lapse " LAPSE_VERSION "\n", to);
    if (profile->processes.count == 1)
        fprintf(to, "pid: %u\n", profile->processes.at[0].facts.pid);
    if (command[0])
        fprintf(to, "cmd: %s\n", command);
    for (uint32_t i = 0; i < report->notices.count; i++) {
        fputs("desc: Note: ", to);
        report_print_notice(to, &report->notices.at[i]);
        fputc('\n', to);
    }
    fputs("positions: line\n", to);
    write_event(to, profile_unit(profile));
}

bool callgrind_export(FILE *to, const struct export_request *request, struct error *error)
{
    const struct summary *summary = &request->report->whole.summary;
    struct callgrind_writer writer = {
        .to = to,
        .summary = summary,
        .is_function_named = calloc(summary->zones.count, sizeof(bool)),
        .is_place_named =
            calloc((size_t)summary->profile->texts.count + 2, sizeof(bool[PLACE_KINDS]))};
    write_callgrind_header(to, request->report);
    bool succeeded = writer.is_function_named && writer.is_place_named &&
                     labels_build(&writer.labels, summary, print_callgrind_label) &&
                     write_functions(&writer);
    labels_free(&writer.labels);
    free(writer.is_function_named);
    free(writer.is_place_named);
    return succeeded || fail_for_memory(error);
}
