#include "count/unread.h"

uint32_t unread_skip_padding(const struct code_map *map, uint32_t at, uint32_t end)
{
    while (at < end && !is_marked(map, at, MARK_INSTRUCTION | MARK_INSIDE)) {
        struct shape shape = decoder_read(map->decoder, bytes_at(map, at), end - at);
        if (!shape.is_padding)
            break;
        at += shape.length;
    }
    return at;
}

static void note_way_in(struct code_map *map, uint32_t address)
{
    struct function *function = function_starting_at(map, address);
    if (function)
        function->is_reached_unseen = true;
    else
        set_mark(map, address, MARK_TARGET);
}

void unread_run_into(struct code_map *map, uint32_t at)
{
    note_way_in(map, unread_skip_padding(map, at, map->end));
}

/* One byte in ten looks like a short branch, so those are sought only among whole instructions. */
static void search_instructions(struct code_map *map, uint32_t start, uint32_t end)
{
    for (uint32_t at = start; at < end;) {
        struct shape shape = decoder_read(map->decoder, bytes_at(map, at), end - at);
        if (shape.distance_size == 1)
            note_way_in(map, target_of(map, at, shape));
        at += shape.length;
    }
}

/* Any four bytes may be a distance. Returns whether there could be a call among them. */
static bool search_bytes(struct code_map *map, uint32_t start, uint32_t end)
{
    enum { CALL = 0xe8, JUMP = 0xe9, TWO_BYTES = 0x0f, NEAR_BRANCH = 0x80, INDIRECT = 0xff };
    bool may_call = false;
    search_instructions(map, start, end);
    for (uint32_t at = start; at < end; at++) {
        const uint8_t *bytes = bytes_at(map, at);
        may_call |= bytes[0] == INDIRECT;
        if (at + 5 > end)
            continue;
        uint32_t number = number_at(bytes + 1);
        uint32_t target = at + 5 + number;
        bool is_branch = bytes[0] == CALL || bytes[0] == JUMP ||
                         (at > start && bytes[-1] == TWO_BYTES && (bytes[0] & 0xf0) == NEAR_BRANCH);
        /* The end of padding reads as a distance of 0. */
        if (is_branch || (number != 0 && is_marked(map, target, MARK_FUNCTION)))
            note_way_in(map, target);
        if (map->is_fixed && is_marked(map, number, MARK_FUNCTION))
            note_way_in(map, number);
        may_call |= is_branch && is_marked(map, target, MARK_FUNCTION | MARK_IMPORTS);
    }
    return may_call;
}

static void search_function(struct code_map *map, struct function *function)
{
    if (function->is_doubtful) {
        function->has_unplaced_calls = search_bytes(map, function->start, function->end);
        function->may_run_past_end = true;
        unread_run_into(map, function->end);
        return;
    }
    for (uint32_t at = function->start; at < function->end; at++) {
        if (*marks_at(map, at) & (MARK_INSTRUCTION | MARK_INSIDE))
            continue;
        uint32_t start = at = unread_skip_padding(map, at, function->end);
        while (at < function->end && !(*marks_at(map, at) & MARK_INSTRUCTION))
            at++;
        function->has_unplaced_calls |= search_bytes(map, start, at);
        function->may_run_past_end |= start < at && at == function->end;
    }
}

static void search_gap(struct code_map *map, uint32_t start, uint32_t end)
{
    uint32_t code = unread_skip_padding(map, start, end);
    if (code < end) {
        search_bytes(map, code, end);
        note_way_in(map, end);
    }
}

static void free_gap(struct code_map *map, struct function *before, uint32_t end)
{
    if (unread_skip_padding(map, before->end, end) < end || end - before->end > INT8_MAX)
        return;
    for (uint32_t at = before->end; at < end; at++) {
        if (is_marked(map, at, MARK_TARGET | MARK_POINTED_AT)) {
            note_way_in(map, end);
            return;
        }
    }
    /* Padding that may be run needs a jump over it. */
    uint32_t start = before->end + (before->may_run_past_end ? SHORT_JUMP_SIZE : 0);
    if (start < end && !before->is_doubtful) {
        memset(marks_at(map, start), MARK_FREE, end - start);
        before->padding_end = end;
    }
}

/* The padding is looked at last, once all that may lead into it is known. */
static void visit_section(struct code_map *map, struct stretch section, bool frees_padding)
{
    struct function *end = map->functions.at + map->functions.count;
    struct function *function =
        map->functions.at + map->first_in_row.at[(section.start - map->start) / CODE_ROW_SIZE];
    while (function < end && function->start < section.start)
        function++;
    uint32_t gap = section.start;
    for (; function < end && function->start < section.end; gap = function++->end) {
        if (frees_padding) {
            free_gap(map, function,
                     function + 1 < end ? (uint32_t)smaller_of(function[1].start, section.end)
                                        : section.end);
        } else {
            search_gap(map, gap, function->start);
            search_function(map, function);
        }
    }
    if (!frees_padding)
        search_gap(map, gap, section.end);
}

void unread_assume_worst(struct code_map *map)
{
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < map->sections.count; i++)
            visit_section(map, map->sections.at[i], pass == 1);
}
