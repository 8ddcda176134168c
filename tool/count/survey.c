#include "count/survey.h"

#include "count/held_imports.h"
#include "count/unread.h"
#include "region/layout.h"

struct table_use {
    uint32_t function, table;
};

struct survey {
    struct code_map *map;
    ARRAY_OF(uint32_t) waiting;
    ARRAY_OF(struct table_use) tables; /* data that a function takes the address of */
};

static void note_branch(struct survey *survey, struct function *from, uint32_t at,
                        struct shape shape)
{
    struct code_map *map = survey->map;
    uint32_t target = target_of(map, at, shape);
    struct function *to =
        target - from->start < from->end - from->start ? from : function_around(map, target);
    bool is_call = shape.flow == FLOW_CALL;
    if (to && to->start == target && (is_call || to != from)) {
        to->is_called |= is_call;
        /* gcc branches back to its cold pieces, which the linker puts first. */
        bool is_like_tail_call = shape.flow == FLOW_JUMP || target > at;
        to->has_tail_calls |= is_like_tail_call;
        to->has_branches_back |= !is_like_tail_call;
        to->has_several_callers |=
            to->last_caller && to->last_caller != from && from->starts_as_function;
        to->last_caller = from->starts_as_function ? from : to->last_caller;
        CODE_MAP_ADD(map, map->sites, at);
    } else if (is_marked(map, target, MARK_IMPORTS)) {
        CODE_MAP_ADD(map, map->sites, at);
    } else if (to == from && is_call) {
        /* Such a call fetches its own address, as of data that follows it. */
        from->is_doubtful = true;
    } else if (to == from && target == from->start) {
        from->loops_to_start = true;
    } else {
        if (to && to != from && to->starts_as_function && from->starts_as_function)
            from->is_entangled = to->is_entangled = true;
        /* Code without bounds may go on to any function. */
        from->has_pointer_calls |= !to && !is_call;
        if (to && !is_marked(map, target, MARK_INSTRUCTION | MARK_TARGET))
            CODE_MAP_ADD(map, survey->waiting, target);
        set_mark(map, target, MARK_TARGET);
    }
}

static void note_read_of_code(struct code_map *map, uint32_t address)
{
    struct function *function = function_around(map, address);
    if (function)
        function->is_doubtful = true;
}

/* Whether the next few instructions read memory through the register that this one sets. */
static bool is_read_through(const struct code_map *map, uint32_t at, struct shape shape)
{
    enum { MOST_LOOKED_AT = 12 };
    uint32_t pointer = shape.sets & ALL_REGISTERS;
    for (int i = 0; i < MOST_LOOKED_AT && is_code(map, at += shape.length); i++) {
        shape = shape_at(map, at);
        if (shape.reads_memory_at & pointer)
            return true;
        if (shape.flow != FLOW_NEXT || (shape.sets & pointer))
            break;
    }
    return false;
}

static void note_pointer(struct code_map *map, uint32_t at, struct shape shape, uint32_t address)
{
    set_mark(map, address, MARK_POINTED_AT);
    /* In a fixed binary, any large constant may look like an address in some function. */
    if (is_marked(map, address, shape.relative_at ? MARK_POINTED_AT : MARK_FUNCTION) &&
        is_read_through(map, at, shape))
        note_read_of_code(map, address);
}

