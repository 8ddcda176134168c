#include "callgrind/process.h"

#include "callgrind/events.h"
#include "callgrind/totals.h"
#include "callgrind/tree.h"

/* The name of the measure that views are to show. */
static const char *shown_name(const struct parser *parser)
{
    const char *wanted = parser->import->event;
    return wanted && wanted[0] ? wanted : parser->events.at[USUAL_EVENT].measure.name;
}

static bool refuse_missing_event(struct parser *parser)
{
    const char *label = parser->import->label;
    if (parser->profile->processes.count == parser->processes_before)
        fail(parser->error, "%s has no event '%s'.", label, shown_name(parser));
    else
        fail(parser->error, "process %u in %s has no event '%s'.", parser->pid, label,
             shown_name(parser));
    return advise(parser->error, "Its events are: %s%s.",
                  parser->profile->texts.at[parser->event_list].bytes,
                  parser->lacks_calls ? "" : " " CALLS_NAME);
}

/* In a cycle, one line's calls can lie inside each other. */
static void limit_lines_to_totals(const struct costs *costs, struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->spots.count; i++) {
        if (thread->spots.at[i].kind == SPOT_EDGE)
            continue;
        uint32_t function = index_map_get(&costs->functions_by_zone, thread->spots.at[i].zone);
        uint64_t *ticks = &spot_figures(thread, i)[costs->selected->column];
        *ticks = smaller_of(*ticks, costs->functions.at[function].total_ticks);
    }
}

/* Returns false without memory. */
static bool add_selected_event(struct costs *costs)
{
    struct builder *builder = &costs->builder;
    struct profile_process *process = builder->processes.at;
    const uint32_t column = costs->selected->column;
    struct profile_warning bounds = {0, WARNING_TOTAL_ESTIMATED, NO_INDEX, NO_INDEX, 0, 0};
    if (!totals_add_edges(costs, &bounds) || !tree_estimate(costs))
        return false;
    if (column == NO_INDEX)
        return true;
    limit_lines_to_totals(costs, &builder->threads.at[0].thread);
    builder_charge_step(builder, 0, 0, column, costs->selected->whole - builder->sums.at[column]);
    /* The cycles are the same in every event, so one warning serves for all. */
    return bounds.count == 0 || column != builder->common.usual_column ||
           ARRAY_APPEND(process->warnings, bounds);
}

static bool names_a_binary(const struct profile *profile, const char *program)
{
    const char *end = program + strspn(program, "./");
    for (uint32_t i = 0; *end && i < profile->zones.count; i++) {
        uint32_t module = profile->zones.at[i].module;
        const char *path = module == NO_INDEX ? "" : profile->texts.at[module].bytes;
        const char *match = path + ticks_since(strlen(path), strlen(end));
        if (match > path && match[-1] == '/' && strcmp(match, end) == 0)
            return true;
    }
    return false;
}

/* The file does not quote its command, so a program's path may have been split at its spaces. */
static uint32_t rejoin_program(struct profile *profile, uint32_t command)
{
    enum { MOST_SPACES = 8 };
    const struct text words = profile->texts.at[command];
    char *joined = malloc(words.length + 1);
    if (!joined)
        return command;
    memcpy(joined, words.bytes, words.length + 1);
    for (int spaces = 0; spaces < MOST_SPACES && strlen(joined) + 1 < words.length &&
                         !names_a_binary(profile, joined);
         spaces++)
        joined[strlen(joined)] = ' ';
    uint32_t mended = names_a_binary(profile, joined)
                          ? profile_add_text(profile, joined, words.length)
                          : NO_INDEX;
    free(joined);
    return mended == NO_INDEX ? command : mended;
}

/* Returns false without memory. */
static bool fill_process(struct parser *parser, uint32_t calls_column)
{
    const struct profile_warning cut = {1, WARNING_INCOMPLETE_FILE, NO_INDEX, NO_INDEX, 0, 0};
    struct costs *costs = &parser->costs;
    struct profile_process *process = costs->builder.processes.at;
    process->facts.pid = costs->builder.threads.at[0].thread.tid = parser->pid;
    /* The file's start is mixed in later. */
    process->facts.identity = costs->events.at[USUAL_EVENT].whole;
    if (parser->command != NO_INDEX)
        process->command = rejoin_program(parser->profile, parser->command);
    costs->has_edge_totals = parser->is_by_lapse;
    bool succeeded = !parser->is_incomplete || ARRAY_APPEND(process->warnings, cut);
    for (uint32_t i = 0; succeeded && i < costs->events.count; i++) {
        if (i != USUAL_EVENT && costs->events.at[i].column == NO_INDEX)
            continue;
        costs_select(costs, i, i == USUAL_EVENT ? calls_column : NO_INDEX);
        succeeded = add_selected_event(costs);
    }
    return succeeded;
}

bool end_process(struct parser *parser)
{
    const struct measure calls = {.known = KNOWN_ON_EDGES, .is_repeatable = true};
    struct builder *builder = &parser->costs.builder;
    if (!events_list_part(parser))
        return fail_for_memory(parser->error);
    events_end_part(parser);
    uint32_t calls_column =
        parser->lacks_calls
            ? NO_INDEX
            : builder_add_measure(builder, text_of_string(CALLS_NAME), CALLS_NAME, calls);
    builder->common.usual_column = measure_column(&builder->common, shown_name(parser));
    if (builder->failure == BUILDER_WORKS) {
        /* A process without the event would seem to have cost nothing. */
        if (builder->common.usual_column == NO_INDEX)
            return refuse_missing_event(parser);
        if (!fill_process(parser, calls_column) || !events_name_unread(parser))
            return fail_for_memory(parser->error);
    }
    bool succeeded = builder_finish(builder, parser->import->label, parser->error);
    *builder = (struct builder){0};
    return succeeded;
}
