/* Fills a symbol table with the functions of a binary. */
#include "profile/arithmetic.h"
#include "symbols/openmp.h"
#include "symbols/symbol_table.h"

#include <stdlib.h>
#include <string.h>

static int take_first_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                             void *context)
{
    (void)data;
    (void)name;
    struct symbol_table *table = context;
    table->module = module;
    table->base = start;
    return DWARF_CB_ABORT;
}

static int by_offset_then_merit(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    int order = compare_numbers(a->offset, b->offset);
    order = order ? order : compare_numbers(a->is_global, b->is_global);
    order = order ? order : compare_numbers(strlen(b->name), strlen(a->name));
    return order ? order : strcmp(b->name, a->name);
}

bool symbol_table_open(struct symbol_table *table, const char *path, struct error *error)
{
    return symbol_table_open_in(table, path, "", error);
}

bool symbol_table_open_in(struct symbol_table *table, const char *path, const char *root,
                          struct error *error)
{
    *table = (struct symbol_table){.binary = binary_open(path, root, error)};
    if (!table->binary)
        return false;
    dwfl_getmodules(table->binary->modules, take_first_module, table, 0);
    const char *unit_name = NULL;
    for (int i = 1, count = dwfl_module_getsymtab(table->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(table->module, i, &symbol, &address, &section, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
            unit_name = name[0] ? name : NULL;
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || section == SHN_UNDEF ||
            symbol.st_size == 0)
            continue;
        bool is_global = GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
        if (!ARRAY_APPEND(table->functions,
                          (struct symbol){address - table->base, symbol.st_size, name,
                                          is_global ? NULL : unit_name, is_global}))
            return fail_for_memory(error);
    }
    if (table->functions.count > 0)
        qsort(table->functions.at, table->functions.count, sizeof(struct symbol),
              by_offset_then_merit);
    return openmp_name_functions(table) || fail_for_memory(error);
}
