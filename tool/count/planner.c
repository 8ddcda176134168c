#include "count/planner.h"

#include "count/held_imports.h"
#include "count/outline.h"
#include "count/sites.h"
#include "count/starts.h"
#include "count/stubs.h"
#include "count/survey.h"
#include "profile/arithmetic.h"
#include "region/layout.h"

#include <sys/mman.h>

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, HARMLESS_PREFIX = 0x3e };

/* A stub's last jump, to instructions that have yet to be moved. */
struct loose_end {
    uint32_t end;
    const struct function *function;
};

struct planner {
    struct code_map map;
    struct stubs stubs;
    struct index_map stubs_by_edge, islands_by_site;
    struct index_map loose_imports; /* by key_of_import: it may also be called through a register */
    ARRAY_OF(struct loose_end) loose_ends;
    ARRAY_OF(struct patch) patches;
    ARRAY_OF(uint32_t) islands;
    ARRAY_OF(struct segment) segments;
    ARRAY_OF(struct planned_function) functions;
    ARRAY_OF(struct planned_counter) counters;
    ARRAY_OF(char) names;
};

#define ADD(planner, list, ...) CODE_MAP_ADD(&(planner)->map, (planner)->list, __VA_ARGS__)

static uint32_t index_of(const struct planner *planner, const struct function *function)
{
    return (uint32_t)(function - planner->map.functions.at);
}

static uint32_t add_counter(struct planner *planner, enum counter_kind kind, uint32_t caller,
                            uint32_t callee)
{
    ADD(planner, counters, (struct planned_counter){kind, caller, callee});
    return planner->counters.count - 1;
}

static uint64_t key_of_import(const struct planner *planner, struct site site)
{
    return hash_bytes((uint64_t)index_of(planner, site.caller) << 32, site.import->name,
                      strlen(site.import->name));
}

static uint32_t write_import_stub(struct planner *planner, struct site site)
{
    struct import *import = site.import;
    if (import->counter == NO_INDEX) {
        import->counter = add_counter(planner, COUNTER_TARGET, 0, planner->names.count);
        for (size_t i = 0, size = strlen(import->name) + 1; i < size; i++)
            ADD(planner, names, import->name[i]);
    }
    bool is_loose =
        index_map_get(&planner->loose_imports, key_of_import(planner, site)) != NO_INDEX;
    uint32_t counter = add_counter(planner, is_loose ? COUNTER_IMPORT_IN_PART : COUNTER_IMPORT,
                                   index_of(planner, site.caller), import->counter);
    /* The loader itself changes r11 on the way through a linker's stub. */
    uint32_t stub =
        stubs_count(&planner->stubs, (struct count_request){counter, site.linker_stub ? R11 : -1,
                                                            import->slot, import->counter});
    stubs_jump(&planner->stubs, site.needs_linker_stub
                                    ? (struct destination){TO_ADDRESS, site.linker_stub}
                                    : (struct destination){THROUGH_SLOT, import->slot});
    return stub;
}

static uint32_t write_function_stub(struct planner *planner, struct site site)
{
    const struct function *callee = site.callee;
    /* A program that mocks a function writes a jump over its start, which every call must meet. */
    bool meets_start = callee->moved_end != 0 && planner->map.may_patch_itself;
    uint32_t counter = add_counter(planner, meets_start ? COUNTER_BEFORE : COUNTER_EDGE,
                                   index_of(planner, site.caller), index_of(planner, callee));
    uint32_t stub =
        stubs_count(&planner->stubs, (struct count_request){counter, callee->free_register, 0, 0});
    bool goes_to_stub = callee->moved_end != 0 && !meets_start;
    stubs_jump(&planner->stubs,
               (struct destination){goes_to_stub ? TO_STUB : TO_ADDRESS, callee->start});
    if (goes_to_stub)
        ADD(planner, loose_ends, (struct loose_end){planner->stubs.code.count, callee});
    return stub;
}

/* All calls from one function to another share a stub. */
static uint64_t edge_of(const struct planner *planner, struct site site)
{
    uint32_t callee = site.callee        ? site.callee->start
                      : site.linker_stub ? site.linker_stub
                                         : site.import->slot;
    return (uint64_t)index_of(planner, site.caller) << 32 | callee;
}

static uint32_t stub_for(struct planner *planner, struct site site)
{
    uint32_t *stub = index_map_slot(&planner->stubs_by_edge, edge_of(planner, site));
    planner->map.lacks_memory |= !stub;
    if (stub && *stub == NO_INDEX)
        *stub = (site.callee ? write_function_stub : write_import_stub)(planner, site);
    return stub ? *stub : 0;
}

/* The new bytes are `size` of `start`, and then the distance to the stub unless that is 0. */
static void add_patch(struct planner *planner, uint32_t address, const uint8_t *start, size_t size,
                      uint32_t stub)
{
    struct patch patch = {
        address, (uint16_t)(size + (stub ? sizeof stub : 0)), stub != 0, {0}, {0}};
    uint32_t distance = stub - (address + patch.size);
    memcpy(patch.before, bytes_at(&planner->map, address), patch.size);
    memcpy(patch.after, start, size);
    memcpy(patch.after + size, &distance, patch.size - size);
    ADD(planner, patches, patch);
}

