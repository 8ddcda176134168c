#include "callgrind/body.h"

#include "callgrind/events.h"
#include "callgrind/names.h"

enum name_role { ROLE_CURRENT, ROLE_CALLED, ROLE_JUMPED_TO };

static const struct name_key {
    const char *key;
    enum name_kind kind;
    enum name_role role;
} name_keys[] = {
    {"cfn", NAME_FUNCTION, ROLE_CALLED},    {"fn", NAME_FUNCTION, ROLE_CURRENT},
    {"fi", NAME_FILE, ROLE_CURRENT},        {"fe", NAME_FILE, ROLE_CURRENT},
    {"fl", NAME_FILE, ROLE_CURRENT},        {"cfi", NAME_FILE, ROLE_CALLED},
    {"cfl", NAME_FILE, ROLE_CALLED},        {"ob", NAME_OBJECT, ROLE_CURRENT},
    {"cob", NAME_OBJECT, ROLE_CALLED},      {"jfi", NAME_FILE, ROLE_JUMPED_TO},
    {"jfn", NAME_FUNCTION, ROLE_JUMPED_TO},
};

static bool parse_named_place(struct parser *parser, const struct name_key *key,
                              struct scanner value)
{
    struct name name;
    if (!parse_name(parser, key->kind, value, &name))
        return false;
    if (key->role == ROLE_CALLED) {
        parser->called[key->kind] = name;
        parser->is_called_given[key->kind] = true;
    } else if (key->role == ROLE_CURRENT) {
        parser->current[key->kind] = name;
    }
    /* The function keeps this file, whichever inlined ones follow. */
    if (key->role == ROLE_CURRENT && key->kind == NAME_FUNCTION) {
        memcpy(parser->function.names, parser->current, sizeof parser->current);
        parser->function.level = NO_INDEX;
    }
    return true;
}

/* Moves `position`, which may wrap around: writers are careless, and no figure depends on it. */
static bool scan_position(struct scanner *line, uint64_t *position)
{
    uint64_t number;
    if (scan_literal(line, "*"))
        return scan_gap(line);
    bool goes_back = scan_literal(line, "-");
    bool is_relative = goes_back || scan_literal(line, "+");
    if (!scan_number(line, &number))
        return false;
    *position = goes_back ? *position - number : is_relative ? *position + number : number;
    return true;
}

/* The place that a call or jump goes to is not needed, and later positions do not count from it. */
static bool scan_target(struct scanner *line)
{
    for (uint64_t ignored = 0; !scan_is_done(line);)
        if (!scan_position(line, &ignored))
            return false;
    return true;
}

static bool parse_calls(struct parser *parser, struct scanner value)
{
    bool *is_given = parser->is_called_given;
    if (!scan_number(&value, &parser->call_count) || !scan_target(&value))
        return parser_refuse(parser, "`calls=` needs a count and a position");
    if (parser->called[NAME_FUNCTION].text == NO_INDEX)
        return parser_refuse(parser, "`calls=` comes before any `cfn=`");
    parser->call_line_number = parser->lines.number;
    if (!is_given[NAME_OBJECT] && !is_given[NAME_FILE] && !is_given[NAME_FUNCTION])
        return true;
    parser->callee.level = NO_INDEX;
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        parser->callee.names[kind] =
            is_given[kind] || kind == NAME_FUNCTION ? parser->called[kind] : parser->current[kind];
        is_given[kind] = false;
    }
    return true;
}

/* Callgrind writes a conditional jump's two counts as a/b, where its manual has a space. */
static bool parse_jump(struct parser *parser, struct scanner value)
{
    uint64_t count;
    return (scan_digits(&value, &count) && (scan_literal(&value, "/") || scan_gap(&value)) &&
            scan_target(&value)) ||
           parser_refuse(parser, "a jump needs a count and a position");
}

bool parse_specification(struct parser *parser, struct text key, struct scanner value)
{
    if (text_equals(key, "calls"))
        return parse_calls(parser, value);
    if (text_equals(key, "jcnd") || text_equals(key, "jump"))
        return parse_jump(parser, value);
    for (size_t i = 0; i < COUNT_OF(name_keys); i++)
        if (text_equals(key, name_keys[i].key))
            return parse_named_place(parser, &name_keys[i], value);
    return parser_refuse(parser, "the callgrind format has no such key before `=`");
}

static uint32_t current_line(const struct parser *parser)
{
    uint64_t line = parser->position[POSITION_LINE];
    return line <= UINT32_MAX && parser->current[NAME_FILE].text != NO_INDEX ? (uint32_t)line : 0;
}

/* Without debug info, functions of one name are told apart by their objects. */
static bool find_level(struct parser *parser, struct named_function *function)
{
    const struct name *names = function->names;
    uint32_t file = names[NAME_FILE].text;
    struct profile_zone zone = {.kind = ZONE_SYMBOL,
                                .name = names[NAME_FUNCTION].text,
                                .file = file == NO_INDEX ? names[NAME_OBJECT].text : file,
                                .full_name = names[NAME_FUNCTION].long_text,
                                .module = names[NAME_OBJECT].long_text};
    uint32_t index = profile_add_zone(parser->profile, zone);
    function->level = index == NO_INDEX
                          ? NO_INDEX
                          : costs_level(&parser->costs, index, names[NAME_FUNCTION].is_reentry);
    return function->level != NO_INDEX || fail_for_memory(parser->error);
}

