#include "sample/counts/counted_zones.h"

#include "symbols/function_at.h"

#include <stdlib.h>

static bool has_memory(struct counted_zones *zones, bool had_enough)
{
    return builder_has_memory(zones->code->modules->builder, had_enough);
}

static const struct planned_function *planned_function_at(const struct plan *plan, uint64_t address)
{
    const struct planned_function *functions = plan_part(plan, PLAN_FUNCTIONS);
    uint32_t before = plan_count_up_to(plan, PLAN_FUNCTIONS, sizeof *functions, address);
    return before > 0 && address < functions[before - 1].end ? &functions[before - 1] : NULL;
}

static void learn(struct counted_zones *zones, uint32_t zone, const struct module *module,
                  uint64_t address)
{
    if (!has_memory(zones, ARRAY_FILL(zones->facts, zone + 1)) ||
        zone == modules_own_zone(zones->code->modules))
        return;
    struct zone_facts *facts = &zones->facts.at[zone];
    const struct planned_function *function =
        module->plan ? planned_function_at(module->plan, address) : NULL;
    facts->module = module;
    if (!function)
        return;
    facts->has_pointer_calls |= function->has_pointer_calls;
    facts->has_unplaced_calls |= function->has_unplaced_calls;
    facts->is_planned |= !function->is_piece;
    if (!function->is_piece && function->uncounted != 0)
        facts->uncounted = function->uncounted;
}

static uint32_t zone_at(struct counted_zones *zones, struct module *module, uint64_t address)
{
    uint32_t *zone =
        index_map_slot(&zones->zones_by_address, hash_with((uintptr_t)module, address));
    if (!has_memory(zones, zone != NULL))
        return NO_INDEX;
    if (*zone == NO_INDEX &&
        (*zone = modules_zone_at(zones->code->modules, module, address)) != NO_INDEX)
        learn(zones, *zone, module, address);
    return *zone;
}

enum chore { CHORE_UNCOUNTED_FUNCTIONS, CHORE_EXPORTS };

static bool is_first_time(struct counted_zones *zones, const struct module *module,
                          enum chore chore)
{
    uint32_t *done = index_map_slot(&zones->done_for_module, (uintptr_t)module + chore);
    bool is_first = has_memory(zones, done != NULL) && *done == NO_INDEX;
    if (is_first)
        *done = 0;
    return is_first;
}

/* One of these may share a zone with a counted function, and run without ever being sampled. */
static void learn_uncounted_functions(struct counted_zones *zones, struct module *module)
{
    const struct planned_function *functions = plan_part(module->plan, PLAN_FUNCTIONS);
    for (uint32_t i = 0; i < module->plan->parts[PLAN_FUNCTIONS].count; i++)
        if (functions[i].uncounted != 0 && !functions[i].is_piece)
            zone_at(zones, module, functions[i].start);
}

static uint32_t start_of(const struct member *member, uint32_t function)
{
    return ((const struct planned_function *)plan_part(member->applied.plan,
                                                       PLAN_FUNCTIONS))[function]
        .start;
}

/* An equal file at the same path has the same zones, which then lack these calls. */
static void note_lost(struct counted_zones *zones, const struct module *module, uint32_t address)
{
    uint32_t *binary = index_map_slot(&zones->lost_binaries, module->binary.module);
    uint32_t *function =
        index_map_slot(&zones->lost_functions, (uint64_t)module->binary.module << 32 | address);
    if (has_memory(zones, binary && function)) {
        zones->lost_count += *function == NO_INDEX;
        *binary = *function = 0;
    }
}

uint32_t counted_zones_function(struct counted_zones *zones, const struct member *member,
                                uint32_t function)
{
    if (is_first_time(zones, member->module, CHORE_UNCOUNTED_FUNCTIONS))
        learn_uncounted_functions(zones, member->module);
    uint32_t zone = zone_at(zones, member->module, start_of(member, function));
    if (zone == NO_INDEX)
        note_lost(zones, member->module, start_of(member, function));
    return zone;
}

bool counted_zones_is_part(struct counted_zones *zones, const struct member *member,
                           uint32_t function)
{
    struct symbol_table *table = &member->module->binary.table;
    const char *name =
        modules_file(zones->code->modules, member->module, 0)
            ? function_at(table, symbol_table_offset(table, start_of(member, function))).name
            : NULL;
    return name && (strstr(name, ".part.") || strstr(name, ".cold"));
}

static uint64_t key_of_export(const struct module *module, const char *name)
{
    return hash_bytes((uintptr_t)module, name, strlen(name));
}

