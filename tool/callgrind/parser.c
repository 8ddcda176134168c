/* Sorts a callgrind file's lines by kind, and begins and ends the reading. */
#include "callgrind/parser.h"

#include <inttypes.h>
#include <stdlib.h>

static void forget_functions(struct parser *parser)
{
    parser->ledger = ledger_start(parser->profile);
    parser->function = parser->callee = (struct party){{NO_NAME, NO_NAME, NO_NAME}, NO_INDEX};
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        parser->current[kind] = parser->called[kind] = NO_NAME;
        parser->is_called_given[kind] = false;
    }
}

struct parser parser_start(const char *label, const struct callgrind_options *options,
                           struct profile *profile, struct error *error)
{
    struct parser parser = {.label = label,
                            .options = options,
                            .profile = profile,
                            .error = error,
                            .processes_before = profile->processes.count,
                            .unit = NO_INDEX,
                            .event = NO_INDEX,
                            .has_position = {[POSITION_LINE] = true}};
    forget_functions(&parser);
    return parser;
}

bool parser_refuse(struct parser *parser, const char *cause)
{
    fail(parser->error, "%s, line %" PRIu64 ": %s.", parser->label, parser->line_number, cause);
    return advise(parser->error,
                  "Correct the line, or record the file again with `valgrind --tool=callgrind`.");
}

static bool refuse_call_without_cost(struct parser *parser)
{
    parser->line_number = parser->call_line_number;
    return parser_refuse(parser, "`calls=` is not followed by a line with the cost of the calls");
}

static bool parse_line(struct parser *parser, struct scanner line)
{
    if (scan_is_done(&line) || *line.at == '#')
        return true;
    if (is_digit(*line.at) || *line.at == '+' || *line.at == '-' || *line.at == '*')
        return parse_cost_line(parser, line);
    if (parser->call_line_number != 0)
        return refuse_call_without_cost(parser);
    struct text key = {line.at, 0};
    for (; !scan_is_done(&line) && *line.at >= 'a' && *line.at <= 'z'; line.at++)
        key.length++;
    bool is_header = scan_literal(&line, ":");
    if (key.length == 0 || !(is_header || scan_literal(&line, "=")))
        return parser_refuse(parser, scan_literal(&line, "\033[")
                                         ? "the line holds a terminal's colour codes"
                                         : "this is not a line of the callgrind format");
    scan_blanks(&line);
    return is_header ? parse_header(parser, key, line) : parse_specification(parser, key, line);
}

/* Blanks hide a lone CR, and a whole file would be taken for its first line. */
static bool check_line_ends(struct parser *parser, struct scanner lines)
{
    struct text first = scan_rest(&lines);
    const char *line_break = memchr(first.bytes, '\n', first.length);
    if (line_break && line_break + 1 != lines.end)
        return true;
    struct scanner line = scan_line(&lines);
    if (!memchr(line.at, '\r', scan_rest(&line).length))
        return true;
    fail(parser->error, "%s ends its lines with CR alone, where a callgrind file has LF or CR LF.",
         parser->label);
    return advise(parser->error, "Convert it with `tr '\\r' '\\n'`.");
}

bool parser_refuse_long_line(struct parser *parser, struct scanner start)
{
    if (parser->line_number++ == 0 && !check_line_ends(parser, start))
        return false;
    return parser_refuse(parser, "the line is longer than the limit of 16 MB");
}

bool parser_feed(struct parser *parser, struct scanner lines)
{
    if (parser->line_number == 0) {
        scan_literal(&lines, BYTE_ORDER_MARK);
        if (!check_line_ends(parser, lines))
            return false;
    }
    while (!scan_is_done(&lines)) {
        parser->line_number++;
        bool is_understood = parse_line(parser, scan_line(&lines));
        /* Half a line, at the end of a file that is known to be cut short, is no mistake. */
        bool is_cut = scan_is_done(&lines) && lines.end[-1] != '\n' && parser->part.lacks_totals;
        if (!is_understood && !is_cut)
            return false;
    }
    return true;
}

static const char *unit_of_costs(const struct parser *parser)
{
    const struct text *texts = parser->profile->texts.at;
    if (parser->unit != NO_INDEX)
        return text_equals(texts[parser->unit], "nanoseconds") ? "" : texts[parser->unit].bytes;
    return text_equals(texts[parser->event], "Ir") ? "instructions" : texts[parser->event].bytes;
}

/* A process without the event would seem to have cost nothing. */
static bool check_event(struct parser *parser)
{
    const struct text *texts = parser->profile->texts.at;
    if (parser->has_event || parser->part.event_column != NO_INDEX)
        return true;
    if (parser->profile->processes.count == parser->processes_before)
        fail(parser->error, "%s has no event '%s'.", parser->label, texts[parser->event].bytes);
    else
        fail(parser->error, "process %u in %s has no event '%s'.", parser->ledger.pid,
             parser->label, texts[parser->event].bytes);
    return advise(parser->error, "Its events are: %s.", texts[parser->event_list].bytes);
}

bool parser_end_process(struct parser *parser)
{
    if (!check_event(parser))
        return false;
    parser->has_event = false;
    end_part(parser);
    parser->ledger.has_edge_totals = parser->is_by_lapse;
    struct measure *event = parser->ledger.builder.common.measures.at;
    if (event) {
        snprintf(event->name, sizeof event->name, "%s",
                 parser->profile->texts.at[parser->event].bytes);
        snprintf(event->unit, sizeof event->unit, "%s", unit_of_costs(parser));
        measure_clean(event);
        event->is_repeatable = measure_is_counted_by_valgrind(event->name);
    }
    bool succeeded = ledger_add_process(&parser->ledger, parser->label, parser->error);
    ledger_free(&parser->ledger);
    forget_functions(parser);
    return succeeded;
}

static bool check_whole_file(struct parser *parser)
{
    if (parser->call_line_number != 0 && !parser->part.lacks_totals)
        return refuse_call_without_cost(parser);
    if (parser->event == NO_INDEX) {
        fail(parser->error, "%s %s.", parser->label,
             parser->line_number == 0 ? "is empty"
                                      : "has no `events:` line, which a callgrind file needs");
        return advise(parser->error, "Valgrind writes the file as the program ends; let it end.");
    }
    return true;
}

bool parser_finish(struct parser *parser, bool has_succeeded)
{
    bool succeeded = has_succeeded && check_whole_file(parser) && parser_end_process(parser);
    if (!succeeded)
        profile_keep_processes(parser->profile, parser->processes_before);
    ledger_free(&parser->ledger);
    free(parser->names.at);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        index_map_free(&parser->names_by_id[kind]);
    return succeeded;
}
