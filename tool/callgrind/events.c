#include "callgrind/events.h"

/* `event: ID : LONG NAME`. Only lapse's long names are needed. */
bool parse_long_name(struct parser *parser, struct scanner value)
{
    struct text word = scan_word(&value);
    if (!parser->is_by_lapse || !scan_literal(&value, ": "))
        return true;
    uint32_t id = profile_add_text(parser->profile, word.bytes, word.length);
    uint32_t text = profile_add_text(parser->profile, value.at, scan_rest(&value).length);
    uint32_t *slot = index_map_slot(&parser->long_names, id);
    if (id == NO_INDEX || text == NO_INDEX || !slot)
        return fail_for_memory(parser->error);
    *slot = text;
    return true;
}

static void copy_word(char *to, size_t size, struct text word)
{
    snprintf(to, size, "%.*s", (int)smaller_of(word.length, size), word.bytes);
}

/* Lapse's long name is `NAME (UNIT)`, or the unit alone. */
static struct measure measure_of_event(const struct parser *parser, struct text word, uint32_t id)
{
    struct measure measure = {.known = KNOWN_ON_EDGES | KNOWN_ON_LINES};
    struct text name = word;
    struct text unit = text_equals(word, "Ir") ? text_of_string("instructions") : word;
    uint32_t long_name = index_map_get(&parser->long_names, id);
    if (long_name != NO_INDEX) {
        unit = parser->profile->texts.at[long_name];
        struct scanner rest = {unit.bytes, unit.bytes + unit.length};
        struct text first = scan_word(&rest);
        if (scan_literal(&rest, "(") && rest.end[-1] == ')') {
            name = first;
            unit = (struct text){rest.at, scan_rest(&rest).length - 1};
        }
        unit.length = text_equals(unit, "nanoseconds") ? 0 : unit.length;
    }
    /* Another writer's event of that name need not count calls. */
    if (!parser->is_by_lapse && text_equals(name, CALLS_NAME))
        name = text_of_string(CALLS_NAME "_2");
    /* The builder keeps room to number events of one name. */
    copy_word(measure.name, sizeof measure.name - sizeof "_1024", name);
    copy_word(measure.unit, sizeof measure.unit, unit);
    measure_clean(&measure);
    measure.is_repeatable = measure_is_counted_by_valgrind(measure.name);
    return measure;
}

/* Sets `index` to NO_INDEX if the event is not needed. */
static bool find_event(struct parser *parser, struct text word, uint32_t *index)
{
    const char *wanted = parser->import->event;
    uint32_t id = profile_add_text(parser->profile, word.bytes, word.length);
    uint32_t *slot = id == NO_INDEX ? NULL : index_map_slot(&parser->events_by_id, id);
    if (!slot)
        return fail_for_memory(parser->error);
    *index = *slot;
    if (*index != NO_INDEX)
        return true;
    struct event event = {.measure = measure_of_event(parser, word, id)};
    bool is_usual = parser->events.count == USUAL_EVENT;
    bool is_calls = strcmp(event.measure.name, CALLS_NAME) == 0;
    event.is_wanted =
        !is_calls && (!wanted || (wanted[0] ? strcmp(wanted, event.measure.name) == 0 : is_usual));
    if (!event.is_wanted && !is_usual)
        return true;
    if (parser->events.count == MOST_MEASURES - 1)
        return parser_refuse(parser, "there are more events than the limit of 1,023");
    *index = *slot = parser->events.count;
    return ARRAY_APPEND(parser->events, event) || fail_for_memory(parser->error);
}

/* Lapse puts first the measure that it was showing. */
static struct text usual_event_among(const struct parser *parser, struct scanner events)
{
    struct text first = scan_word(&events);
    while (!parser->is_by_lapse && !scan_is_done(&events))
        if (text_equals(scan_word(&events), "Ir"))
            return text_of_string("Ir");
    return first;
}

