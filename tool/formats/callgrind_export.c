/*
 * The call graph in callgrind's format, for KCachegrind and callgrind_annotate.
 *
 * Those take a function's inclusive cost from the calls to it. So each call has its edge's total,
 * in which recursion counts once, and the outermost calls come from a function named (root).
 */
#include "analysis/measure_sums.h"
#include "formats/export.h"
#include "lapse.h"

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
    measure_sums sums;
    const struct labels *labels;
    bool *is_function_named; /* by the summary's zone */
    bool *is_place_named;    /* by id and kind */
    bool failed;
};

/* Readers trim a name. */
void callgrind_print_label(FILE *to, const char *label)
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
static void write_place(struct callgrind_writer *writer, const char *const keys[PLACE_KINDS],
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
            char *name = label_of_text(text_of_string(path), callgrind_print_label);
            writer->failed |= !name;
            fprintf(writer->to, " %s", name ? name : "");
            free(name);
        }
        *is_named = true;
        fputc('\n', writer->to);
    }
}

static void write_function_line(struct callgrind_writer *writer, const char *key, uint32_t zone)
{
    fprintf(writer->to, "%s=(%u)", key, zone + 1);
    if (!writer->is_function_named[zone])
        fprintf(writer->to, " %s", labels_get(writer->labels, writer->summary->zones.at[zone].id));
    writer->is_function_named[zone] = true;
    fputc('\n', writer->to);
}

/* Of the edge's total or, without an edge, of the zone's self. Both are the shown measure's. */
static uint64_t cost_in(const struct callgrind_writer *writer, uint32_t measure,
                        const struct summary_edge *edge, uint32_t zone)
{
    const struct summary_zone *shown = writer->summary->zones.at;
    const struct summary *summary = &writer->sums.at[measure];
    if (measure == 0)
        return edge ? edge->figures.total : shown[zone].figures.self;
    zone = index_map_get(&summary->zones_by_id, shown[zone].id);
    if (!edge || zone == NO_INDEX)
        return zone == NO_INDEX ? 0 : summary->zones.at[zone].figures.self;
    uint32_t caller = index_map_get(&summary->zones_by_id, shown[edge->caller].id);
    uint32_t own = index_map_get(&summary->edges_by_ends, (uint64_t)caller << 32 | zone);
    return own == NO_INDEX ? 0 : summary->edges.at[own].figures.total;
}

/* printf would take most of the export's time. */
static void write_costs(const struct callgrind_writer *writer, uint32_t line,
                        const struct summary_edge *edge, uint32_t zone)
{
    char text[(MOST_MEASURES + 1) * (QUANTITY_MOST_DIGITS + 1)];
    char *end = quantity_put_digits(text, line, 1);
    for (uint32_t i = 0; i < writer->sums.count; i++) {
        *end++ = ' ';
        end = quantity_put_digits(end, cost_in(writer, i, edge, zone), 1);
    }
    *end++ = '\n';
    fwrite(text, 1, (size_t)(end - text), writer->to);
}

static void write_call(struct callgrind_writer *writer, const struct summary_edge *edge)
{
    bool has_figures = edge->figures.calls > 0 || edge->figures.has_run;
    for (uint32_t i = 0; !has_figures && i < writer->sums.count; i++)
        has_figures = cost_in(writer, i, edge, edge->callee) > 0;
    if (!has_figures)
        return;
    struct place caller = place_of(writer->summary, edge->caller);
    struct place callee = place_of(writer->summary, edge->callee);
    write_place(writer, (const char *[]){"cob", "cfi"}, callee, caller);
    write_function_line(writer, "cfn", edge->callee);
    /* A zone that was open at a clear has time but no calls. After calls=0, callgrind_annotate
     * would add that time to the caller's own. */
    fprintf(writer->to, "calls=%" PRIu64 " %u\n", larger_of(edge->figures.calls, 1), callee.line);
    write_costs(writer, caller.line, edge, edge->callee);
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
    if (!edges)
        return false;
    struct place before = {{NO_INDEX, 0}, 0}; /* so that the root has a line for its file */
    for (uint32_t i = 0; i < summary->edges.count; i++)
        edges[i] = summary->edges.at[i];
    qsort(edges, summary->edges.count, sizeof *edges, by_caller);
    for (uint32_t zone = 0, next = 0; zone < summary->zones.count; zone++) {
        struct place place = place_of(summary, zone);
        fputc('\n', writer->to);
        write_place(writer, (const char *[]){"ob", "fl"}, place, before);
        before = place;
        write_function_line(writer, "fn", zone);
        write_costs(writer, place.line, NULL, zone);
        for (; next < summary->edges.count && edges[next].caller == zone; next++)
            write_call(writer, &edges[next]);
    }
    fputs("\ntotals:", writer->to);
    for (uint32_t i = 0; i < writer->sums.count; i++)
        fprintf(writer->to, " %" PRIu64, writer->sums.at[i].nodes.at[0].figures.total);
    fputc('\n', writer->to);
    free(edges);
    return !writer->failed;
}

