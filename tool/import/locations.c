#include "import/locations.h"

#include "symbols/demangle.h"
#include "symbols/whereabouts.h"

#include <dwarf.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>

struct located_binary *locations_binary(struct locations *locations, const char *path,
                                        const char *build_id)
{
    char name[PATH_MAX + sizeof(struct build_id)];
    if (!path[0])
        return NULL;
    int length = snprintf(name, sizeof name, "%.4000s%c%.128s", path, '\0', build_id);
    uint32_t module =
        builder_text(locations->builder, (struct text){name, (size_t)length - !build_id[0]});
    uint32_t *index = index_map_slot(&locations->binaries_by_module, module);
    if (!locations_have_memory(locations, index != NULL))
        return NULL;
    if (*index != NO_INDEX)
        return locations->binaries.at[*index];
    struct located_binary *binary = calloc(1, sizeof *binary);
    if (!binary || !ARRAY_APPEND(locations->binaries, binary)) {
        locations_have_memory(locations, false);
        free(binary);
        return NULL;
    }
    *index = locations->binaries.count - 1;
    binary->module = module;
    return binary;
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
    locations_have_memory(locations,
                          ARRAY_APPEND(locations->builder->profile->faulty_binaries,
                                       (struct faulty_binary){binary->module, binary->fault}));
}

/* "memcpy@@GLIBC_2.14" is memcpy, but "memcpy@plt" is a stub on the way there. */
static size_t length_without_version(const char *symbol)
{
    const char *mark = strchrnul(symbol, '@');
    return mark == symbol || strcmp(mark, "@plt") == 0 ? strlen(symbol) : (size_t)(mark - symbol);
}

uint32_t locations_function(struct locations *locations, const struct located_binary *binary,
                            const char *symbol, struct function_names names)
{
    names.binary = module_of(locations, binary);
    if (!symbol)
        return builder_function(locations->builder, names);
    char *bare = strndup(symbol, smaller_of(length_without_version(symbol), REGION_TEXT_MAX));
    char *full_name = bare ? symbol_full_name(bare) : NULL;
    char *name = full_name ? symbol_zone_name(bare, full_name) : NULL;
    uint32_t zone = 0;
    if (locations_have_memory(locations, name != NULL)) {
        names.name = text_of_string(name[0] ? name : symbol);
        names.full_name = text_of_string(full_name);
        zone = builder_function(locations->builder, names);
    }
    free(bare);
    free(full_name);
    free(name);
    return zone;
}

void locations_extend(struct locations *locations, struct location *location,
                      struct located_function function)
{
    if (locations_have_memory(locations, ARRAY_APPEND(locations->functions, function)))
        location->first = locations->functions.count - ++location->count;
}

static struct location location_of_zone(struct locations *locations, uint32_t zone)
{
    struct location location = {0};
    locations_extend(locations, &location, (struct located_function){zone, NO_INDEX, 0});
    return location;
}

/* Go and JIT compilers have names like "main.(*T).Run", which are no C++ signatures. */
static uint32_t function_of_symbol(struct locations *locations, const struct located_binary *binary,
                                   const char *symbol, const struct source_place *place)
{
    struct function_names names = {.name = text_of_string(symbol)};
    if (place && place->file[0]) {
        names.file = text_of_string(place->file);
        names.line = place->line;
    }
    return locations_function(locations, binary, strpbrk(symbol, "( ") ? NULL : symbol, names);
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number);
    return (uint32_t)number;
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static struct source_place place_in_unit(Dwarf_Die *unit, const char *file, uint32_t line)
{
    struct source_place place;
    source_place_set(&place, unit, file ? file : "", line);
    return place;
}

static struct located_function function_at(struct locations *locations, uint32_t zone,
                                           const struct source_place *place)
{
    if (!place->file[0])
        return (struct located_function){zone, NO_INDEX, 0};
    return (struct located_function){
        zone, builder_text(locations->builder, text_of_string(place->file)), place->line};
}

/* Moves `scope` inwards to the next inlined call that holds the address. */
static bool enter_inlined_call(Dwarf_Die *scope, Dwarf_Addr address)
{
    Dwarf_Die child;
    int status = dwarf_child(scope, &child);
    while (status == 0) {
        if (dwarf_haspc(&child, address) != 1) {
            status = dwarf_siblingof(&child, &child);
            continue;
        }
        *scope = child;
        if (dwarf_tag(scope) == DW_TAG_inlined_subroutine)
            return true;
        status = dwarf_child(scope, &child);
    }
    return false;
}

