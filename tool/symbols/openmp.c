#include "symbols/openmp.h"

#include "profile/arithmetic.h"
#include "text/prefix.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From clang 17, a symbol also has the marks of the regions around it. The last one counts. */
static const struct {
    const char *mark;
    const char *role;
} roles[] = {
    {".omp_outlined._debug__", "body"},
    {".omp_outlined_debug__", "body"},
    {".omp_outlined", "fn"},
    {".omp_task_entry", "task"},
    {".omp.reduction", "reduce"},
    {".omp", "helper"},
    {".red_", "reduce"},
};

/* A function that clang has made. */
struct outlined {
    struct symbol *function;
    const char *role;
    const char *parent; /* the symbol of the function with the directive, or NULL */
    uint32_t user;      /* the outlined function that refers to it, or NO_INDEX */
    uint32_t line;
};

struct outlines {
    struct symbol_table *table;
    ARRAY_OF(struct outlined) all;
    struct index_map by_offset;
};

static const char *role_of(const char *symbol)
{
    const char *role = NULL;
    for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < COUNT_OF(roles); i++) {
            if (begins_with(dot, roles[i].mark)) {
                role = roles[i].role;
                break;
            }
        }
    }
    /* This one ends with a file's name, which may hold anything. */
    return begins_with(symbol, "_GLOBAL__") ? NULL : role;
}

bool openmp_is_clangs(const char *symbol)
{
    return role_of(symbol) != NULL;
}

/* The innermost function that is inlined at this offset and begins before the line, or NULL. */
static const char *inlined_at(struct symbol_table *table, const struct symbol *function,
                              uint64_t offset, const struct source_place *directive)
{
    Dwarf_Die *entry = symbol_table_entry(table, function);
    Dwarf_Die scope;
    Dwarf_Addr bias = 0;
    const char *name = NULL;
    dwfl_module_getdwarf(table->module, &bias);
    for (bool has_more = entry && dwarf_child(entry, &scope) == 0; has_more;) {
        if (dwarf_haspc(&scope, offset + table->base - bias) != 1) {
            has_more = dwarf_siblingof(&scope, &scope) == 0;
            continue;
        }
        Dwarf_Attribute attribute;
        int line;
        const char *own =
            dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_linkage_name, &attribute));
        own = own ? own : dwarf_diename(&scope);
        if (own && !role_of(own) && dwarf_decl_line(&scope, &line) == 0 &&
            (uint32_t)line <= directive->line &&
            strcmp(basename(binary_declaring_file(&scope)), basename(directive->file)) == 0)
            name = own;
        has_more = dwarf_child(&scope, &scope) == 0;
    }
    return name;
}

static void note_reference(struct outlines *outlines, const struct symbol *from, uint64_t offset,
                           uint64_t target)
{
    uint32_t index = index_map_get(&outlines->by_offset, target);
    struct outlined *outlined = index == NO_INDEX ? NULL : &outlines->all.at[index];
    if (!outlined || outlined->function == from || outlined->parent || outlined->user != NO_INDEX)
        return;
    struct source_place directive;
    symbol_table_place(outlines->table, outlined->function, &directive);
    outlined->line = directive.line;
    outlined->parent = inlined_at(outlines->table, from, offset, &directive);
    if (!outlined->parent)
        outlined->user = index_map_get(&outlines->by_offset, from->offset);
    if (!outlined->parent && outlined->user == NO_INDEX)
        outlined->parent = from->name;
}

/* A directive's function takes the outlined one's address or calls it, with these x86-64 codes. */
static void find_references(struct outlines *outlines, const struct symbol *function)
{
    enum { CALL = 0xe8, JUMP = 0xe9, LEA = 0x8d, MOV_TO_FIRST = 0xb8, MOV_TO_LAST = 0xbf };
    enum { MODE_BITS = 0xc7, FROM_RIP = 0x05 };
    const struct symbol_table *table = outlines->table;
    Dwarf_Addr start = function->offset + table->base;
    Dwarf_Addr bias;
    Elf_Scn *section = dwfl_module_address_section(table->module, &start, &bias);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf || start > data->d_size || function->size > data->d_size - start)
        return;
    const unsigned char *code = (const unsigned char *)data->d_buf + start;
    for (uint64_t at = 1; at + sizeof(int32_t) <= function->size; at++) {
        int32_t operand;
        memcpy(&operand, code + at, sizeof operand);
        const uint64_t offset = function->offset + at;
        const unsigned char before = code[at - 1];
        if (before == CALL || before == JUMP ||
            (at > 1 && code[at - 2] == LEA && (before & MODE_BITS) == FROM_RIP))
            note_reference(outlines, function, offset,
                           offset + sizeof operand + (uint64_t)(int64_t)operand);
        else if (before >= MOV_TO_FIRST && before <= MOV_TO_LAST && bias == 0)
            note_reference(outlines, function, offset, (uint32_t)operand - table->base);
    }
}

