/* Reads the lines `key: value`, which say who ran, what was counted, and how much in all. */
#include "callgrind/parser.h"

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

/* `event: NAME : LONG NAME` */
static bool parse_event(struct parser *parser, struct scanner value)
{
    scan_word(&value);
    if (!parser->is_by_lapse || !scan_literal(&value, ": "))
        return true;
    parser->unit = profile_add_text(parser->profile, value.at, scan_rest(&value).length);
    return parser->unit != NO_INDEX || fail_for_memory(parser->error);
}

static bool parse_pid(struct parser *parser, struct scanner value)
{
    uint64_t pid;
    if (!scan_number(&value, &pid) || pid > UINT32_MAX)
        return parser_refuse(parser, "`pid:` needs a process id");
    bool is_another = parser->ledger.pid != 0 && parser->ledger.pid != pid;
    if (is_another && parser->event != NO_INDEX && !parser_end_process(parser))
        return false;
    parser->ledger.pid = (uint32_t)pid;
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
    parser->ledger.command = profile_add_text(parser->profile, arguments, size);
    free(arguments);
    return parser->ledger.command != NO_INDEX || fail_for_memory(parser->error);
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

static struct text choose_event(const struct parser *parser, struct scanner events)
{
    if (parser->options->event)
        return text_of_string(parser->options->event);
    struct text first = scan_word(&events);
    while (!scan_is_done(&events))
        if (text_equals(scan_word(&events), "Ir"))
            return text_of_string("Ir");
    return first;
}

/* A summary may exceed the lines' sum, and is then the whole that shares are of. */
void end_part(struct parser *parser)
{
    struct part *part = &parser->part;
    uint64_t unlisted = smaller_of(ticks_since(part->summary_ticks, part->self_ticks),
                                   UINT64_MAX - parser->profile_ticks);
    parser->profile_ticks += unlisted;
    parser->ledger.elapsed_ticks += part->self_ticks + unlisted;
    parser->ledger.is_incomplete |= part->lacks_totals;
    *part = (struct part){.event_count = part->event_count, .event_column = part->event_column};
}

static bool parse_events(struct parser *parser, struct scanner value)
{
    struct profile *profile = parser->profile;
    if (scan_is_done(&value))
        return parser_refuse(parser, "`events:` names no event");
    if (memmem(value.at, scan_rest(&value).length, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
        return parser_refuse(parser, "`events:` holds a no-break space in place of a plain one");
    if (parser->event == NO_INDEX) {
        struct text chosen = choose_event(parser, value);
        parser->event = profile_add_text(profile, chosen.bytes, chosen.length);
    }
    parser->event_list = profile_add_text(profile, value.at, scan_rest(&value).length);
    if (parser->event == NO_INDEX || parser->event_list == NO_INDEX)
        return fail_for_memory(parser->error);
    end_part(parser);
    /* Totals are optional, but callgrind and lapse always write them. */
    struct part part = {.event_column = NO_INDEX,
                        .lacks_totals = parser->is_by_callgrind || parser->is_by_lapse};
    const struct text event = profile->texts.at[parser->event];
    for (; !scan_is_done(&value); part.event_count++) {
        struct text word = scan_word(&value);
        if (word.length == event.length && memcmp(word.bytes, event.bytes, word.length) == 0)
            part.event_column = part.event_count;
    }
    parser->has_event |= part.event_column != NO_INDEX;
    parser->part = part;
    return true;
}

static bool parse_summary(struct parser *parser, struct scanner value)
{
    return parser->event == NO_INDEX || parse_costs(parser, value, &parser->part.summary_ticks);
}

static bool parse_totals(struct parser *parser, struct scanner value)
{
    uint64_t ticks;
    if (!parse_costs(parser, value, &ticks))
        return false;
    parser->part.lacks_totals = ticks != parser->part.self_ticks;
    return true;
}

bool parse_header(struct parser *parser, struct text key, struct scanner value)
{
    static const struct {
        const char *key;
        bool (*parse)(struct parser *parser, struct scanner value);
    } headers[] = {
        {"version", parse_version}, {"creator", parse_creator},     {"pid", parse_pid},
        {"cmd", parse_command},     {"positions", parse_positions}, {"events", parse_events},
        {"summary", parse_summary}, {"totals", parse_totals},       {"event", parse_event},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (text_equals(key, headers[i].key))
            return headers[i].parse(parser, value);
    return true;
}