static void note_operands(struct survey *survey, struct function *function, uint32_t at,
                          struct shape shape)
{
    struct code_map *map = survey->map;
    if (shape.relative_at) {
        uint32_t address = operand_of(map, at, shape);
        /* The linker's `etext` is of use only to gprof, and to one who reads the code. */
        if (address == map->end && !map->is_for_gprof &&
            !symbol_table_bytes(&map->table, address, &(size_t){0}))
            map->refusal = UNCOUNTED_READS_OWN_CODE;
        if (is_code(map, address)) {
            note_pointer(map, at, shape, address);
            if (!shape.is_lea)
                note_read_of_code(map, address);
        } else if (held_import_is_loaded(map, at, shape)) {
            CODE_MAP_ADD(map, map->loads, at);
        } else if (shape.is_lea) {
            CODE_MAP_ADD(map, survey->tables,
                         (struct table_use){(uint32_t)(function - map->functions.at), address});
        }
    }
    if (map->is_fixed && shape.constant_size)
        note_pointer(map, at, shape,
                     number_at(bytes_at(map, at + shape.length - shape.constant_size)));
    if (map->is_fixed && shape.absolute_at) {
        uint32_t address = number_at(bytes_at(map, at + shape.absolute_at));
        set_mark(map, address, MARK_POINTED_AT);
        if (!shape.is_lea && is_marked(map, address, MARK_FUNCTION))
            note_read_of_code(map, address);
    }
}

/* A switch adds an entry of its table to the table's address, or has a table of addresses. */
static bool is_switch(const struct code_map *map, uint32_t at, struct shape shape)
{
    enum { ADD_SIZE = 3, WIDE = 0x48, ADD = 0x01 };
    const uint8_t *before = bytes_at(map, at) - ADD_SIZE;
    return shape.flow == FLOW_POINTER_JUMP && !shape.reads_memory_at &&
           is_marked(map, at - ADD_SIZE, MARK_INSTRUCTION) && (before[0] & 0xf8) == WIDE &&
           before[1] == ADD;
}

static void note_pointer_flow(struct code_map *map, struct function *function, uint32_t at,
                              struct shape shape)
{
    if (shape.relative_at &&
        index_map_get(&map->imports_by_slot, operand_of(map, at, shape)) != NO_INDEX) {
        CODE_MAP_ADD(map, map->sites, at);
        return;
    }
    function->has_pointer_jump |= shape.flow == FLOW_POINTER_JUMP;
    function->has_pointer_calls |= !is_switch(map, at, shape);
}

/* Returns false if another instruction overlaps it. */
static ALWAYS_INLINE bool claim_bytes(struct code_map *map, uint32_t at, size_t length)
{
    uint8_t *marks = marks_at(map, at);
    unsigned found = marks[0];
    marks[0] |= MARK_INSTRUCTION;
    for (size_t i = 1; i < length; i++) {
        found |= marks[i];
        marks[i] |= MARK_INSIDE;
    }
    return !(found & (MARK_INSTRUCTION | MARK_INSIDE));
}

/* Most instructions only compute. This stops before any other, and before a function's last. */
static uint32_t claim_plain_instructions(struct code_map *map, struct function *function,
                                         uint32_t at)
{
    const struct decoder decoder = *map->decoder;
    for (uint32_t end = function->end, link;
         !(*marks_at(map, at) & MARK_INSTRUCTION) &&
         (link = decoder_find(&decoder, bytes_at(map, at), end - at - 1)) & LINK_IS_PLAIN;
         at += link & LINK_LENGTH)
        if (!claim_bytes(map, at, link & LINK_LENGTH))
            function->is_doubtful = true;
    return at;
}

static void follow(struct survey *survey, uint32_t at)
{
    enum { LOCK = 0xf0 };
    struct code_map *map = survey->map;
    struct function *function = function_around(map, at);
    /* glibc jumps over a lock prefix while there is only one thread. */
    if (is_marked(map, at - 1, MARK_INSTRUCTION) && *bytes_at(map, at - 1) == LOCK)
        return;
    while (!(*marks_at(map, at = claim_plain_instructions(map, function, at)) & MARK_INSTRUCTION)) {
        struct shape shape = decoder_read(map->decoder, bytes_at(map, at), function->end - at);
        if (shape.flow == FLOW_INVALID || !claim_bytes(map, at, shape.length)) {
            function->is_doubtful = true;
            return;
        }
        if (shape.distance_size)
            note_branch(survey, function, at, shape);
        else if (shape.flow == FLOW_POINTER_CALL || shape.flow == FLOW_POINTER_JUMP)
            note_pointer_flow(map, function, at, shape);
        if (shape.relative_at || (map->is_fixed && (shape.constant_size || shape.absolute_at)))
            note_operands(survey, function, at, shape);
        if (shape.sets_thread_pointer)
            map->refusal = UNCOUNTED_READS_OWN_CODE;
        if (!flow_goes_on(shape.flow))
            return;
        if ((at += shape.length) == function->end) {
            function->may_run_past_end = true;
            /* A call at the end is to a function that never returns, and a trap may follow it. */
            if (!flow_is_call(shape.flow) && !shape.is_padding)
                unread_run_into(map, at);
            return;
        }
    }
}

