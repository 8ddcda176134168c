#include "symbols/structs.h"

#include "profile/arithmetic.h"
#include "symbols/unread_types.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_SCOPE = 64 };

struct struct_finder {
    struct struct_table *table;
    uint32_t binary;
    struct index_map seen;     /* every unit that uses a type repeats it */
    struct index_map nameless; /* types that a typedef has named already */
    struct index_map units;    /* those that have been searched */
    struct type_index types;
    bool failed;
};

static bool is_struct(Dwarf_Die *entry)
{
    int tag = dwarf_tag(entry);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Returns false if it was there already. */
static bool add_new_key(struct struct_finder *finder, struct index_map *set, uint64_t key)
{
    uint32_t *slot = index_map_slot(set, key);
    bool is_new = slot && *slot == NO_INDEX;
    finder->failed |= !slot;
    if (is_new)
        *slot = 0;
    return is_new;
}

/* `named` is the type itself, or the typedef that gives it its only name. */
static void add_struct(struct struct_finder *finder, Dwarf_Die *type, Dwarf_Die *named,
                       const char *name)
{
    struct struct_table *table = finder->table;
    struct found_struct found = {
        .file = binary_declaring_file(named), .entry = *type, .binary = finder->binary};
    int line = 0;
    if (dwarf_hasattr(type, DW_AT_declaration) ||
        (!table->wants_system_types &&
         (found.file[0] == '\0' || strcmp(basename(found.file), "lapse.h") == 0 ||
          binary_is_system_header(found.file))) ||
        (table->glob && strcmp(table->glob, name) != 0 && fnmatch(table->glob, name, 0) != 0))
        return;
    dwarf_decl_line(named, &line);
    found.line = (uint32_t)line;
    found.short_file = basename(found.file);
    const char *file = basename(found.file);
    uint64_t place =
        hash_bytes((uint64_t)line << 32 | (uint32_t)dwarf_bytesize(type), file, strlen(file));
    if (!add_new_key(finder, &finder->seen, hash_bytes(place, name, strlen(name))))
        return;
    found.name = strdup(name);
    if (found.name && ARRAY_APPEND(table->found, found))
        return;
    finder->failed = true;
    free(found.name);
}

static bool follow(Dwarf_Die *entry, unsigned reference, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, reference, &attribute), target) != NULL;
}

static void consider_typedef(struct struct_finder *finder, Dwarf_Die *entry, const char *name)
{
    Dwarf_Die type;
    if (follow(entry, DW_AT_type, &type) && dwarf_tag(&type) != DW_TAG_typedef &&
        layout_plain_type(entry, &type) && is_struct(&type) && !dwarf_diename(&type) &&
        add_new_key(finder, &finder->nameless, (uintptr_t)type.addr))
        add_struct(finder, &type, entry, name);
}

/* With -fdebug-types-section, clang's stand-in for a type in another unit has no name. */
static const char *own_name(Dwarf_Die *entry)
{
    Dwarf_Die type;
    return dwarf_diename(follow(entry, DW_AT_signature, &type) ? &type : entry);
}

/* There, gcc defines a type outside its scopes, and declares it inside. NULL without memory. */
static char *qualified_name(Dwarf_Die *entry, const char *prefix)
{
    Dwarf_Die declaration;
    Dwarf_Die *scopes = NULL;
    int count = follow(entry, DW_AT_specification, &declaration)
                    ? dwarf_getscopes_die(&declaration, &scopes)
                    : 0;
    char *name = strdup(count > 0 ? "" : prefix);
    /* The first of the scopes is the declaration, and the last its unit. */
    for (int i = count > 1 ? count - 2 : 0; name && i >= 0; i--) {
        const char *own = own_name(i > 0 ? &scopes[i] : entry);
        char *outer = name;
        if (!own)
            continue;
        if (asprintf(&name, "%s%s%s", outer, outer[0] ? "::" : "", own) < 0)
            name = NULL;
        free(outer);
    }
    free(scopes);
    return name;
}