bool parse_events(struct parser *parser, struct scanner value)
{
    uint32_t index = NO_INDEX;
    if (scan_is_done(&value))
        return parser_refuse(parser, "`events:` names no event");
    if (memmem(value.at, scan_rest(&value).length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        return parser_refuse(parser, "`events:` holds a no-break space in place of a plain one");
    events_end_part(parser);
    if (parser->events.count == 0 && !find_event(parser, usual_event_among(parser, value), &index))
        return false;
    parser->event_list = profile_add_text(parser->profile, value.at, scan_rest(&value).length);
    /* Totals are optional, but callgrind and lapse always write them. */
    parser->part_lacks_totals = parser->is_by_callgrind || parser->is_by_lapse;
    for (parser->part_events.count = 0; !scan_is_done(&value);) {
        if (!find_event(parser, scan_word(&value), &index))
            return false;
        if (!ARRAY_APPEND(parser->part_events, index))
            return fail_for_memory(parser->error);
    }
    return (parser->event_list != NO_INDEX && events_list_part(parser)) ||
           fail_for_memory(parser->error);
}

bool events_list_part(struct parser *parser)
{
    struct costs *costs = &parser->costs;
    while (costs->events.count < parser->events.count)
        if (!ARRAY_APPEND(costs->events, (struct event_costs){.column = NO_INDEX}))
            return false;
    for (uint32_t i = 0; i < parser->part_events.count; i++) {
        uint32_t index = parser->part_events.at[i];
        if (index == NO_INDEX || costs->events.at[index].is_listed)
            continue;
        const struct measure *measure = &parser->events.at[index].measure;
        costs->events.at[index].is_listed = true;
        if (parser->events.at[index].is_wanted)
            costs->events.at[index].column = builder_add_measure(
                &costs->builder, text_of_string(measure->name), measure->unit, *measure);
    }
    parser->part_is_listed = true;
    return true;
}

/* A summary may exceed the lines' sum, and is then the whole that shares are of. */
void events_end_part(struct parser *parser)
{
    for (uint32_t i = 0; i < parser->costs.events.count; i++) {
        struct event *event = &parser->events.at[i];
        uint64_t unlisted = smaller_of(ticks_since(event->in_part_summary, event->in_part),
                                       UINT64_MAX - event->in_file);
        event->in_file += unlisted;
        parser->costs.events.at[i].whole += event->in_part + unlisted;
        event->in_part = event->in_part_summary = 0;
    }
    parser->is_incomplete |= parser->part_lacks_totals;
    parser->part_lacks_totals = false;
}

bool events_name_unread(struct parser *parser)
{
    struct builder *builder = &parser->costs.builder;
    struct text list = parser->profile->texts.at[parser->event_list];
    char names[1024] = "";
    for (struct scanner rest = {list.bytes, list.bytes + list.length}; !scan_is_done(&rest);) {
        struct text word = scan_word(&rest);
        uint32_t id = profile_add_text(parser->profile, word.bytes, word.length);
        struct measure measure = measure_of_event(parser, word, id);
        if (measure_column(&builder->common, measure.name) == NO_INDEX &&
            strlen(names) + 1 + strlen(measure.name) < sizeof names)
            stpcpy(stpcpy(names + strlen(names), " "), measure.name);
    }
    uint32_t text = profile_add_text(parser->profile, names, strlen(names));
    if (text != NO_INDEX && names[0])
        builder->processes.at->unread_measures = parser->profile->texts.at[text];
    return text != NO_INDEX;
}

bool parse_costs(struct parser *parser, struct scanner costs)
{
    if (parser->events.count == 0)
        return parser_refuse(parser, "costs come before the `events:` line that names them");
    if (!parser->part_is_listed && !events_list_part(parser))
        return fail_for_memory(parser->error);
    for (uint32_t i = 0; i < parser->events.count; i++)
        parser->events.at[i].on_line = 0;
    for (uint32_t i = 0; !scan_is_done(&costs); i++) {
        uint64_t cost;
        if (!scan_number(&costs, &cost))
            return parser_refuse(parser, "a cost must be a whole number from 0 to 2^64 - 1");
        if (i == parser->part_events.count)
            return parser_refuse(parser, "there are more costs than `events:` names");
        if (parser->part_events.at[i] != NO_INDEX)
            parser->events.at[parser->part_events.at[i]].on_line = cost;
    }
    return true;
}

bool parse_summary(struct parser *parser, struct scanner value)
{
    if (parser->events.count > 0 && !parse_costs(parser, value))
        return false;
    for (uint32_t i = 0; i < parser->events.count; i++)
        parser->events.at[i].in_part_summary = parser->events.at[i].on_line;
    return true;
}

bool parse_totals(struct parser *parser, struct scanner value)
{
    if (!parse_costs(parser, value))
        return false;
    parser->part_lacks_totals = false;
    for (uint32_t i = 0; i < parser->events.count; i++)
        parser->part_lacks_totals |= parser->events.at[i].on_line != parser->events.at[i].in_part;
    return true;
}