static void follow_all_from(struct survey *survey, uint32_t at)
{
    follow(survey, at);
    while (survey->waiting.count > 0)
        follow(survey, survey->waiting.at[--survey->waiting.count]);
}

/* Cases of a switch and handlers of exceptions are reached through tables, and fill the holes. */
static void follow_hidden_paths(struct survey *survey, const struct function *function)
{
    struct code_map *map = survey->map;
    for (uint32_t at = function->start; at < function->end; at++) {
        if (is_marked(map, at, MARK_INSTRUCTION | MARK_INSIDE))
            continue;
        uint32_t code = unread_skip_padding(map, at, function->end);
        if (code < function->end)
            follow_all_from(survey, code);
        at = code;
    }
}

/* A table of distances has no stated end, so it is read for as long as it leads into code. */
static void read_switch_table(struct code_map *map, struct function *function, uint32_t table)
{
    enum { MOST_CASES = 1 << 14 };
    size_t size;
    const uint8_t *entries = symbol_table_bytes(&map->table, table, &size);
    for (size_t i = 0; i < smaller_of(size / sizeof table, MOST_CASES); i++) {
        uint32_t target = table + number_at(entries + i * sizeof table);
        if (!is_marked(map, target, MARK_INSTRUCTION))
            break;
        if (target == function->start)
            function->loops_to_start = true;
        else if (target - function->start < function->end - function->start)
            set_mark(map, target, MARK_TARGET);
    }
}

static void note_early_callees(struct survey *survey, const struct function *caller)
{
    struct code_map *map = survey->map;
    for (uint32_t at = caller->start; at < caller->end; at++) {
        if (!is_marked(map, at, MARK_INSTRUCTION))
            continue;
        struct shape shape = shape_at(map, at);
        struct function *callee =
            shape.distance_size ? function_around(map, target_of(map, at, shape)) : NULL;
        if (callee && !callee->may_run_early) {
            callee->may_run_early = true;
            CODE_MAP_ADD(map, survey->waiting, callee->start);
        }
    }
}

/* The loader calls the resolvers of a program's first binaries before the counter starts. */
static void follow_resolvers(struct survey *survey)
{
    struct code_map *map = survey->map;
    for (uint32_t i = 0; i < map->functions.count; i++) {
        if (map->functions.at[i].is_resolver) {
            map->functions.at[i].may_run_early = true;
            note_early_callees(survey, &map->functions.at[i]);
        }
    }
    while (survey->waiting.count > 0)
        note_early_callees(survey,
                           function_around(map, survey->waiting.at[--survey->waiting.count]));
}

void survey_code(struct code_map *map)
{
    struct survey survey = {.map = map};
    struct function *functions = map->functions.at;
    for (uint32_t i = 0; i < map->functions.count; i++)
        follow_all_from(&survey, functions[i].start);
    for (uint32_t i = 0; i < map->functions.count; i++)
        if (functions[i].has_handlers || functions[i].has_pointer_jump ||
            !functions[i].starts_as_function)
            follow_hidden_paths(&survey, &functions[i]);
    for (uint32_t i = 0; i < survey.tables.count; i++)
        if (functions[survey.tables.at[i].function].has_pointer_jump)
            read_switch_table(map, &functions[survey.tables.at[i].function],
                              survey.tables.at[i].table);
    follow_resolvers(&survey);
    unread_assume_worst(map);
    free(survey.waiting.at);
    free(survey.tables.at);
}
