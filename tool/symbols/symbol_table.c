#include "symbols/symbol_table.h"

#include "profile/arithmetic.h"
#include "symbols/definition.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void symbol_table_close(struct symbol_table *table)
{
    binary_close(table->binary);
    for (uint32_t i = 0; i < table->made_names.count; i++)
        free(table->made_names.at[i]);
    free(table->made_names.at);
    free(table->functions.at);
    free(table->units.at);
    free(table->entries.at);
    index_map_free(&table->entries_by_address);
    index_map_free(&table->units_read);
    *table = (struct symbol_table){.binary = NULL};
}

struct build_id symbol_table_build_id(const struct symbol_table *table)
{
    struct build_id id = {""};
    const unsigned char *bytes;
    GElf_Addr unused;
    int size = dwfl_module_build_id(table->module, &bytes, &unused);
    for (int i = 0; i < size && 2 * (size_t)size < sizeof id.text; i++)
        snprintf(id.text + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return id;
}

/* How many of the items, which begin with a sorted uint64_t, are at or before `value`. */
static uint32_t count_up_to(const void *items, uint32_t count, size_t item_size, uint64_t value)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_size) <= value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
    uint32_t before =
        count_up_to(table->functions.at, table->functions.count, sizeof(struct symbol), offset);
    const struct symbol *last = before > 0 ? &table->functions.at[before - 1] : NULL;
    return last && offset - last->offset < last->size ? last : NULL;
}

static void add_unit_ranges(struct unit *unit, void *context)
{
    struct symbol_table *table = context;
    Dwarf_Addr base, start, end;
    /* The linker leaves the ranges of what it discarded at 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit->top, at, &base, &start, &end)) > 0;)
        if (start != 0 && !ARRAY_APPEND(table->units, (struct unit_range){start, end, *unit}))
            return;
}

static int by_start(const void *left, const void *right)
{
    return compare_numbers(((const struct unit_range *)left)->start,
                           ((const struct unit_range *)right)->start);
}

static int add_entry(Dwarf_Die *function, void *context)
{
    struct symbol_table *table = context;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        uint32_t *index = index_map_slot(&table->entries_by_address, start);
        if (index && *index == NO_INDEX && ARRAY_APPEND(table->entries, *function))
            *index = table->entries.count - 1;
    }
    return DWARF_CB_OK;
}

/* Also gives the function's address, as the debug info numbers it. */
static struct unit *find_unit(struct symbol_table *table, const struct symbol *function,
                              Dwarf_Addr *address)
{
    Dwarf_Addr bias;
    if (!dwfl_module_getdwarf(table->module, &bias))
        return NULL;
    if (!table->has_listed_units && binary_visit_units(table->binary, add_unit_ranges, table) > 0 &&
        table->units.count > 0)
        qsort(table->units.at, table->units.count, sizeof(struct unit_range), by_start);
    table->has_listed_units = true;
    *address = function->offset + table->base - bias;
    uint32_t before =
        count_up_to(table->units.at, table->units.count, sizeof(struct unit_range), *address);
    return before > 0 && *address < table->units.at[before - 1].end
               ? &table->units.at[before - 1].unit
               : NULL;
}

Dwarf_Die *symbol_table_entry(struct symbol_table *table, const struct symbol *function)
{
    Dwarf_Addr address;
    struct unit *unit = find_unit(table, function, &address);
    if (!unit || !unit->entries.addr)
        return NULL;
    uint32_t *was_read = index_map_slot(&table->units_read, (uintptr_t)unit->top.cu);
    if (was_read && *was_read == NO_INDEX) {
        *was_read = 0;
        dwarf_getfuncs(&unit->entries, add_entry, table, 0);
    }
    uint32_t index = index_map_get(&table->entries_by_address, address);
    return index == NO_INDEX ? NULL : &table->entries.at[index];
}

/* Units spell one header in many ways, such as src/../inc/a.h, and its functions are still one. */
static void remove_dots(char *path)
{
    char *out = path;
    for (const char *at = path; *at;) {
        size_t length = 1 + strcspn(at + 1, "/");
        if (length == 3 && strncmp(at, "/..", length) == 0 && path[0] == '/') {
            while (out > path && *--out != '/')
                continue;
        } else if (strncmp(at, "/.", length) != 0) {
            out = (char *)memmove(out, at, length) + length;
        }
        at += length;
    }
    *out = '\0';
}

void source_place_set(struct source_place *place, Dwarf_Die *unit, const char *file, uint32_t line)
{
    Dwarf_Attribute attribute;
    const char *folder =
        unit && file[0] && file[0] != '/'
            ? dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute))
            : NULL;
    /* A relative folder is the work of -fdebug-prefix-map, and libdw has put it in already. */
    bool joins = folder && folder[0] == '/';
    snprintf(place->file, sizeof place->file, "%s%s%s", joins ? folder : "", joins ? "/" : "",
             file);
    remove_dots(place->file);
    place->line = line;
}

void symbol_table_place(struct symbol_table *table, const struct symbol *function,
                        struct source_place *place)
{
    Dwarf_Addr address;
    int line = 0;
    struct unit *unit = find_unit(table, function, &address);
    const char *file = unit ? definition_find(&unit->top, symbol_table_entry(table, function),
                                              address, function->size, &line)
                            : NULL;
    if (file)
        source_place_set(place, &unit->top, file, (uint32_t)line);
    else
        source_place_set(place, NULL, function->unit_name ? function->unit_name : "",
                         (uint32_t)line);
}
