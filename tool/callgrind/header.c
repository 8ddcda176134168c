#include "callgrind/header.h"

#include "callgrind/events.h"
#include "callgrind/process.h"

#include <stdlib.h>

static bool parse_version(struct parser *parser, struct scanner value)
{
    uint64_t major;
    return (scan_digits(&value, &major) && major <= 1) ||
           parser_refuse(parser, "only version 1 of the callgrind format is known");
}

static bool parse_creator(struct parser *parser, struct scanner value)
{
    parser->is_by_callgrind = scan_literal(&value, "callgrind");
    parser->is_by_lapse = scan_literal(&value, "lapse ");
    return true;
}

static bool parse_description(struct parser *parser, struct scanner value)
{
    parser->lacks_calls |= parser->is_by_lapse && scan_literal(&value, "Calls: not counted");
    return true;
}

static bool parse_pid(struct parser *parser, struct scanner value)
{
    uint64_t pid;
    if (!scan_number(&value, &pid) || pid > UINT32_MAX)
        return parser_refuse(parser, "`pid:` needs a process id");
    if (parser->pid != 0 && parser->pid != pid && parser->events.count > 0) {
        if (!end_process(parser))
            return false;
        parser_start_next_process(parser);
    }
    parser->pid = (uint32_t)pid;
    return true;
}

/* The file does not quote arguments, so each word is taken for one. */
static bool parse_command(struct parser *parser, struct scanner value)
{
    char *arguments = malloc(scan_rest(&value).length + 1);
    size_t size = 0;
    if (!arguments)
        return fail_for_memory(parser->error);
    while (!scan_is_done(&value)) {
        struct text word = scan_word(&value);
        memcpy(arguments + size, word.bytes, word.length);
        size += word.length;
        arguments[size++] = '\0';
    }
    parser->command = profile_add_text(parser->profile, arguments, size);
    free(arguments);
    return parser->command != NO_INDEX || fail_for_memory(parser->error);
}

static bool parse_positions(struct parser *parser, struct scanner value)
{
    static const char *const words[POSITION_KINDS] = {"instr", "bb", "line"};
    struct text word = scan_word(&value);
    bool has_any = word.length > 0;
    for (int kind = 0; kind < POSITION_KINDS; kind++) {
        parser->position[kind] = 0;
        parser->has_position[kind] = text_equals(word, words[kind]);
        if (parser->has_position[kind])
            word = scan_word(&value);
    }
    return (has_any && word.length == 0) ||
           parser_refuse(parser, "`positions:` takes instr, bb and line, in that order");
}

bool parse_header(struct parser *parser, struct text key, struct scanner value)
{
    static const struct {
        const char *key;
        bool (*parse)(struct parser *parser, struct scanner value);
    } headers[] = {
        {"version", parse_version},  {"creator", parse_creator},     {"pid", parse_pid},
        {"cmd", parse_command},      {"positions", parse_positions}, {"events", parse_events},
        {"summary", parse_summary},  {"totals", parse_totals},       {"event", parse_long_name},
        {"desc", parse_description},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (text_equals(key, headers[i].key))
            return headers[i].parse(parser, value);
    return true;
}
