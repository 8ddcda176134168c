#include "import/locations.h"

#include "symbols/function_at.h"
#include "symbols/inlining.h"
#include "symbols/names.h"
#include "symbols/whereabouts.h"

#include <inttypes.h>
#include <stdlib.h>

uint32_t locations_module_text(struct locations *locations, const char *path, const char *build_id)
{
    char name[PATH_MAX + sizeof(struct build_id)];
    int length = snprintf(name, sizeof name, "%.4000s%c%.128s", path, '\0', build_id);
    return builder_text(locations->builder, (struct text){name, (size_t)length - !build_id[0]});
}

struct located_binary *locations_binary(struct locations *locations, const char *path,
                                        const char *build_id)
{
    if (!path[0])
        return NULL;
    uint32_t module = locations_module_text(locations, path, build_id);
    uint32_t *index = index_map_slot(&locations->binaries_by_module, module);
    if (!builder_has_memory(locations->builder, index != NULL))
        return NULL;
    if (*index != NO_INDEX)
        return locations->binaries.at[*index];
    struct located_binary *binary = calloc(1, sizeof *binary);
    if (!binary || !ARRAY_APPEND(locations->binaries, binary)) {
        builder_has_memory(locations->builder, false);
        free(binary);
        return NULL;
    }
    *index = locations->binaries.count - 1;
    binary->module = module;
    return binary;
}

void located_binary_close(struct located_binary *binary)
{
    symbol_table_close(&binary->table);
    index_map_free(&binary->functions_by_name);
    index_map_free(&binary->zones_by_start);
    index_map_free(&binary->zones_by_callee);
}

static struct text module_of(const struct locations *locations, const struct located_binary *binary)
{
    return binary ? locations->builder->profile->texts.at[binary->module] : (struct text){0};
}

/* Unlike "[vdso]", "//anon", or the kernel's compressed modules. */
static bool is_program_file(const char *path)
{
    return path[0] != '[' && strncmp(path, "//", 2) != 0 && !strstr(path, ".ko.");
}

static bool open_binary(struct locations *locations, struct located_binary *binary)
{
    struct text module = module_of(locations, binary);
    if (!binary || !is_program_file(module.bytes))
        return false;
    if (!binary->was_sought) {
        struct whereabouts found;
        /* A debug file does not say where in the real file the code is. */
        if (!whereabouts_find(&found, module, 0, &binary->table) || !found.has_code)
            symbol_table_close(&binary->table);
        binary->fault = found.fault;
        binary->was_sought = true;
    }
    return binary->table.binary != NULL;
}

static void report_fault(struct locations *locations, struct located_binary *binary)
{
    if (!binary || !binary->was_sought || binary->table.binary || binary->is_reported)
        return;
    binary->is_reported = true;
    builder_has_memory(locations->builder,
                       ARRAY_APPEND(locations->builder->profile->faulty_binaries,
                                    (struct faulty_binary){binary->module, binary->fault}));
}

uint32_t locations_function(struct locations *locations, const struct located_binary *binary,
                            const char *symbol, struct function_names names)
{
    names.binary = module_of(locations, binary);
    if (!symbol)
        return builder_function(locations->builder, names);
    struct symbol_names own = symbol_names_of(symbol);
    uint32_t zone = 0;
    builder_has_memory(locations->builder, own.name != NULL);
    if (own.name) {
        names.name = text_of_string(own.name[0] ? own.name : symbol);
        names.full_name = text_of_string(own.full_name);
        zone = builder_function(locations->builder, names);
    }
    symbol_names_free(&own);
    return zone;
}

void locations_extend(struct locations *locations, struct location *location,
                      struct located_function function)
{
    if (builder_has_memory(locations->builder, ARRAY_APPEND(locations->functions, function)))
        location->first = locations->functions.count - ++location->count;
}

struct location locations_of_zone(struct locations *locations, uint32_t zone)
{
    struct location location = {0};
    locations_extend(locations, &location, (struct located_function){zone, NO_INDEX, 0});
    return location;
}

/* Go has names like "main.work", and JITs like "f (a.js)". They are no C or C++ symbols. */
static bool is_foreign(const struct located_binary *binary, const char *symbol)
{
    GElf_Shdr section;
    return strpbrk(symbol, "( ") ||
           (binary && binary->table.binary && strchr(symbol, '.') &&
            symbol_table_section(&binary->table, ".go.buildinfo", &section));
}

static uint32_t function_of_symbol(struct locations *locations, const struct located_binary *binary,
                                   const char *symbol, const struct source_place *place)
{
    struct function_names names = {.name = text_of_string(symbol)};
    if (place && place->file[0]) {
        names.file = text_of_string(place->file);
        names.line = place->line;
    }
    return locations_function(locations, binary, is_foreign(binary, symbol) ? NULL : symbol, names);
}

