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
    table->elf = dwfl_module_getelf(module, &table->bias);
    return DWARF_CB_ABORT;
}

/* People know malloc and not __libc_malloc, and strchr and not its weak alias index. */
static int by_offset_then_merit(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    int order = compare_numbers(a->offset, b->offset);
    if (order != 0 || !a->name || !b->name)
        return order;
    order = compare_numbers(a->is_global, b->is_global);
    order = order ? order : compare_numbers(strspn(b->name, "_"), strspn(a->name, "_"));
    order = order ? order : compare_numbers(b->is_weak, a->is_weak);
    order = order ? order : compare_numbers(strcspn(b->name, "@"), strcspn(a->name, "@"));
    return order ? order : strcmp(b->name, a->name);
}

void symbols_sort(symbol_list *symbols)
{
    if (symbols->count > 0)
        qsort(symbols->at, symbols->count, sizeof *symbols->at, by_offset_then_merit);
}

bool symbol_table_open(struct symbol_table *table, const char *path, struct error *error)
{
    return symbol_table_open_in(table, path, "", error);
}

bool symbol_table_open_in(struct symbol_table *table, const char *path, const char *root,
                          struct error *error)
{
    return symbol_table_read(table, binary_open(path, root, error), error);
}

/* Assembly often gives a function no type. ARM marks the kinds of code with names like $x. */
static bool is_label_in_code(const char *name, Elf *elf, GElf_Word section)
{
    GElf_Shdr header;
    return !strchr("$.", name[0]) && gelf_getshdr(elf_getscn(elf, section), &header) &&
           (header.sh_flags & SHF_EXECINSTR);
}

bool symbol_table_read(struct symbol_table *table, struct binary *binary, struct error *error)
{
    *table = (struct symbol_table){.binary = binary};
    if (!binary)
        return false;
    dwfl_getmodules(binary->modules, take_first_module, table, 0);
    const char *unit_name = NULL;
    for (int i = 1, count = dwfl_module_getsymtab(table->module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(table->module, i, &symbol, &address, &section, &elf, NULL);
        if (!name)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        int binding = GELF_ST_BIND(symbol.st_info);
        if (type == STT_FILE)
            unit_name = name[0] ? name : NULL;
        if (section == SHN_UNDEF || !(type == STT_FUNC || type == STT_GNU_IFUNC ||
                                      (type == STT_NOTYPE && is_label_in_code(name, elf, section))))
            continue;
        symbol_list *list = type == STT_GNU_IFUNC                    ? &table->resolvers
                            : type == STT_FUNC && symbol.st_size > 0 ? &table->functions
                                                                     : &table->labels;
        if (!ARRAY_APPEND(*list, (struct symbol){address - table->base, symbol.st_size, name,
                                                 binding == STB_LOCAL ? unit_name : NULL,
                                                 binding != STB_LOCAL, binding == STB_WEAK}))
            return fail_for_memory(error);
    }
    symbols_sort(&table->functions);
    symbols_sort(&table->labels);
    symbols_sort(&table->resolvers);
    return openmp_name_functions(table) || fail_for_memory(error);
}