static struct source_place place_of_call(Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files;
    const char *file = dwarf_getsrcfiles(unit, &files, NULL) == 0
                           ? dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL)
                           : NULL;
    return place_in_unit(unit, file, number_of(call, DW_AT_call_line));
}

static uint32_t inlined_function(struct locations *locations, const struct located_binary *binary,
                                 Dwarf_Die *unit, Dwarf_Die *call)
{
    const char *symbol = string_of(call, DW_AT_linkage_name);
    symbol = symbol ? symbol : string_of(call, DW_AT_name);
    struct source_place place =
        place_in_unit(unit, binary_declaring_file(call), number_of(call, DW_AT_decl_line));
    return function_of_symbol(locations, binary, symbol ? symbol : "[unknown]", &place);
}

/* `offset` is as a symbol's is. */
static struct location locate(struct locations *locations, struct located_binary *binary,
                              const struct symbol *function, const char *symbol, uint64_t offset)
{
    struct symbol_table *table = &binary->table;
    struct source_place place;
    symbol_table_place(table, function, &place);
    uint32_t zone = function_of_symbol(locations, binary, symbol, &place);
    Dwarf_Die *entry = symbol_table_entry(table, function);
    Dwarf_Die unit;
    Dwarf_Addr bias;
    if (!entry || !dwarf_diecu(entry, &unit, NULL, NULL) ||
        !dwfl_module_getdwarf(table->module, &bias))
        return location_of_zone(locations, zone);

    struct location location = {0};
    Dwarf_Addr address = table->base + offset - bias;
    for (Dwarf_Die call = *entry; locations->keeps_inlined && enter_inlined_call(&call, address);) {
        place = place_of_call(&unit, &call);
        locations_extend(locations, &location, function_at(locations, zone, &place));
        zone = inlined_function(locations, binary, &unit, &call);
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    int number = 0;
    dwarf_lineno(line, &number);
    place = place_in_unit(&unit, dwarf_linesrc(line, NULL, NULL), (uint32_t)number);
    locations_extend(locations, &location, function_at(locations, zone, &place));
    return location;
}

/* From a place in the file to one in memory, as a symbol's offset is. */
static bool find_loaded_offset(const struct symbol_table *table, uint64_t *offset)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(table->module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && *offset - segment.p_offset < segment.p_filesz) {
            *offset += segment.p_vaddr - segment.p_offset + bias - table->base;
            return true;
        }
    }
    return false;
}

struct location locations_at_file_offset(struct locations *locations, struct located_binary *binary,
                                         uint64_t offset)
{
    uint64_t loaded = offset;
    const struct symbol *function =
        open_binary(locations, binary) && find_loaded_offset(&binary->table, &loaded)
            ? symbol_table_find(&binary->table, loaded)
            : NULL;
    if (function)
        return locate(locations, binary, function, function->name, loaded);
    char name[NAME_MAX + 32];
    report_fault(locations, binary);
    snprintf(name, sizeof name, "%.255s%s0x%" PRIx64,
             binary ? basename(module_of(locations, binary).bytes) : "", binary ? "+" : "", offset);
    const struct function_names names = {.name = text_of_string(name)};
    return location_of_zone(locations, locations_function(locations, binary, NULL, names));
}

/* Loading moves code by whole pages, so the place in a page tells static namesakes apart. */
static uint64_t key_of_symbol(const char *name, uint64_t start)
{
    enum { SMALLEST_PAGE = 4096 };
    return hash_bytes(0, name, length_without_version(name)) + start % SMALLEST_PAGE;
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
        if (!locations_have_memory(locations, index != NULL))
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
        return location_of_zone(locations, function_of_symbol(locations, binary, symbol, NULL));
    uint64_t offset = function->offset + distance;
    /* What follows a call may belong to another line. */
    struct location location =
        locate(locations, binary, function, symbol, offset - (is_return_address && distance > 0));
    Dwarf_Addr bias;
    if (!is_return_address && dwfl_module_getelf(binary->table.module, &bias))
        location.address = binary->table.base + offset - bias;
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
    return location_of_zone(locations, locations_function(locations, binary, NULL, names));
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
    locations_have_memory(locations, ARRAY_APPEND(locations->spots, index));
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
        symbol_table_close(&locations->binaries.at[i]->table);
        index_map_free(&locations->binaries.at[i]->functions_by_name);
        free(locations->binaries.at[i]);
    }
    free(locations->binaries.at);
    index_map_free(&locations->binaries_by_module);
    free(locations->functions.at);
    free(locations->stack.at);
    free(locations->spots.at);
}
