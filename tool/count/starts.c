#include "count/starts.h"

#include "count/liveness.h"
#include "count/plan.h"
#include "count/sites.h"

static bool uses_red_zone(const struct code_map *map, const struct function *function)
{
    for (uint32_t at = function->start; at < function->end; at++) {
        size_t offset_at =
            is_marked(map, at, MARK_INSTRUCTION) ? shape_at(map, at).stack_offset_at : 0;
        if (offset_at && bytes_at(map, at)[offset_at] > INT8_MAX)
            return true;
    }
    return false;
}

/*
 * In a stripped binary, a cold piece looks like a function that is only jumped to. Its owner may
 * keep values below the stack pointer, where a stub would save a register.
 */
static void judge_function(const struct code_map *map, struct function *function)
{
    bool is_certain = function->is_called || function->has_several_callers ||
                      (function->is_named && !function->is_named_cold) ||
                      is_marked(map, function->start, MARK_POINTED_AT);
    bool is_likely = !function->is_named_cold && !function->is_entangled &&
                     (function->has_tail_calls || !function->has_branches_back);
    function->is_piece = !function->starts_as_function || !(is_certain || is_likely) ||
                         !liveness_flags_are_free(map, function);
    if (function->is_piece)
        return;
    function->free_register = (int8_t)liveness_free_register(map, function);
    if (function->free_register >= 0)
        return;
    bool may_be_in_table = function->is_entangled && !function->is_called && !function->is_named;
    function->is_piece =
        may_be_in_table ||
        (!is_certain && (!function->last_caller || uses_red_zone(map, function->last_caller)));
}

bool starts_need_counter(const struct code_map *map, const struct function *function)
{
    return !function->is_piece &&
           (function->is_reached_unseen || function->short_caller ||
            !function->has_counted_callers || is_marked(map, function->start, MARK_POINTED_AT));
}

/* A call's return address would be in the stub, unless the stub pushes the true one itself. */
static bool can_move(struct shape shape, bool may_call)
{
    bool is_plain_call = shape.flow == FLOW_CALL || shape.relative_at;
    return flow_is_call(shape.flow) ? may_call && is_plain_call
                                    : shape.flow != FLOW_INVALID && shape.flow != FLOW_ODD_BRANCH &&
                                          shape.flow != FLOW_TRAP && !shape.uses_kernel;
}

/* Returns the end of the instructions that must move to make so much room, or 0 if they cannot. */
static uint32_t find_room(const struct code_map *map, const struct function *function,
                          uint32_t size, bool may_call)
{
    uint32_t wanted = function->start + size;
    uint32_t at = function->start;
    for (bool goes_on = true; goes_on && at < wanted;) {
        if (at == function->end)
            return 0;
        struct shape shape = shape_at(map, at);
        if (!can_move(shape, may_call) || (flow_is_call(shape.flow) && at + shape.length < wanted))
            return 0;
        goes_on = flow_goes_on(shape.flow);
        at += shape.length;
    }
    for (uint32_t inside = function->start + 1; inside < larger_of(at, wanted); inside++) {
        /* Data that only looks like a pointer may point into the middle of an instruction. */
        bool is_way_in =
            is_marked(map, inside, MARK_TARGET) ||
            (is_marked(map, inside, MARK_POINTED_AT) && !is_marked(map, inside, MARK_INSIDE));
        if (is_way_in || (inside >= at && !is_marked(map, inside, MARK_FREE)))
            return 0;
    }
    return at;
}

static void take_bytes(struct code_map *map, uint32_t start, uint32_t end)
{
    for (uint32_t at = start; at < end; at++)
        *marks_at(map, at) = (uint8_t)((*marks_at(map, at) & ~MARK_FREE) | MARK_MOVED);
}