static void list_exports(struct counted_zones *zones, struct module *module)
{
    enum { OLD_VERSION = 0x8000 };
    Elf *elf = modules_file(zones->code->modules, module, 0);
    Elf_Data *symbols = NULL;
    Elf_Data *versions = NULL;
    GElf_Shdr header;
    size_t names = 0;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        versions = header.sh_type == SHT_GNU_versym ? elf_getdata(section, NULL) : versions;
        symbols = header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : symbols;
        names = header.sh_type == SHT_DYNSYM ? header.sh_link : names;
    }
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        GElf_Versym version = 0;
        gelf_getversym(versions, i, &version);
        const char *name =
            symbol.st_shndx != SHN_UNDEF ? elf_strptr(elf, names, symbol.st_name) : NULL;
        uint32_t *address =
            name ? index_map_slot(&zones->exports_by_name, key_of_export(module, name)) : NULL;
        if (address && (*address == NO_INDEX || !(version & OLD_VERSION)))
            *address = (uint32_t)symbol.st_value;
    }
}

/* Returns NO_INDEX if it has none of that name. lapse's own wrappers only pass a call on. */
static uint32_t address_of_export(struct counted_zones *zones, struct module *module,
                                  const char *name)
{
    if (module->role == MODULE_COUNTER || module->role == MODULE_AGENT)
        return NO_INDEX;
    if (is_first_time(zones, module, CHORE_EXPORTS))
        list_exports(zones, module);
    return index_map_get(&zones->exports_by_name, key_of_export(module, name));
}

enum likelihood { RULED_OUT, BY_NAME, BY_PLACE, BY_ADDRESS, BY_OWN_ADDRESS };

/*
 * A binary that was unloaded may have had the same place. An IFUNC's target is not its symbol's
 * address. And at the first call of a lazy import, its slot still leads to the caller's own stubs.
 */
static enum likelihood find_export(struct counted_zones *zones, const struct member *member,
                                   const struct member *from, const char *name, uint64_t *address)
{
    uint64_t own = *address - member->applied.bias;
    bool is_inside = *address >= member->applied.bias && *address < member->dynamic;
    uint32_t exported = name[0]          ? address_of_export(zones, member->module, name)
                        : member == from ? (uint32_t)own
                                         : NO_INDEX;
    if (exported == NO_INDEX)
        return RULED_OUT;
    if (!is_inside ||
        (member == from && own != exported && !planned_function_at(from->applied.plan, own))) {
        *address = exported;
        return BY_NAME;
    }
    *address = own;
    return own != exported ? BY_PLACE : member == from ? BY_OWN_ADDRESS : BY_ADDRESS;
}

uint32_t counted_zones_import(struct counted_zones *zones, uint32_t family,
                              const struct member *from, const char *name, uint64_t target)
{
    enum likelihood best = RULED_OUT;
    struct module *module = NULL;
    uint64_t found = 0;
    /* The first pass spares opening binaries that lie elsewhere. */
    for (int pass = 0; pass < 2 && best <= BY_NAME; pass++) {
        best = RULED_OUT;
        for (const struct member *at = NULL; (at = counted_code_next(zones->code, family, at));) {
            uint64_t address = target;
            bool is_worth_a_look =
                pass == 0 ? target >= at->applied.bias && target < at->dynamic : best == RULED_OUT;
            enum likelihood likelihood =
                is_worth_a_look ? find_export(zones, at, from, name, &address) : RULED_OUT;
            if (likelihood > best) {
                best = likelihood;
                module = at->module;
                found = address;
            }
        }
    }
    return best == RULED_OUT ? NO_INDEX : zone_at(zones, module, found);
}

void counted_zones_add_sampled(struct counted_zones *zones)
{
    const struct modules *modules = zones->code->modules;
    for (; zones->points_seen < modules->points.count; zones->points_seen++) {
        const struct code_point *point = &modules->points.at[zones->points_seen];
        if (point->module)
            learn(zones, point->zone, point->module, point->address);
    }
    has_memory(zones, ARRAY_FILL(zones->facts, modules->builder->profile->zones.count));
}

uint32_t counted_zones_reason(const struct counted_zones *zones, uint32_t zone)
{
    const struct zone_facts *facts = zone < zones->facts.count ? &zones->facts.at[zone] : NULL;
    const struct exchange *exchange = zones->code->server->exchange;
    if (!facts || !facts->module || facts->module->role == MODULE_VDSO ||
        facts->module->role == MODULE_AGENT)
        return UNCOUNTED_NOT_LOADED;
    if (facts->module->uncounted != 0)
        return facts->module->uncounted;
    if (index_map_get(&zones->lost_binaries, facts->module->binary.module) != NO_INDEX)
        return UNCOUNTED_FILE_GONE;
    if (!exchange || load_relaxed(&exchange->has_lost_counts))
        return UNCOUNTED_REFUSED;
    return !facts->module->plan ? UNCOUNTED_OUT_OF_REACH
           : !facts->is_planned ? UNCOUNTED_NO_BOUNDS
                                : facts->uncounted;
}

void counted_zones_free(struct counted_zones *zones)
{
    free(zones->facts.at);
    index_map_free(&zones->partial_edges);
    index_map_free(&zones->lost_functions);
    index_map_free(&zones->lost_binaries);
    index_map_free(&zones->zones_by_address);
    index_map_free(&zones->exports_by_name);
    index_map_free(&zones->done_for_module);
}