static void add_island(struct planner *planner, uint32_t island, uint32_t stub)
{
    add_patch(planner, island, (uint8_t[]){JUMP}, 1, stub);
    ADD(planner, islands, island);
}

static void redirect_site(struct planner *planner, struct site site)
{
    uint32_t end = site.address + site.shape.length;
    uint32_t island =
        site.shape.distance_size == 1 ? index_map_get(&planner->islands_by_site, site.address) : 0;
    bool is_moved = is_marked(&planner->map, site.address, MARK_MOVED);
    if (island == NO_INDEX && !is_moved)
        return;
    uint32_t stub = stub_for(planner, site);
    if (is_moved)
        return;
    if (island != 0) {
        add_patch(planner, end - 1, (uint8_t[]){(uint8_t)(island - end)}, 1, 0);
        add_island(planner, island, stub);
    } else {
        /* One through a slot is a byte longer than a direct one. */
        const uint8_t direct[] = {HARMLESS_PREFIX, flow_is_call(site.shape.flow) ? CALL : JUMP};
        size_t size = site.shape.distance_size ? 0 : sizeof direct;
        add_patch(planner, end - (uint32_t)(size + sizeof stub), direct, size, stub);
    }
}

static void redirect_loads(struct planner *planner)
{
    enum { LEA = 0x8d };
    struct code_map *map = &planner->map;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->loads.count; i++) {
        struct site site = site_of_load(map, map->loads.at[i]);
        if (!site.caller->has_pointer_calls)
            continue;
        if (!site.caller->is_doubtful && !is_marked(map, site.address, MARK_MOVED) &&
            held_import_is_only_called(map, site.address)) {
            map->loads.at[kept++] = site.address;
            continue;
        }
        uint32_t *loose = index_map_slot(&planner->loose_imports, key_of_import(planner, site));
        map->lacks_memory |= !loose;
        if (loose)
            *loose = 0;
    }
    for (uint32_t i = 0; i < kept; i++) {
        uint32_t opcode = map->loads.at[i] + 1;
        add_patch(planner, opcode, (uint8_t[]){LEA, *bytes_at(map, opcode + 1)}, 2,
                  stub_for(planner, site_of_load(map, map->loads.at[i])));
    }
}

static struct destination destination_of(const struct planner *planner, struct site site)
{
    const struct code_map *map = &planner->map;
    if (site.callee || site.import)
        return (struct destination){TO_STUB,
                                    index_map_get(&planner->stubs_by_edge, edge_of(planner, site))};
    if (site.shape.distance_size)
        return (struct destination){TO_ADDRESS, target_of(map, site.address, site.shape)};
    return (struct destination){
        THROUGH_SLOT, site.shape.relative_at ? operand_of(map, site.address, site.shape) : 0};
}

static void redirect_start(struct planner *planner, struct function *function)
{
    struct stubs *stubs = &planner->stubs;
    bool is_edge = starts_count_one_edge(&planner->map, function);
    uint32_t counter = add_counter(planner, is_edge ? COUNTER_EDGE : COUNTER_START,
                                   is_edge ? index_of(planner, function->short_caller) : 0,
                                   index_of(planner, function));
    uint32_t stub =
        stubs_count(stubs, (struct count_request){counter, function->free_register, 0, 0});
    function->body = stubs->code.count;
    struct site last = {0};
    for (uint32_t at = function->start; at < function->moved_end; at += last.shape.length) {
        last = site_at(&planner->map, at);
        stubs_move(stubs, &planner->map, at, destination_of(planner, last));
    }
    if (flow_goes_on(last.shape.flow) && !flow_is_call(last.shape.flow))
        stubs_resume(stubs, function->moved_end);
    if (function->island == 0) {
        add_patch(planner, function->start, (uint8_t[]){JUMP}, 1, stub);
        return;
    }
    add_patch(planner, function->start,
              (uint8_t[]){SHORT_JUMP, (uint8_t)(function->island - (function->start + 2))}, 2, 0);
    add_island(planner, function->island, stub);
}

static void jump_over_islands(struct planner *planner, const struct function *function)
{
    uint32_t at = function->end;
    while (at < function->padding_end && !is_marked(&planner->map, at, MARK_MOVED))
        at++;
    if (function->may_run_past_end && at < function->padding_end)
        add_patch(planner, function->end,
                  (uint8_t[]){SHORT_JUMP,
                              (uint8_t)(function->padding_end - function->end - SHORT_JUMP_SIZE)},
                  SHORT_JUMP_SIZE, 0);
}