typedef char event_id[MEASURE_NAME_SIZE + 16];

/* A letter, then letters and digits, and unlike the ids before it. */
static void make_event_id(event_id *ids, uint32_t index, const struct measure *measure)
{
    const char *label = label_of_measure(measure);
    char *end = ids[index];
    label = strcmp(label, TIME_NAME) == 0 && !measure->unit[0] ? "ns"
            : strcmp(label, "instructions") == 0               ? "Ir"
                                                               : label;
    for (const char *at = label; *at; at++)
        if (end > ids[index] ? isalnum((unsigned char)*at) : isalpha((unsigned char)*at))
            *end++ = *at;
    if (end == ids[index])
        end = stpcpy(end, "Events");
    for (uint32_t other = 0, number = 1; other < index; other++) {
        if (strcmp(ids[other], ids[index]) == 0) {
            snprintf(end, 16, "%u", ++number);
            other = NO_INDEX; /* begins again */
        }
    }
}

static bool write_events(FILE *to, const measure_sums *sums)
{
    event_id *ids = calloc(sums->count, sizeof *ids);
    for (uint32_t i = 0; ids && i < sums->count; i++) {
        const struct measure *measure = &sums->at[i].measure;
        make_event_id(ids, i, measure);
        fprintf(to, "event: %s : %s (%s)\n", ids[i], measure->name,
                measure->unit[0] ? measure->unit : "nanoseconds");
    }
    fputs("events:", to);
    for (uint32_t i = 0; ids && i < sums->count; i++)
        fprintf(to, " %s", ids[i]);
    fputc('\n', to);
    free(ids);
    return ids != NULL;
}

static bool lacks_some_calls(const struct summary *summary)
{
    for (uint32_t i = 0; i < summary->edges.count; i++)
        if (summary->edges.at[i].figures.lacks_calls)
            return true;
    return false;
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
    if (!report->whole.summary.has_calls)
        fputs("desc: Calls: not counted\n", to);
    else if (lacks_some_calls(&report->whole.summary))
        fputs("desc: Calls: not counted on every edge; 1 stands for an unknown number\n", to);
    fputs("positions: line\n", to);
}

bool callgrind_export(FILE *to, const struct export_request *request, struct error *error)
{
    const struct summary *summary = &request->report->whole.summary;
    struct callgrind_writer writer = {
        .to = to,
        .summary = summary,
        .labels = &request->labels,
        .is_function_named = calloc(summary->zones.count, sizeof(bool)),
        .is_place_named =
            calloc((size_t)summary->profile->texts.count + 2, sizeof(bool[PLACE_KINDS]))};
    write_callgrind_header(to, request->report);
    /* Calls have lines of their own, so they are an event only if they are what is shown. */
    bool succeeded = measure_sums_build(&writer.sums, &request->report->whole, false) &&
                     writer.is_function_named && writer.is_place_named &&
                     write_events(to, &writer.sums) && write_functions(&writer);
    measure_sums_free(&writer.sums);
    free(writer.is_function_named);
    free(writer.is_place_named);
    return succeeded || fail_for_memory(error);
}
