#include "count/held_imports.h"

/* rbx, rbp, and r12 to r15: a callee gives them back, and does not look at them. */
enum { KEPT_REGISTERS = 0xf028 };

bool held_import_is_loaded(const struct code_map *map, uint32_t address, struct shape shape)
{
    enum { SIZE = 7, WIDE = 0x48, LOAD = 0x8b };
    const uint8_t *bytes = bytes_at(map, address);
    return shape.relative_at && shape.length == SIZE && (bytes[0] & 0xf8) == WIDE &&
           bytes[1] == LOAD &&
           index_map_get(&map->imports_by_slot, operand_of(map, address, shape)) != NO_INDEX;
}

struct trace {
    const struct code_map *map;
    const struct function *function;
    uint32_t held; /* the register's bit */
    uint32_t steps_left, fork_count;
    uint32_t forks[64]; /* each is followed once */
    bool is_called;
};

static bool add_fork(struct trace *trace, uint32_t target)
{
    for (uint32_t i = 0; i < trace->fork_count; i++)
        if (trace->forks[i] == target)
            return true;
    if (trace->fork_count == COUNT_OF(trace->forks))
        return false;
    trace->forks[trace->fork_count++] = target;
    return true;
}

/* Follows one path until the register gets another value. */
static bool is_only_called_from(struct trace *trace, uint32_t at)
{
    const struct function *function = trace->function;
    for (; trace->steps_left > 0 && at - function->start < function->end - function->start;
         trace->steps_left--) {
        struct shape shape = shape_at(trace->map, at);
        bool is_by_pointer = shape.flow == FLOW_POINTER_CALL || shape.flow == FLOW_POINTER_JUMP;
        bool calls_it = is_by_pointer && (shape.reads & ~shape.reads_memory_at & trace->held);
        trace->is_called |= calls_it;
        if ((shape.reads & trace->held) && !calls_it)
            return false;
        if ((shape.sets & trace->held) || shape.flow == FLOW_TRAP)
            return true;
        if (shape.distance_size && shape.flow != FLOW_CALL &&
            !add_fork(trace, target_of(trace->map, at, shape)))
            return false;
        if (!flow_goes_on(shape.flow))
            return shape.flow == FLOW_JUMP;
        if ((at += shape.length) == function->end)
            return flow_is_call(shape.flow);
    }
    return false;
}

bool held_import_is_only_called(const struct code_map *map, uint32_t address)
{
    enum { MOST_STEPS = 2000 };
    struct shape load = shape_at(map, address);
    struct trace trace = {map,
                          function_around(map, address),
                          load.sets & KEPT_REGISTERS,
                          MOST_STEPS,
                          1,
                          {address + load.length},
                          false};
    /* Any call may lead on to a handler, which no branch shows. */
    bool is_unseen = trace.held != 0 && trace.function && !trace.function->has_handlers;
    for (uint32_t i = 0; is_unseen && i < trace.fork_count; i++)
        is_unseen = is_only_called_from(&trace, trace.forks[i]);
    return is_unseen && trace.is_called;
}