static void describe_function(struct planner *planner, const struct function *function)
{
    bool is_counted = !function->is_piece && !function->may_run_early &&
                      (function->moved_end != 0 || !starts_need_counter(&planner->map, function));
    ADD(planner, functions,
        (struct planned_function){
            function->start, function->end, is_counted ? 0 : UNCOUNTED_NO_ROOM,
            (function->is_piece && !function->is_called) || function->is_resolver,
            function->has_pointer_calls, function->has_unplaced_calls || function->may_run_early});
}

static int by_number(const void *left, const void *right)
{
    return compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void redirect_all(struct planner *planner)
{
    struct code_map *map = &planner->map;
    starts_choose(map, &planner->islands_by_site);
    stubs_start(&planner->stubs);
    redirect_loads(planner);
    for (uint32_t i = 0; i < map->sites.count; i++)
        redirect_site(planner, site_in_list(map, i));
    for (uint32_t i = 0; i < map->functions.count; i++) {
        if (map->functions.at[i].moved_end != 0)
            redirect_start(planner, &map->functions.at[i]);
        jump_over_islands(planner, &map->functions.at[i]);
        describe_function(planner, &map->functions.at[i]);
    }
    for (uint32_t i = 0; i < planner->loose_ends.count; i++)
        stubs_redirect(&planner->stubs, planner->loose_ends.at[i].end,
                       planner->loose_ends.at[i].function->body);
    ARRAY_SORT(planner->islands, by_number);
}

static void read_segments(struct planner *planner, struct plan *plan)
{
    GElf_Phdr segment;
    uint64_t start = UINT32_MAX;
    uint64_t end = 0;
    for (int i = 0; gelf_getphdr(planner->map.table.elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        uint32_t protection = PROT_READ | PROT_EXEC | (segment.p_flags & PF_W ? PROT_WRITE : 0U);
        start = smaller_of(start, segment.p_vaddr);
        end = larger_of(end, segment.p_vaddr + segment.p_memsz);
        if (segment.p_flags & PF_X)
            ADD(planner, segments,
                (struct segment){(uint32_t)segment.p_vaddr,
                                 (uint32_t)(segment.p_vaddr + segment.p_filesz),
                                 (uint32_t)segment.p_offset, protection});
    }
    plan->start = (uint32_t)start;
    plan->end = (uint32_t)smaller_of(end, UINT32_MAX);
}

#define PART(array)                                                                                \
    {                                                                                              \
        (array).at, (array).count, sizeof *(array).at                                              \
    }

static struct plan *pack(const struct planner *planner, struct plan head)
{
    const struct {
        const void *items;
        uint32_t count;
        size_t item_size;
    } parts[PLAN_PARTS] = {[PLAN_STUBS] = PART(planner->stubs.code),
                           [PLAN_LINKS] = PART(planner->stubs.links),
                           [PLAN_PATCHES] = PART(planner->patches),
                           [PLAN_SEGMENTS] = PART(planner->segments),
                           [PLAN_ORIGINS] = PART(planner->stubs.origins),
                           [PLAN_ISLANDS] = PART(planner->islands),
                           [PLAN_FUNCTIONS] = PART(planner->functions),
                           [PLAN_COUNTERS] = PART(planner->counters),
                           [PLAN_NAMES] = PART(planner->names)};
    uint64_t size = sizeof head;
    for (size_t i = 0; i < PLAN_PARTS; i++) {
        head.parts[i] = (struct plan_list){(uint32_t)size, parts[i].count};
        size += round_up_to(parts[i].count * parts[i].item_size, sizeof(uint64_t));
    }
    struct plan *plan = size <= UINT32_MAX / LINK_KINDS ? calloc(size, 1) : NULL;
    if (!plan)
        return NULL;
    *plan = head;
    plan->size = (uint32_t)size;
    for (size_t i = 0; i < PLAN_PARTS; i++)
        if (parts[i].count > 0)
            memcpy((char *)plan + head.parts[i].offset, parts[i].items,
                   parts[i].count * parts[i].item_size);
    return plan;
}

struct plan *planner_make(Elf *binary, struct decoder *decoder)
{
    struct planner planner = {.map = {.table.elf = binary, .decoder = decoder}};
    struct code_map *map = &planner.map;
    struct plan head = {0};
    outline_read(map);
    if (!map->refusal)
        survey_code(map);
    if (!map->refusal && !map->lacks_memory) {
        redirect_all(&planner);
        read_segments(&planner, &head);
    }
    head.refusal = map->refusal;
    struct plan *plan =
        map->lacks_memory || planner.stubs.lacks_memory ? NULL : pack(&planner, head);
    outline_free(map);
    stubs_free(&planner.stubs);
    index_map_free(&planner.stubs_by_edge);
    index_map_free(&planner.islands_by_site);
    index_map_free(&planner.loose_imports);
    free(planner.loose_ends.at);
    free(planner.patches.at);
    free(planner.islands.at);
    free(planner.segments.at);
    free(planner.functions.at);
    free(planner.counters.at);
    free(planner.names.at);
    return plan;
}