static void search_scope(struct struct_finder *finder, Dwarf_Die *scope, const char *prefix,
                         int depth)
{
    Dwarf_Die entry;
    for (bool has_more = depth < DEEPEST_SCOPE && dwarf_child(scope, &entry) == 0;
         has_more && !finder->failed; has_more = dwarf_siblingof(&entry, &entry) == 0) {
        int tag = dwarf_tag(&entry);
        bool names_scope = tag == DW_TAG_namespace || is_struct(&entry);
        bool has_name = (names_scope || tag == DW_TAG_typedef) && own_name(&entry);
        char *name = has_name ? qualified_name(&entry, prefix) : NULL;
        finder->failed |= has_name && !name;
        Dwarf_Die imported;
        if (name && is_struct(&entry)) {
            finder->failed |= !type_index_add(&finder->types, &entry, name);
            add_struct(finder, &entry, &entry, name);
        } else if (name && tag == DW_TAG_typedef) {
            consider_typedef(finder, &entry, name);
        } else if (tag == DW_TAG_imported_unit && follow(&entry, DW_AT_import, &imported) &&
                   add_new_key(finder, &finder->units, (uintptr_t)imported.addr)) {
            search_scope(finder, &imported, "", depth + 1);
        }
        if (names_scope || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
            search_scope(finder, &entry, name ? name : prefix, depth + 1);
        free(name);
    }
}

/* A .dwo file has its type units beside its main one. */
static void search_split_type_units(struct struct_finder *finder, Dwarf *file)
{
    Dwarf_Die top;
    uint8_t kind;
    if (!add_new_key(finder, &finder->units, (uintptr_t)file))
        return;
    for (Dwarf_CU *at = NULL; dwarf_get_units(file, at, &at, NULL, &kind, &top, NULL) == 0;)
        if (kind == DW_UT_split_type || kind == DW_UT_type)
            search_scope(finder, &top, "", 0);
}

/* The partial units that dwz makes are searched where they are imported. */
static void search_unit(struct unit *unit, void *context)
{
    struct struct_finder *finder = context;
    const char *source = dwarf_diename(&unit->entries);
    if (dwarf_tag(&unit->entries) == DW_TAG_partial_unit ||
        (!finder->table->wants_system_types && source && strcmp(basename(source), "lapse.c") == 0))
        return;
    search_scope(finder, &unit->entries, "", 0);
    if (unit->entries.cu != unit->top.cu)
        search_split_type_units(finder, dwarf_cu_getdwarf(unit->entries.cu));
}

static bool search_binary(struct struct_table *table, uint32_t index, struct error *error)
{
    struct struct_finder finder = {.table = table, .binary = index};
    struct binary *binary = table->binaries[index] = binary_open(table->paths[index], "", error);
    if (!binary || !unread_types_refuse(binary, table->paths[index], error))
        return false;
    uint32_t first = table->found.count;
    binary_visit_units(binary, search_unit, &finder);
    for (uint32_t i = first; i < table->found.count; i++)
        finder.failed |=
            !layout_read(&table->found.at[i].layout, &table->found.at[i].entry, &finder.types);
    index_map_free(&finder.seen);
    index_map_free(&finder.nameless);
    index_map_free(&finder.units);
    type_index_free(&finder.types);
    return !finder.failed || fail_for_memory(error);
}

static int by_name_and_file(const void *left, const void *right)
{
    const struct found_struct *a = left;
    const struct found_struct *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->short_file, b->short_file);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->layout.size, b->layout.size);
}

static bool confuses_files(const struct found_struct *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t other = i + 1;
             other < count && strcmp(types[i].short_file, types[other].short_file) == 0; other++)
            if (types[i].binary == types[other].binary &&
                strcmp(types[i].file, types[other].file) != 0)
                return true;
    return false;
}

/* Two releases lie in different folders, so a file is known by as little of its path as will do. */
static void tell_files_apart(struct found_struct *types, uint32_t count)
{
    while (confuses_files(types, count)) {
        for (struct found_struct *type = types; type < types + count; type++) {
            const char *slash =
                type->short_file > type->file
                    ? memrchr(type->file, '/', (size_t)(type->short_file - 1 - type->file))
                    : NULL;
            type->short_file = slash ? slash + 1 : type->file;
        }
        qsort(types, count, sizeof *types, by_name_and_file);
    }
}

/* Types of one name are told apart by their file only where a binary has more than one. */
static bool add_rows_for_name(struct struct_table *table, const struct found_struct *types,
                              uint32_t count)
{
    uint32_t in_binary[STRUCT_BINARIES_MAX] = {0};
    bool is_shared = false;
    for (uint32_t i = 0; i < count; i++)
        is_shared |= ++in_binary[types[i].binary] > 1;
    uint32_t first_row = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || (is_shared && strcmp(types[i].short_file, types[i - 1].short_file) != 0)) {
            first_row = table->rows.count;
            memset(in_binary, 0, sizeof in_binary);
        }
        uint32_t index = first_row + in_binary[types[i].binary]++;
        if (!ARRAY_FILL(table->rows, index + 1))
            return false;
        struct struct_row *row = &table->rows.at[index];
        row->in[types[i].binary] = &types[i];
        row->newest =
            row->newest && row->newest->binary > types[i].binary ? row->newest : &types[i];
        row->shares_name = is_shared;
    }
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const struct found_struct *a = ((const struct struct_row *)left)->newest;
    const struct found_struct *b = ((const struct struct_row *)right)->newest;
    return a->layout.size != b->layout.size ? compare_numbers(b->layout.size, a->layout.size)
                                            : by_name_and_file(a, b);
}

bool struct_table_read(struct struct_table *table, struct error *error)
{
    for (uint32_t i = 0; i < table->binary_count; i++)
        if (!search_binary(table, i, error))
            return false;
    struct found_struct *found = table->found.at;
    if (table->found.count == 0)
        return true;
    qsort(found, table->found.count, sizeof *found, by_name_and_file);
    for (uint32_t first = 0, end = 0; first < table->found.count; first = end) {
        while (end < table->found.count && strcmp(found[end].name, found[first].name) == 0)
            end++;
        tell_files_apart(&found[first], end - first);
        if (!add_rows_for_name(table, &found[first], end - first))
            return fail_for_memory(error);
        table->shows_members = table->glob && first == 0;
    }
    qsort(table->rows.at, table->rows.count, sizeof *table->rows.at, largest_first);
    return true;
}

void struct_table_free(struct struct_table *table)
{
    for (uint32_t i = 0; i < table->found.count; i++) {
        free(table->found.at[i].name);
        free(table->found.at[i].layout.members.at);
    }
    free(table->found.at);
    free(table->rows.at);
    for (uint32_t i = 0; i < table->binary_count; i++)
        binary_close(table->binaries[i]);
}
