#include "sample/modules.h"

#include "symbols/demangle.h"
#include "symbols/whereabouts.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t name_module(struct builder *builder, const char *path, const char *build_id)
{
    char name[PATH_MAX + sizeof(struct build_id)];
    int length = snprintf(name, sizeof name, "%.*s%c%s", PATH_MAX - 1, path, '\0', build_id);
    return builder_text(builder, (struct text){name, (size_t)length});
}

struct module *modules_find(struct modules *modules, const char *path, const char *build_id)
{
    uint32_t name = name_module(modules->builder, path, build_id);
    uint32_t *index = index_map_slot(&modules->by_name, name);
    if (!index || *index != NO_INDEX)
        return index ? modules->list.at[*index] : NULL;
    struct module *module = calloc(1, sizeof *module);
    if (!module || !ARRAY_APPEND(modules->list, module)) {
        free(module);
        return NULL;
    }
    module->name = name;
    *index = modules->list.count - 1;
    return module;
}

static void look_for_module(struct modules *modules, struct module *module, uint32_t pid)
{
    struct whereabouts found;
    struct text name = modules->builder->profile->texts.at[module->name];
    module->is_looked_for = true;
    if (whereabouts_find(&found, name, pid, &module->table))
        module->name =
            name_module(modules->builder, name.bytes, symbol_table_build_id(&module->table).text);
}

/* `bias` turns the result into libdw's address. */
static uint64_t address_of_offset(const struct module *module, uint64_t offset, uint64_t *bias)
{
    Elf *elf = module->table.binary ? dwfl_module_getelf(module->table.module, bias) : NULL;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

static struct text known_text(const char *string)
{
    return string && string[0] ? text_of_string(string) : (struct text){NULL, 0};
}

static uint32_t add_named_function(struct modules *modules, struct module *module,
                                   const struct symbol *function)
{
    struct source_place place;
    symbol_table_place(&module->table, function, &place);
    char *full_name = symbol_full_name(function->name);
    char *name = full_name ? symbol_zone_name(function->name, full_name) : NULL;
    uint32_t zone = builder_function(
        modules->builder,
        (struct function_names){text_of_string(name ? name : function->name), known_text(full_name),
                                known_text(place.file),
                                modules->builder->profile->texts.at[module->name], place.line});
    free(name);
    free(full_name);
    return zone;
}

static uint32_t add_unnamed_function(struct modules *modules, const struct module *module,
                                     uint64_t start)
{
    char name[128];
    struct text binary = modules->builder->profile->texts.at[module->name];
    snprintf(name, sizeof name, "%.100s+0x%" PRIx64, basename(binary.bytes), start);
    return builder_function(
        modules->builder, (struct function_names){.name = text_of_string(name), .binary = binary});
}

/* `offset` is from the module's first mapped page. */
static uint32_t find_zone(struct modules *modules, struct module *module, uint64_t offset)
{
    const struct symbol *function = symbol_table_find(&module->table, offset);
    uint64_t start = function ? function->offset : offset;
    uint32_t *zone = index_map_slot(&module->zones_by_start, start);
    if (zone && *zone == NO_INDEX)
        *zone = function ? add_named_function(modules, module, function)
                         : add_unnamed_function(modules, module, start);
    return zone ? *zone : NO_INDEX;
}

static struct rule find_rule(const struct module *module, uint64_t address)
{
    struct rule rule = {.kind = RULE_FRAME_POINTER};
    Dwarf_Addr bias;
    if (CPU_CAN_UNWIND && module->table.binary &&
        !rule_find(&rule, dwfl_module_eh_cfi(module->table.module, &bias), address))
        rule_find(&rule, dwfl_module_dwarf_cfi(module->table.module, &bias), address);
    return rule;
}

uint32_t modules_point(struct modules *modules, struct module *module, uint64_t file_offset,
                       uint32_t pid)
{
    uint32_t *index = index_map_slot(&module->points_by_offset, file_offset);
    if (!index || *index != NO_INDEX)
        return index ? *index : NO_INDEX;
    if (!module->is_looked_for)
        look_for_module(modules, module, pid);
    uint64_t bias = 0;
    struct code_point point = {.address = address_of_offset(module, file_offset, &bias)};
    point.zone = find_zone(modules, module, point.address + bias - module->table.base);
    point.rule = find_rule(module, point.address);
    if (point.zone != NO_INDEX && ARRAY_APPEND(modules->points, point))
        return *index = modules->points.count - 1;
    rule_free(&point.rule);
    return NO_INDEX;
}

void modules_free(struct modules *modules)
{
    for (uint32_t i = 0; i < modules->points.count; i++)
        rule_free(&modules->points.at[i].rule);
    for (uint32_t i = 0; i < modules->list.count; i++) {
        struct module *module = modules->list.at[i];
        symbol_table_close(&module->table);
        index_map_free(&module->points_by_offset);
        index_map_free(&module->zones_by_start);
        free(module);
    }
    free(modules->list.at);
    free(modules->points.at);
    free(modules->inlined_zones.at);
    index_map_free(&modules->by_name);
}
