#include "callgrind/callgrind.h"

#include "callgrind/body.h"
#include "callgrind/header.h"
#include "callgrind/process.h"

bool callgrind_begins(struct text start)
{
    static const char *const openings[] = {"# callgrind format",
                                           "version:",
                                           "creator:",
                                           "pid:",
                                           "cmd:",
                                           "part:",
                                           "thread:",
                                           "desc:",
                                           "positions:",
                                           "events:",
                                           "event:",
                                           "summary:",
                                           "ob=",
                                           "fl=",
                                           "fn="};
    struct scanner text = {start.bytes, start.bytes + start.length};
    scan_literal(&text, BYTE_ORDER_MARK);
    while (!scan_is_done(&text)) {
        struct scanner line = scan_line(&text);
        /* So that lines which end in CR alone are recognised, and refused for that. */
        const char *line_end = memchr(line.at, '\r', scan_rest(&line).length);
        if (line_end) {
            line.end = line_end;
            text.at = line_end + 1;
        }
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (scan_literal(&line, openings[i]))
                return true;
        if (!scan_is_done(&line) && *line.at != '#')
            break;
    }
    return false;
}

static bool refuse_call_without_cost(struct parser *parser)
{
    parser->lines.number = parser->call_line_number;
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

static bool parse_lines(struct parser *parser)
{
    for (struct scanner line; lines_next(&parser->lines, &line);) {
        if (parse_line(parser, without_outer_blanks(line)))
            continue;
        /* Half a line, at the end of a file that is known to be cut short, is no mistake. */
        parser->lines.has_failed = !parser->lines.lacks_break || !parser->part_lacks_totals;
    }
    return !parser->lines.has_failed;
}

static bool check_whole_file(struct parser *parser)
{
    if (parser->call_line_number != 0 && !parser->part_lacks_totals)
        return refuse_call_without_cost(parser);
    if (parser->events.count == 0) {
        fail(parser->error, "%s %s.", parser->import->label,
             parser->lines.number == 0 ? "is empty"
                                       : "has no `events:` line, which a callgrind file needs");
        return advise(parser->error, "Valgrind writes the file as the program ends; let it end.");
    }
    return true;
}

/* A file's start names its process, part and thread. Without a pid, equal files may well be
 * of two runs, so those are left without an identity. */
static void give_identities(struct profile *profile, uint32_t first, FILE *file)
{
    char start[1 << 16];
    rewind(file);
    size_t size = fread(start, 1, sizeof start, file);
    uint64_t identity = hash_bytes(0, start, size);
    for (uint32_t i = first; i < profile->processes.count; i++) {
        struct region_facts *facts = &profile->processes.at[i].facts;
        identity = hash_bytes(identity, (const char *)&facts->identity, sizeof facts->identity);
        facts->identity = profile->processes.at[first].facts.pid == 0 ? 0 : identity;
    }
}

bool callgrind_import(const struct import *import)
{
    struct parser parser = parser_start(import);
    bool succeeded = parse_lines(&parser) && check_whole_file(&parser) && end_process(&parser);
    if (succeeded)
        give_identities(import->profile, parser.processes_before, import->file);
    else
        profile_keep_processes(import->profile, parser.processes_before);
    parser_free(&parser);
    return succeeded;
}