static uint32_t current_zone(const struct parser *parser)
{
    return parser->costs.functions.at[function_of(parser->function.level)].zone;
}

/* The first cost of a function is that of its entry. */
static bool enter_function(struct parser *parser)
{
    if (parser->function.names[NAME_FUNCTION].text == NO_INDEX)
        return parser_refuse(parser, "a cost comes before any `fn=`");
    if (!find_level(parser, &parser->function))
        return false;
    struct function *function = &parser->costs.functions.at[function_of(parser->function.level)];
    struct profile_zone *zone = &parser->profile->zones.at[function->zone];
    if (!function->has_line && current_line(parser) > 0 &&
        zone->file == parser->current[NAME_FILE].text) {
        zone->line = current_line(parser);
        function->has_line = true;
    }
    if (zone->module == NO_INDEX)
        zone->module = parser->current[NAME_OBJECT].long_text;
    return true;
}

static uint32_t current_spot(struct parser *parser, enum spot_kind kind)
{
    uint32_t zone = current_zone(parser);
    bool is_in_module =
        parser->profile->zones.at[zone].module == parser->current[NAME_OBJECT].long_text;
    struct profile_spot spot = {.address = is_in_module ? parser->position[POSITION_ADDRESS] : 0,
                                .kind = kind,
                                .zone = zone,
                                .caller = NO_INDEX,
                                .file = parser->current[NAME_FILE].text,
                                .line = current_line(parser)};
    return builder_spot(&parser->costs.builder, 0, spot);
}

static void charge_line(struct parser *parser, enum spot_kind kind)
{
    uint32_t spot = NO_INDEX;
    for (uint32_t i = 0; i < parser->events.count; i++) {
        uint32_t column = parser->costs.events.at[i].column;
        if (column == NO_INDEX || parser->events.at[i].on_line == 0)
            continue;
        spot = spot == NO_INDEX ? current_spot(parser, kind) : spot;
        builder_charge_spot(&parser->costs.builder, 0, spot, column, parser->events.at[i].on_line);
    }
}

static bool add_costs(struct parser *parser, enum cost_kind kind, uint32_t index)
{
    bool succeeded = index != NO_INDEX;
    for (uint32_t i = 0; succeeded && i < parser->events.count; i++)
        succeeded =
            costs_add(&parser->costs.events.at[i], kind, index, parser->events.at[i].on_line);
    return succeeded || fail_for_memory(parser->error);
}

static bool enter_calls(struct parser *parser)
{
    parser->call_line_number = 0;
    if (parser->callee.level == NO_INDEX && !find_level(parser, &parser->callee))
        return false;
    const struct name *name = &parser->callee.names[NAME_FUNCTION];
    struct arc arc = {parser->call_count, 0, parser->function.level, parser->callee.level};
    if (parser->function.names[NAME_FUNCTION].is_root) {
        struct function *callee = &parser->costs.functions.at[function_of(arc.to)];
        callee->root_calls = saturating_sum(callee->root_calls, arc.calls);
        return add_costs(parser, COST_FROM_ROOT, function_of(arc.to));
    }
    if (name->is_piece && function_of(arc.from) == function_of(arc.to) &&
        name->clone != parser->function.names[NAME_FUNCTION].clone)
        arc.calls = 0;
    if (parser->import->keeps_lines && arc_opens_callee(&arc))
        charge_line(parser, SPOT_CALLS_FROM_LINE);
    return add_costs(parser, COST_OF_ARC, costs_add_calls(&parser->costs, arc, name->clone));
}

static bool enter_self_costs(struct parser *parser)
{
    for (uint32_t i = 0; i < parser->events.count; i++) {
        struct event *event = &parser->events.at[i];
        uint64_t in_file;
        if (__builtin_add_overflow(event->in_file, event->on_line, &in_file))
            return parser_refuse(parser, "the costs add up to more than 2^64 - 1");
        if (!costs_add(&parser->costs.events.at[i], COST_OF_LEVEL, parser->function.level,
                       event->on_line))
            return fail_for_memory(parser->error);
        event->in_file = in_file;
        event->in_part += event->on_line;
    }
    if (parser->import->keeps_lines)
        charge_line(parser, SPOT_LINE);
    return true;
}

bool parse_cost_line(struct parser *parser, struct scanner line)
{
    for (int kind = 0; kind < POSITION_KINDS; kind++)
        if (parser->has_position[kind] && !scan_position(&line, &parser->position[kind]))
            return parser_refuse(parser, "a position must be a number, +number, -number or *");
    bool is_root = parser->function.names[NAME_FUNCTION].is_root;
    if (!parse_costs(parser, line) ||
        (!is_root && parser->function.level == NO_INDEX && !enter_function(parser)))
        return false;
    if (parser->call_line_number != 0)
        return enter_calls(parser);
    return is_root || enter_self_costs(parser);
}