static struct located_function function_on_line(struct locations *locations, uint32_t zone,
                                                const struct source_place *place)
{
    if (!place->file[0])
        return (struct located_function){zone, NO_INDEX, 0};
    return (struct located_function){
        zone, builder_text(locations->builder, text_of_string(place->file)), place->line};
}

static uint32_t inlined_function(struct locations *locations, struct located_binary *binary,
                                 Dwarf_Die *unit, Dwarf_Die *call)
{
    uint32_t *zone = index_map_slot(&binary->zones_by_callee, inlining_callee_key(call));
    if (!builder_has_memory(locations->builder, zone != NULL))
        return 0;
    if (*zone == NO_INDEX) {
        struct source_place place;
        const char *symbol = inlining_callee(unit, call, &place);
        *zone = function_of_symbol(locations, binary, symbol, &place);
    }
    return *zone;
}

static uint32_t function_at_number(struct locations *locations, const struct located_binary *binary,
                                   uint64_t number)
{
    char name[NAME_MAX + 32];
    snprintf(name, sizeof name, "%.255s%s0x%" PRIx64,
             binary ? basename(module_of(locations, binary).bytes) : "", binary ? "+" : "", number);
    return locations_function(locations, binary, NULL,
                              (struct function_names){.name = text_of_string(name)});
}

/* A piece such as f.cold gets the name and the place of its function, and so the same zone. */
static uint32_t function_of_code(struct locations *locations, struct located_binary *binary,
                                 const struct symbol *code)
{
    struct symbol_table *table = &binary->table;
    uint32_t *zone = index_map_slot(&binary->zones_by_start, code->offset);
    if (!builder_has_memory(locations->builder, zone != NULL))
        return 0;
    if (*zone != NO_INDEX)
        return *zone;
    if (!code->name)
        return *zone =
                   function_at_number(locations, binary, symbol_table_address(table, code->offset));
    const struct symbol *whole = function_of_piece(table, code);
    struct source_place place;
    symbol_table_place(table, symbol_table_entry(table, code) ? code : whole, &place);
    return *zone = function_of_symbol(locations, binary, whole->name, &place);
}

/* `offset` is as a symbol's is, and `zone` is that of the function. */
static struct location locate(struct locations *locations, struct located_binary *binary,
                              const struct symbol *function, uint32_t zone, uint64_t offset)
{
    struct symbol_table *table = &binary->table;
    Dwarf_Die *entry = symbol_table_entry(table, function);
    Dwarf_Die unit;
    Dwarf_Addr bias;
    if (!entry || !dwarf_diecu(entry, &unit, NULL, NULL) ||
        !dwfl_module_getdwarf(table->module, &bias))
        return locations_of_zone(locations, zone);

    struct location location = {0};
    struct source_place place;
    place.file[0] = '\0';
    Dwarf_Addr address = table->base + offset - bias;
    for (Dwarf_Die call = *entry;
         locations->keeps_inlined && inlining_enter_call(&call, address);) {
        if (locations->keeps_lines)
            inlining_place_of_call(&unit, &call, &place);
        locations_extend(locations, &location, function_on_line(locations, zone, &place));
        zone = inlined_function(locations, binary, &unit, &call);
    }
    if (locations->keeps_lines) {
        Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
        const char *file = dwarf_linesrc(line, NULL, NULL);
        int number = 0;
        dwarf_lineno(line, &number);
        source_place_set(&place, &unit, file ? file : "", (uint32_t)number);
    }
    locations_extend(locations, &location, function_on_line(locations, zone, &place));
    return location;
}

struct location locations_at_address(struct locations *locations, struct located_binary *binary,
                                     uint64_t address)
{
    uint64_t offset = symbol_table_offset(&binary->table, address);
    struct symbol function = function_at(&binary->table, offset);
    return locate(locations, binary, &function, function_of_code(locations, binary, &function),
                  offset);
}

uint32_t locations_zone_at(struct locations *locations, struct located_binary *binary,
                           uint64_t address)
{
    struct symbol function =
        function_at(&binary->table, symbol_table_offset(&binary->table, address));
    return function_of_code(locations, binary, &function);
}

struct location locations_at_file_offset(struct locations *locations, struct located_binary *binary,
                                         uint64_t offset)
{
    uint64_t address;
    if (open_binary(locations, binary) &&
        symbol_table_address_of_byte(&binary->table, offset, &address))
        return locations_at_address(locations, binary, address);
    report_fault(locations, binary);
    return locations_of_zone(locations, function_at_number(locations, binary, offset));
}

/* Loading moves code by whole pages, so the place in a page tells static namesakes apart. */
static uint64_t key_of_symbol(const char *name, uint64_t start)
{
    enum { SMALLEST_PAGE = 4096 };
    return hash_bytes(0, name, symbol_length_without_version(name)) + start % SMALLEST_PAGE;
}

