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
    free(table->labels.at);
    free(table->resolvers.at);
    free(table->unnamed.at);
    free(table->inferred.at);
    free(table->units.at);
    free(table->entries.at);
    index_map_free(&table->entries_by_address);
    index_map_free(&table->units_read);
    *table = (struct symbol_table){.binary = NULL};
}

struct build_id build_id_of_bytes(const unsigned char *bytes, ptrdiff_t size)
{
    struct build_id id = {""};
    for (ptrdiff_t i = 0; i < size && 2 * (size_t)size < sizeof id.text; i++)
        snprintf(id.text + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return id;
}

struct build_id symbol_table_build_id(const struct symbol_table *table)
{
    const unsigned char *bytes = NULL;
    GElf_Addr unused;
    int size = dwfl_module_build_id(table->module, &bytes, &unused);
    return build_id_of_bytes(bytes, size);
}

bool symbol_table_address_of_byte(const struct symbol_table *table, uint64_t file_offset,
                                  uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(table->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz) {
            *address = file_offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

const uint8_t *symbol_table_bytes(const struct symbol_table *table, uint64_t address, size_t *size)
{
    size_t file_size;
    const char *file = elf_rawfile(table->elf, &file_size);
    GElf_Phdr segment;
    *size = 0;
    for (int i = 0; file && gelf_getphdr(table->elf, i, &segment); i++) {
        uint64_t distance = address - segment.p_vaddr;
        uint64_t at = segment.p_offset + distance;
        if (segment.p_type == PT_LOAD && distance < segment.p_filesz && at < file_size) {
            *size = (size_t)smaller_of(segment.p_filesz - distance, file_size - at);
            return (const uint8_t *)file + at;
        }
    }
    return NULL;
}

bool symbol_table_section(const struct symbol_table *table, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(table->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(table->elf, section));) {
        const char *own =
            gelf_getshdr(section, header) ? elf_strptr(table->elf, names, header->sh_name) : NULL;
        if (own && strcmp(own, name) == 0)
            return true;
    }
    return false;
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

uint32_t symbols_count_up_to(const symbol_list *symbols, uint64_t offset)
{
    return count_up_to(symbols->at, symbols->count, sizeof *symbols->at, offset);
}

const struct symbol *symbols_find(const symbol_list *symbols, uint64_t offset)
{
    uint32_t before = symbols_count_up_to(symbols, offset);
    const struct symbol *last = before > 0 ? &symbols->at[before - 1] : NULL;
    return last && offset - last->offset < last->size ? last : NULL;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
    return symbols_find(&table->functions, offset);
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
    if (table->binary->skips_debug_info || !dwfl_module_getdwarf(table->module, &bias))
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