static void find_parents(struct outlines *outlines)
{
    struct symbol_table *table = outlines->table;
    GElf_Ehdr header;
    GElf_Addr bias;
    bool can_decode = gelf_getehdr(dwfl_module_getelf(table->module, &bias), &header) &&
                      header.e_machine == EM_X86_64;
    for (uint32_t i = 0; can_decode && i < table->functions.count; i++)
        if (symbol_table_find(table, table->functions.at[i].offset) == &table->functions.at[i])
            find_references(outlines, &table->functions.at[i]);
    struct outlined *all = outlines->all.at;
    for (uint32_t i = 0; i < outlines->all.count; i++) {
        const struct outlined *outer = &all[i];
        for (uint32_t steps = 0; steps < outlines->all.count && !outer->parent &&
                                 outer->function->name[0] == '.' && outer->user != NO_INDEX;
             steps++)
            outer = &all[outer->user];
        all[i].parent = outer->function->name[0] != '.' ? outer->function->name : outer->parent;
    }
}

/* A symbol's own part ends at its first dot. */
static int compare_parents(const char *a, const char *b)
{
    size_t length = strcspn(a, ".");
    int order = compare_numbers(length, strcspn(b, "."));
    return order ? order : strncmp(a, b, length);
}

/* Those that are numbered together: of one role, in one function of one unit. */
static int compare_groups(const struct outlined *a, const struct outlined *b)
{
    int order = compare_parents(a->parent ? a->parent : "", b->parent ? b->parent : "");
    order = order ? order : strcmp(a->role, b->role);
    return order ? order
                 : compare_numbers((uintptr_t)a->function->unit_name,
                                   (uintptr_t)b->function->unit_name);
}

static int by_group_then_line(const void *left, const void *right)
{
    const struct outlined *a = left;
    const struct outlined *b = right;
    int order = compare_groups(a, b);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->function->offset, b->function->offset);
}

/* Where the parent is not known, the source file stands for it. */
static bool rename_all(struct outlines *outlines)
{
    struct outlined *all = outlines->all.at;
    qsort(all, outlines->all.count, sizeof *all, by_group_then_line);
    for (uint32_t i = 0, number = 0; i < outlines->all.count; i++) {
        const char *unit = all[i].function->unit_name;
        const char *parent = all[i].parent ? all[i].parent : unit ? basename(unit) : "unknown";
        char *name;
        number = i > 0 && compare_groups(&all[i - 1], &all[i]) == 0 ? number + 1 : 0;
        if (asprintf(&name, "%.*s._omp_%s.%u", (int)strcspn(parent, "."), parent, all[i].role,
                     number) < 0)
            return false;
        if (!ARRAY_APPEND(outlines->table->made_names, name)) {
            free(name);
            return false;
        }
        all[i].function->name = name;
    }
    return true;
}

static bool collect(struct outlines *outlines)
{
    struct symbol_table *table = outlines->table;
    for (uint32_t i = 0; i < table->functions.count; i++) {
        struct outlined outlined = {.function = &table->functions.at[i], .user = NO_INDEX};
        if (!(outlined.role = role_of(outlined.function->name)))
            continue;
        uint32_t *index = index_map_slot(&outlines->by_offset, outlined.function->offset);
        if (!index || !ARRAY_APPEND(outlines->all, outlined))
            return false;
        *index = outlines->all.count - 1;
    }
    return true;
}

bool openmp_name_functions(struct symbol_table *table)
{
    struct outlines outlines = {.table = table};
    bool succeeded = collect(&outlines);
    if (succeeded && outlines.all.count > 0) {
        find_parents(&outlines);
        succeeded = rename_all(&outlines);
    }
    free(outlines.all.at);
    index_map_free(&outlines.by_offset);
    return succeeded;
}