static const struct symbol *find_symbol(struct locations *locations, struct located_binary *binary,
                                        const char *name, uint64_t start)
{
    const uint32_t ambiguous = NO_INDEX - 1;
    const struct symbol *functions = binary->table.functions.at;
    bool is_indexed = binary->functions_by_name.count > 0;
    for (uint32_t i = 0; !is_indexed && i < binary->table.functions.count; i++) {
        uint32_t *index = index_map_slot(&binary->functions_by_name,
                                         key_of_symbol(functions[i].name, functions[i].offset));
        if (!builder_has_memory(locations->builder, index != NULL))
            return NULL;
        bool is_only = *index == NO_INDEX ||
                       (*index != ambiguous && functions[*index].offset == functions[i].offset);
        *index = is_only ? i : ambiguous;
    }
    uint32_t index = index_map_get(&binary->functions_by_name, key_of_symbol(name, start));
    return index < ambiguous ? &functions[index] : NULL;
}

struct location locations_in_symbol(struct locations *locations, struct located_binary *binary,
                                    const char *symbol, uint64_t distance, uint64_t address,
                                    bool is_return_address)
{
    const struct symbol *function = open_binary(locations, binary)
                                        ? find_symbol(locations, binary, symbol, address - distance)
                                        : NULL;
    if (!function)
        return locations_of_zone(locations, function_of_symbol(locations, binary, symbol, NULL));
    uint64_t offset = function->offset + distance;
    struct source_place place;
    symbol_table_place(&binary->table, function, &place);
    uint32_t zone = function_of_symbol(locations, binary, symbol, &place);
    /* What follows a call may belong to another line. */
    struct location location =
        locate(locations, binary, function, zone, offset - (is_return_address && distance > 0));
    if (!is_return_address)
        location.address = symbol_table_address(&binary->table, offset);
    return location;
}

struct location locations_unnamed(struct locations *locations, struct located_binary *binary)
{
    char name[NAME_MAX + 3];
    const char *file = binary ? basename(module_of(locations, binary).bytes) : "unknown";
    snprintf(name, sizeof name, file[0] == '[' ? "%.255s" : "[%.255s]", file);
    if (!open_binary(locations, binary))
        report_fault(locations, binary);
    const struct function_names names = {.name = text_of_string(name)};
    return locations_of_zone(locations, locations_function(locations, binary, NULL, names));
}

static void note_line(struct locations *locations, uint32_t thread,
                      const struct located_function *function, bool is_innermost, uint64_t address)
{
    if (!locations->keeps_lines || (function->line == 0 && address == 0))
        return;
    struct profile_spot spot = {.address = address,
                                .kind = is_innermost ? SPOT_LINE : SPOT_CALLS_FROM_LINE,
                                .zone = function->zone,
                                .caller = NO_INDEX,
                                .file = function->file,
                                .line = function->line};
    uint32_t index = builder_spot(locations->builder, thread, spot);
    builder_has_memory(locations->builder, ARRAY_APPEND(locations->spots, index));
    locations->has_lines = true;
}

static int by_index(const void *left, const void *right)
{
    return compare_numbers(*(const uint32_t *)left, *(const uint32_t *)right);
}

void locations_charge(struct locations *locations, uint32_t thread, uint32_t column,
                      const uint64_t *figures, uint32_t count)
{
    struct builder *builder = locations->builder;
    uint32_t step = 0;
    locations->spots.count = 0;
    for (uint32_t depth = locations->stack.count; depth-- > 0;) {
        const struct location *location = &locations->stack.at[depth];
        for (uint32_t i = 0; i < location->count; i++) {
            const struct located_function *function = &locations->functions.at[location->first + i];
            bool is_innermost = depth == 0 && i + 1 == location->count;
            step = builder_step(builder, thread, step, function->zone, i > 0 ? STEP_INLINED : 0);
            note_line(locations, thread, function, is_innermost,
                      depth == 0 && i == 0 ? location->address : 0);
        }
    }
    /* A line that recursion has put on the stack several times is charged once. */
    uint32_t *spots = locations->spots.at;
    if (locations->spots.count > 1)
        qsort(spots, locations->spots.count, sizeof *spots, by_index);
    for (uint32_t at = 0; at < count; at++) {
        builder_charge_step(builder, thread, step, column + at, figures[at]);
        for (uint32_t i = 0; i < locations->spots.count; i++)
            if (i == 0 || spots[i] != spots[i - 1])
                builder_charge_spot(builder, thread, spots[i], column + at, figures[at]);
    }
}

void locations_finish(struct locations *locations)
{
    struct profile_process *common = &locations->builder->common;
    for (uint32_t i = 0; locations->has_lines && i < common->measures.count; i++)
        common->measures.at[i].known |= KNOWN_ON_LINES;
    for (uint32_t i = 0; i < locations->binaries.count; i++) {
        located_binary_close(locations->binaries.at[i]);
        free(locations->binaries.at[i]);
    }
    free(locations->binaries.at);
    index_map_free(&locations->binaries_by_module);
    free(locations->functions.at);
    free(locations->stack.at);
    free(locations->spots.at);
}
