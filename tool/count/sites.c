#include "count/sites.h"

static struct import *import_of(const struct code_map *map, uint32_t address, struct shape shape)
{
    uint32_t index = shape.relative_at
                         ? index_map_get(&map->imports_by_slot, operand_of(map, address, shape))
                         : NO_INDEX;
    return index == NO_INDEX ? NULL : &map->imports.at[index];
}

/* An endbr64 may come before its jump, and mold's stubs also set r11. */
static void read_linker_stub(const struct code_map *map, struct site *site)
{
    enum { MOST_INSTRUCTIONS = 3 };
    uint32_t at = site->linker_stub;
    for (int i = 0; i < MOST_INSTRUCTIONS && is_marked(map, at, MARK_IMPORTS); i++) {
        struct shape shape = shape_at(map, at);
        if (shape.flow == FLOW_POINTER_JUMP)
            site->import = import_of(map, at, shape);
        if (shape.flow != FLOW_NEXT)
            return;
        site->needs_linker_stub |= (shape.reads | shape.sets) != 0;
        at += shape.length;
    }
}

struct site site_at(const struct code_map *map, uint32_t address)
{
    enum { PLAIN_SIZE = 6 };
    struct site site = {address, shape_at(map, address), .caller = function_around(map, address)};
    if (site.shape.flow == FLOW_POINTER_CALL || site.shape.flow == FLOW_POINTER_JUMP) {
        site.import = site.shape.length == PLAIN_SIZE ? import_of(map, address, site.shape) : NULL;
        return site;
    }
    if (site.shape.distance_size == 0)
        return site;
    uint32_t target = target_of(map, address, site.shape);
    struct function *callee = function_starting_at(map, target);
    if (!callee && is_marked(map, target, MARK_IMPORTS)) {
        site.linker_stub = target;
        read_linker_stub(map, &site);
    }
    if (callee && !callee->is_piece && (callee != site.caller || site.shape.flow == FLOW_CALL))
        site.callee = callee;
    return site;
}

struct site site_of_load(const struct code_map *map, uint32_t address)
{
    struct shape shape = shape_at(map, address);
    return (struct site){address, shape, function_around(map, address),
                         .import = import_of(map, address, shape)};
}

struct site site_in_list(const struct code_map *map, uint32_t index)
{
    enum { AHEAD = 16 };
    uint32_t later = map->sites.at[smaller_of(index + AHEAD, map->sites.count - 1)];
    __builtin_prefetch(bytes_at(map, later));
    __builtin_prefetch(marks_at(map, later));
    return site_at(map, map->sites.at[index]);
}