/* Room for a far jump in the padding, which a short jump that ends at `from` can reach; or 0. */
static uint32_t take_island(struct code_map *map, uint32_t from)
{
    uint32_t run = 0;
    for (uint32_t at = from + INT8_MAX + JUMP_SIZE;
         at-- > from + (uint32_t)INT8_MIN && at >= map->start;) {
        run = is_marked(map, at, MARK_FREE) ? run + 1 : 0;
        if (run == JUMP_SIZE) {
            take_bytes(map, at, at + JUMP_SIZE);
            return at;
        }
    }
    return 0;
}

static bool try_start(struct code_map *map, struct function *function, uint32_t size, bool may_call)
{
    uint32_t end = find_room(map, function, size, may_call);
    if (end == 0 ||
        (size < JUMP_SIZE && !(function->island = take_island(map, function->start + size))))
        return false;
    take_bytes(map, function->start, (uint32_t)larger_of(end, function->start + size));
    function->moved_end = end;
    return true;
}

/* The plain way comes first for all, since it may need the padding that islands would take. */
static void make_room_at_starts(struct code_map *map)
{
    static const struct {
        uint32_t size;
        bool may_call; /* which is slow, since the CPU then mispredicts returns */
    } ways[] = {{JUMP_SIZE, false}, {SHORT_JUMP_SIZE, false}, {JUMP_SIZE, true}};
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        for (uint32_t i = 0; i < map->functions.count; i++) {
            struct function *function = &map->functions.at[i];
            if (function->moved_end == 0 && !function->is_doubtful && !function->loops_to_start &&
                !function->is_resolver && starts_need_counter(map, function))
                try_start(map, function, ways[way].size, ways[way].may_call);
        }
    }
}

static void leave_uncounted(struct site site)
{
    site.caller->has_unplaced_calls = true;
    if (site.callee)
        site.callee->is_reached_unseen = true;
}

/* Returns whether it has one. */
static bool give_island(struct code_map *map, struct site site, struct index_map *islands)
{
    uint32_t island = take_island(map, site.address + site.shape.length);
    uint32_t *slot = island ? index_map_slot(islands, site.address) : NULL;
    if (slot)
        *slot = island;
    else if (site.callee &&
             (!site.callee->short_caller || site.callee->short_caller == site.caller))
        site.callee->short_caller = site.caller;
    else
        leave_uncounted(site);
    return slot != NULL;
}

bool starts_count_one_edge(const struct code_map *map, const struct function *function)
{
    return function->short_caller && function->moved_end != 0 && !function->is_reached_unseen &&
           !is_marked(map, function->start, MARK_POINTED_AT) && !map->may_patch_itself;
}

typedef ARRAY_OF(struct site) site_list;

static void place_short_jumps(struct code_map *map, site_list jumps, struct index_map *islands)
{
    site_list stranded = {jumps.at, 0, 0};
    for (uint32_t i = 0; i < jumps.count; i++)
        if (!is_marked(map, jumps.at[i].address, MARK_MOVED) &&
            !give_island(map, jumps.at[i], islands))
            stranded.at[stranded.count++] = jumps.at[i];
    make_room_at_starts(map);
    for (uint32_t i = 0; i < stranded.count; i++)
        if (!stranded.at[i].callee || !starts_count_one_edge(map, stranded.at[i].callee))
            stranded.at[i].caller->has_unplaced_calls = true;
}

void starts_choose(struct code_map *map, struct index_map *islands)
{
    for (uint32_t i = 0; i < map->functions.count; i++)
        judge_function(map, &map->functions.at[i]);
    uint32_t kept = 0;
    site_list short_jumps = {NULL, 0, 0};
    for (uint32_t i = 0; i < map->sites.count; i++) {
        struct site site = site_in_list(map, i);
        if (!site.callee && !site.import)
            continue;
        if (site.caller->is_doubtful) {
            leave_uncounted(site);
            continue;
        }
        if (site.callee)
            site.callee->has_counted_callers = true;
        if (site.shape.distance_size == 1)
            CODE_MAP_ADD(map, short_jumps, site);
        map->sites.at[kept++] = site.address;
    }
    map->sites.count = kept;
    make_room_at_starts(map);
    place_short_jumps(map, short_jumps, islands);
    free(short_jumps.at);
}
